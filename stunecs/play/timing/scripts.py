"""Things that happen one after another, as in a cut scene."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Any

from ...dynamics.components import Position
from ...ecs.checks import fraction, non_negative, optional, vector, whole
from ...ecs.component import Component
from ...ecs.declarations import (
    AWAITED,
    immutable,
    listed_as,
    present_name,
    saved_as,
    world_processor,
)
from ...ecs.errors import InvalidTypeError
from ...ecs.processor import TickingProcessor
from ...ecs.resources import registry_of, table_of
from ...ecs.scope import rows_in_play
from ...ecs.vector import VectorLike
from ..fields import Size
from ..graphics.camera import Camera
from ..graphics.text import as_text
from ..ui.dialogue import Extras, open_dialogue
from ..ui.style import Style
from .timers import MAX_CALLS_PER_STEP, ROUNDING, Call, Callback, Lifetime, as_call, finish
from .tweens import Ease, Tween, arrive, known_curve, subject_of

if TYPE_CHECKING:
    from ...world import World


@immutable
class _Chain:
    """The first `count` of a list of steps, which the scripts of one chain of calls share.

    The list only grows, so adding a step does not copy those before it.
    """

    def __init__(self, steps: list[Call], count: int) -> None:
        self.steps, self.count = steps, count

    def then(self, step: Call) -> _Chain:
        steps = self.steps if len(self.steps) == self.count else self.steps[: self.count]
        steps.append(step)
        return _Chain(steps, self.count + 1)


def _listed(steps: Any) -> Any:
    return tuple(steps.steps[: steps.count]) if isinstance(steps, _Chain) else steps


def _steps(label: str, steps: Any) -> Any:
    if isinstance(steps, _Chain):
        return steps
    if not (isinstance(steps, tuple) and all(isinstance(step, Call) for step in steps)):
        raise InvalidTypeError("a Script gets its steps from its methods: Script().wait(1)")
    return steps


@saved_as("Script")
class Script(Component):
    """Steps that run in order. Each method returns a longer script, so chain them and spawn that.

    It leaves its entity when it ends, unless it is to `loop`. Despawn it to stop. The time by
    which a step runs over counts towards the next, so a script does not drift.

    >>> from stunecs import World
    >>> with World() as world:
    ...     door = world.spawn(Position(0, 0))
    ...     _ = world.spawn(Script().wait(1).move(door, (0, 2), 1).call(World.despawn, door))
    ...     world.run(seconds=2.1)
    ...     world.exists(door)
    False
    """

    _takes_style = True

    _: KW_ONLY
    loop: bool = False
    _steps: Annotated[tuple[Call, ...], _steps] = ()
    """A `_Chain` until it is spawned."""
    _next: Annotated[int, lambda label, value: whole(label, value, 0)] = 0
    _awaited: int = 0
    """The step under way lasts as long as this entity."""
    _remaining: Size = 0.0
    """The seconds that this step has left, or 0 if it has no set length."""

    def wait(self, seconds: float) -> Script:
        """Let `seconds` pass."""
        return self._then(_wait, non_negative("seconds", seconds))

    def until(self, condition: Callable[..., object], *arguments: Any) -> Script:
        """Wait until `condition(world, *arguments)` is true."""
        return self._then(_until, as_call("a condition", (condition, *arguments)))

    def call(self, function: Callable[..., object], *arguments: Any) -> Script:
        """Call `function(world, *arguments)`, and go straight on."""
        return self._then(_call, as_call("a call", (function, *arguments)))

    def tween(
        self,
        entity: int | None,
        kind: type,
        /,
        seconds: float,
        *,
        ease: Ease = "in_out",
        **goals: Any,
    ) -> Script:
        """Do as `World.tween` does with `entity`, `kind`, `seconds`, `ease` and `goals`, and wait.

        An entity that has gone is skipped.
        """
        timing = non_negative("seconds", seconds), known_curve("ease", ease)
        return self._then(_tween, entity, kind, *timing, tuple(goals.items()))

    def move(self, entity: int, to: VectorLike, seconds: float, *, ease: Ease = "in_out") -> Script:
        """Take `entity` to the point `to` in `seconds`, with an `ease` as for `World.tween`."""
        x, y = vector("to", to)
        return self.tween(entity, Position, seconds, ease=ease, x=x, y=y)

    def fade(self, to: float, seconds: float) -> Script:
        """Fade the picture in `seconds`, `to` 1 for black or 0 for clear."""
        return self.tween(None, Camera, seconds, ease="linear", fade=fraction("to", to))

    def say(
        self,
        text: str,
        speaker: str = "",
        *,
        seconds: float | None = None,
        portrait: Any = None,
        choices: Mapping[str, Callback | None] | None = None,
        speed: float = 0.0,
    ) -> Script:
        """Show `text` and its `speaker` in a panel, for `seconds` or until "Next" is chosen.

        `choices` take the place of "Next": labels with a callback each, as for a `Menu`, or None.
        `portrait` is an image or a `Sprite`. With a `speed`, in characters a second, the text is
        typed out. The panel takes the `Style` on the script's entity.
        """
        seconds = optional(non_negative)("seconds", seconds)
        words = as_text("text", text), as_text("speaker", speaker), seconds
        extras = Extras.checked(portrait, choices, speed)
        return self._then(_say, *words, *(extras if any(extras) else ()))

    def _then(self, function: Callable[..., int], *arguments: Any) -> Script:
        steps: Any = self._steps
        chain = steps if isinstance(steps, _Chain) else _Chain([*steps], len(steps))
        return Script(loop=self.loop, _steps=chain.then(Call(function, arguments)))  # type: ignore[arg-type]

    def _admit(self, world: World) -> None:
        self._steps = _listed(self._steps)

    def _values(self) -> list[Any]:
        return [*map(_listed, super()._values())]


AWAITED[Script] = lambda script: script._awaited

# Each step returns the entity to wait for, or 0 to go on, or _AGAIN.
_AGAIN = -1


@saved_as("Script.wait")
def _wait(world: World, seconds: float) -> int:
    return world.spawn(Lifetime(seconds)) if seconds else 0


@saved_as("Script.until")
def _until(world: World, condition: Call) -> int:
    return 0 if condition.function(world, *condition.arguments) else _AGAIN


@saved_as("Script.call")
def _call(world: World, call: Call) -> int:
    call(world)
    return 0


def calls_to_come(script: Script) -> list[Call]:
    """What its `call` steps will call, from where it is to its end."""
    return [
        step.arguments[0]
        for step in _listed(script._steps)[script._next :]
        if step.function is _call
    ]


@saved_as("Script.tween")
def _tween(world: World, entity: Any, kind: type, seconds: float, ease: Ease, goals: Any) -> int:
    if entity is not None and not world.exists(entity):
        return 0
    subject = subject_of(world, entity, kind)
    goals = {present_name(subject, name): goal for name, goal in goals}  # as after a load
    return world.tween(entity, kind, seconds, ease=ease, **goals)


@saved_as("Script.say")
def _say(world: World, words: str, speaker: str, seconds: Any, *extras: Any, script: int) -> int:
    return open_dialogue(world, script, words, speaker, seconds, Extras(*extras))


@listed_as("RunScripts")
@world_processor(joins_with=Script)
class RunScripts(TickingProcessor):
    """Starts each script's next steps, once the one under way has ended."""

    def tick(self, world: World, dt: float) -> None:
        for entity in table_of(world).entities[rows_in_play(world, Script)].tolist():
            if world.has(entity, Script):
                _advance(world, entity, world.get(entity, Script), dt)


