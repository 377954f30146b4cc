"""The game half of `World`."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, Self, TypeVar

from ..ecs.checks import positive
from ..ecs.errors import InvalidTypeError
from ..ecs.save_names import saved_as
from ..rigid.front import RigidWorld
from . import tweens
from .audio import Audio
from .calls import Callback
from .camera import Camera
from .colors import ColorLike
from .events import Events, Listener
from .family import Family
from .graphs import Graph
from .input import Input
from .pausing import Pause
from .recording import Quantities, Recording
from .scenes import Scenes
from .status import Status
from .timers import Timer

E = TypeVar("E")


class PlayWorld(RigidWorld):
    """Adds input, the camera and the rest of a game's state."""

    random: Random
    """This world's own generator, so that a game repeats exactly and can be rewound."""

    @property
    def input(self) -> Input:
        """What the player is doing in this step. Tests press keys here too."""
        return self._part(Input)

    @property
    def camera(self) -> Camera:
        """Which part of the world is shown."""
        return self._part(Camera)

    @property
    def scenes(self) -> Scenes:
        """The stack of scenes: title, play, pause and the like."""
        return self._part(Scenes)

    @property
    def audio(self) -> Audio:
        """Sound effects and music. Tests see here what was played."""
        return self._part(Audio)

    @property
    def outcome(self) -> str | None:
        """How the game ended, such as `"won"`, or None. Setting it ends a headless run."""
        return self._part(Status).outcome

    @outcome.setter
    def outcome(self, text: str | None) -> None:
        if text is not None and not isinstance(text, str):
            raise InvalidTypeError(f"outcome must be text or None, not {text!r}")
        self._part(Status).outcome = text

    @property
    def time_scale(self) -> float:
        """Simulated seconds per real second in a window. The steps stay `dt` long."""
        return self._part(Status).time_scale

    @time_scale.setter
    def time_scale(self, factor: float) -> None:
        self._part(Status).time_scale = positive("time_scale", factor)

    @saved_as("World.quit")
    def quit(self) -> None:
        """End the run after this step: close the window, or stop a headless game."""
        self._part(Status).quitting = True

    def after(self, seconds: float, function: Callable[..., object], *arguments: Any) -> int:
        """Call `function(world, *arguments)` once, later. Despawn the result to cancel."""
        return self.spawn(Timer(seconds, (function, *arguments)))

    def every(self, seconds: float, function: Callable[..., object], *arguments: Any) -> int:
        """Call `function(world, *arguments)` at this interval. Despawn the result to stop."""
        return self.spawn(Timer(seconds, (function, *arguments), repeat=True))

    def tween(
        self,
        entity: int,
        kind: type,
        /,
        seconds: float,
        *,
        ease: str = "in_out",
        loop: bool = False,
        then: Callback | None = None,
        **goals: Any,
    ) -> int:
        """Take fields of a component to `goals`, and call `then`. Despawn the result to stop.

        With `loop` they go there and back without end.
        """
        tracks = tweens.tracks_for(self.get(entity, kind), goals)
        return tweens.start(self, tweens.Tween(entity, kind, tracks, seconds, ease, loop, then))

    def on(self, kind: type[E], handler: Callable[[Self, E], object]) -> int:
        """Call `handler(world, event)` for each event of a class. Despawn the result to stop."""
        return self.spawn(Listener(kind, handler))

    @saved_as("World.emit")
    def emit(self, event: object) -> None:
        """Hand any object to the handlers of its class, late in this step or else the next."""
        self._part(Events).add(event)

    @property
    def _first_in_play(self) -> int:
        return self._part(Pause).first_entity if Pause in self._parts else 0

    @property
    def _hierarchy(self) -> Family | None:
        return self._parts.get(Family)

    def _advance(self, dt: float) -> None:
        if scenes := self._parts.get(Scenes):
            scenes._settle()  # a pushed scene may have gained its first body since the last step
        RigidWorld._advance(self, dt)
        if not scenes and Scenes in self._parts:  # its processor starts only with the next step
            self.scenes._settle()

    def record(
        self, quantities: Quantities, *, every: int = 1, keep: int | None = None
    ) -> Recording:
        """Sample `{name: fn(world)}` now and after `every` steps, keeping the last `keep`."""
        self.add_processor(recording := Recording(self, quantities, every, keep))
        return recording

    def graph(
        self,
        title: str,
        quantities: Quantities,
        *,
        seconds: float | None = None,
        side: str = "bottom",
        colors: Sequence[ColorLike] | None = None,
    ) -> Recording:
        """Draw the last `seconds` of `{name: fn(world)}` at one side of the window."""
        self.add_processor(graph := Graph(self, title, quantities, seconds, side, colors))
        return graph
