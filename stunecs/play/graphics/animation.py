"""Animations: which frames a sprite shows, their clips by name, and their callbacks."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from ...ecs.checks import boolean, instance, optional, positive, whole
from ...ecs.component import Component
from ...ecs.declarations import immutable, saved_as
from ...ecs.errors import (
    InvalidTypeError,
    InvalidValueError,
    NotFoundError,
    SimulationError,
    suggestion,
)
from ...ecs.processor import require_arguments
from ..fields import Size
from ..timing.timers import MAX_CALLS_PER_STEP, Call, Callback

if TYPE_CHECKING:
    from ...world import World
    from .sprites import Sheet

# Keeps a sum of steps that is a hair short of a frame's start from missing it.
ROUNDING = 1e-9
_USUAL_FPS = 10.0

frame_number = partial(whole, low=0)


def _frame_numbers(label: str, frames: Any) -> tuple[int, ...]:
    if not isinstance(frames, Iterable) or isinstance(frames, str):
        raise InvalidTypeError(f"{label} must be frame numbers, such as range(4), not {frames!r}")
    if not (numbers := tuple(frame_number(label, frame) for frame in frames)):
        raise InvalidValueError(f"{label} needs at least one frame")
    return numbers


class Clip(NamedTuple):
    frames: tuple[int, ...]
    fps: float
    loop: bool


@immutable
@saved_as("Clips")
@dataclass(frozen=True, repr=False)
class Clips(Mapping[str, "Animation"]):
    """Animations by name: a game's own as (name, frames, fps, loop), or those in a sheet's file."""

    own: tuple[tuple[str, tuple[int, ...], float, bool], ...] = ()
    sheet: Any = None

    def __post_init__(self) -> None:
        if not isinstance(self._names, dict):  # which also checks the clips of a save
            raise InvalidTypeError(f"clips cannot come from {self.sheet!r:.60}")

    @cached_property
    def _known(self) -> dict[str, Clip]:
        return {
            name: Clip(_frame_numbers("a clip", frames), positive("a clip's fps", fps), bool(loop))
            for name, frames, fps, loop in self.own
        }

    def find(self, name: str) -> Clip:
        if self.sheet is not None:
            clip: Clip = self.sheet._clip(name)
            return clip
        if name not in self._known:
            hint = suggestion(name, self) if self else "; give it clips=, or use sheet.animation"
            raise NotFoundError(f"the Animation has no clip {name!r}{hint}")
        return self._known[name]

    def __getitem__(self, name: str) -> Animation:
        return Animation(name, clips=self)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<clips {', '.join(self) or 'none'}>"

    @property
    def _names(self) -> Collection[str]:
        return self._known if self.sheet is None else getattr(self.sheet, "_tags", ())


def _as_clips(label: str, clips: Any, fps: float = _USUAL_FPS) -> Clips:
    if isinstance(clips, Clips):
        return clips
    if hasattr(clips, "_tags"):
        return Clips(sheet=clips)
    if not isinstance(clips, Mapping) or not all(isinstance(name, str) and name for name in clips):
        raise InvalidTypeError(f"{label} maps names to frames or Animations, not {clips!r:.80}")
    return Clips(
        tuple(
            (name, tuple(clip.frames), clip.fps, clip.loop)
            if isinstance(clip, Animation)
            else (name, _frame_numbers(f"{label}[{name!r}]", clip), fps, True)
            for name, clip in clips.items()
        )
    )


def _as_call(label: str, callback: Any) -> Call:
    if isinstance(callback, Call):
        return callback
    function, *arguments = callback if isinstance(callback, tuple) and callback else (callback,)
    require_arguments(label, function, "world, entity", tuple(arguments))
    return Call(function, tuple(arguments))


def _calls_by_frame(label: str, calls: Any) -> tuple[tuple[int, Call], ...]:
    try:
        pairs = dict(calls).items()
    except (TypeError, ValueError):
        raise InvalidTypeError(f"{label} maps frame numbers to functions, not {calls!r}") from None
    return tuple((frame_number(f"a frame of {label}", n), _as_call(label, f)) for n, f in pairs)


_NO_CLIPS = Clips()


@saved_as("Animation")
class Animation(Component):
    """Takes the entity's `Sprite` through `frames` of its sheet, on simulation time.

    `frames` are numbers, or the name of one of the `clips`. `fps` and `loop` are by default the
    clip's, or else 10 and true. `elapsed`, `on_frame` and `on_end` set those fields.

    >>> moves = {"idle": range(4), "swing": Animation([4, 5, 6], fps=15, loop=False)}
    >>> animation = Animation("idle", clips=moves)
    >>> animation.play("swing")
    >>> animation.clip, animation.frames, animation.loop
    ('swing', (4, 5, 6), False)
    """

    frames: Annotated[Sequence[int], _frame_numbers]
    fps: Annotated[float, positive] = _USUAL_FPS
    """Frames a second."""
    _: KW_ONLY
    loop: bool = True
    """If false, it stays on the last frame."""
    elapsed: Size = 0.0
    """The seconds since it began."""
    clips: Annotated[Any, _as_clips] = _NO_CLIPS
    """What `play` finds by name: `{name: frames or Animation}`, or a `Sheet` with its tags."""
    on_frame: Annotated[Any, _calls_by_frame] = ()
    """`{frame of the sheet: fn}`. Each time that frame comes up, `fn(world, entity)` is called."""
    on_end: Annotated[Callback | None, optional(_as_call)] = None
    """Called as `fn(world, entity)` when one that does not loop has finished."""
    _clip: Annotated[str, instance(str)] = ""

    def __init__(
        self,
        frames: Sequence[int] | str,
        fps: float | None = None,
        *,
        loop: bool | None = None,
        elapsed: float = 0.0,
        clips: Mapping[str, Sequence[int] | Animation] | Sheet | None = None,
        on_frame: Mapping[int, Callback] | None = None,
        on_end: Callback | None = None,
    ) -> None:
        pace = _USUAL_FPS if fps is None else positive("Animation.fps", fps)
        known = _NO_CLIPS if clips is None else _as_clips("Animation.clips", clips, pace)
        name, loops = "", True
        if isinstance(frames, str):
            name, (frames, own_pace, loops) = frames, known.find(frames)
            pace = own_pace if fps is None else pace
        super().__init__(
            frames,
            pace,
            loop=loops if loop is None else loop,
            elapsed=elapsed,
            clips=known,
            on_frame=() if on_frame is None else on_frame,
            on_end=on_end,
            _clip=name,
        )

    @property
    def clip(self) -> str:
        """The name of the clip that was last played, or `""` after plain frames."""
        return self._clip

    @property
    def finished(self) -> bool:
        """Whether an animation that does not loop has shown its last frame in full."""
        return not self.loop and self.elapsed * self.fps + ROUNDING >= len(self.frames)

    def play(
        self,
        frames: Sequence[int] | str | Animation,
        fps: float | None = None,
        *,
        loop: bool | None = None,
        restart: bool = False,
    ) -> None:
        """Switch to `frames`, or to the clip of that name. It is safe to call in every step.

        What is on already goes on, or stays finished, unless `restart` is true. `fps` and `loop`
        are by default those of the clip or `Animation`. Plain frames loop, and the pace stays.
        Raises `NotFoundError` for an unknown name.
        """
        if isinstance(frames, str):
            name, clip = frames, self.clips.find(frames)
        elif isinstance(frames, Animation):
            name, clip = frames._clip, Clip(tuple(frames.frames), frames.fps, frames.loop)
        else:
            name, clip = "", Clip(_frame_numbers("Animation.frames", frames), self.fps, True)
        fps = clip.fps if fps is None else positive("Animation.fps", fps)
        loop = clip.loop if loop is None else boolean("Animation.loop", loop)
        if restart or clip.frames != self.frames or len({name, self._clip} - {""}) > 1:
            self.frames, self.elapsed = clip.frames, 0.0
        elif (fps, loop) != (self.fps, self.loop):  # it goes on from the same place in its round
            place = self.elapsed * self.fps
            self.elapsed = (place % len(clip.frames) if self.loop and not loop else place) / fps
        elif name == self._clip:
            return
        self.fps, self.loop, self._clip = fps, loop, name


def call_back(world: World, entity: int, animation: Animation, first: int, last: int) -> None:
    """Make the calls for the places from `first` to `last`, counted from the animation's start."""
    frames = animation.frames
    by_frame: dict[int, Any] = dict(animation.on_frame)
    if not animation.loop:
        last = min(last, len(frames))
    elif not by_frame:
        return
    if last - first > MAX_CALLS_PER_STEP:
        raise SimulationError(
            f"entity {entity}: an Animation with callbacks passes at most "
            f"{MAX_CALLS_PER_STEP:,} frames a step, and its fps is {animation.fps:g}"
        )
    for count in range(first, last + 1):
        # An earlier callback may have despawned it, or played something else.
        is_there = world.has(entity, Animation) and world.get(entity, Animation) is animation
        if not is_there or animation.elapsed == 0 or animation.frames != frames:
            return
        call: Any = None
        if count == len(frames) and not animation.loop:
            call = animation.on_end
        elif (place := count % len(frames)) == 0 or frames[place] != frames[place - 1]:
            call = by_frame.get(frames[place])  # a frame that is repeated is just a long one
        if call is not None:
            call.function(world, entity, *call.arguments)