def _advance(world: World, entity: int, script: Script, dt: float) -> None:
    late = 0.0  # the seconds since the step that has just ended was due
    if remaining := script._remaining:
        script._remaining, late = max(remaining - dt, 0.0), max(dt - remaining, 0.0)
    may_loop, rounds = script._next > 0, 0
    while not world.exists(script._awaited):
        if not world.has(entity, Script) or world.get(entity, Script) is not script:
            return  # a call has stopped or replaced it
        if script._next >= len(script._steps):
            if not script.loop:
                return _finish(world, entity)
            script._next, rounds = 0, rounds + 1
            if not (may_loop and script._steps) or rounds > MAX_CALLS_PER_STEP:
                return
            may_loop = False  # until time is used up, or a script that never waits would hang
        step = script._steps[script._next]
        script._next += 1  # first, so that a step that raises is not taken again
        script._remaining = 0.0
        named = {"script": entity} if step.function is _say else {}
        awaited: Any = step.function(world, *step.arguments, **named)
        if awaited == _AGAIN:
            script._next -= 1
            return
        script._awaited = awaited
        if (clock := _clock_of(world, awaited)) is None:
            continue
        if clock.seconds > late + ROUNDING * dt:
            clock.elapsed = late if late > ROUNDING * dt else 0.0
            script._remaining = clock.seconds - clock.elapsed
        else:  # this step is over already
            may_loop |= late > 0 and clock.seconds > 0
            late = max(late - clock.seconds, 0.0)
            if isinstance(clock, Tween):
                arrive(world, awaited)
            world.despawn(awaited)


def _finish(world: World, entity: int) -> None:
    """A style that was only there for the script goes with it."""
    if registry_of(world).context.entities[entity].keys() == {Script, Style}:
        world.remove(entity, Style)
    finish(world, entity, Script)


def _clock_of(world: World, entity: int) -> Lifetime | Tween | None:
    if world.has(entity, Tween):
        return world.get(entity, Tween)
    return world.get(entity, Lifetime) if world.has(entity, Lifetime) else None
