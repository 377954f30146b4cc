"""The half of `World` that goes back and looks ahead."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import esper

from ..ecs.errors import InvalidTypeError, InvalidValueError
from ..ecs.vector import VectorLike
from ..play.front import PlayWorld
from . import forks
from .snapshots import Snapshot


class HistoryWorld(PlayWorld):
    """Adds snapshots, forks, saves and recorded input."""

    transient: ClassVar[tuple[str, ...]] = (
        "_registry",
        "_parts",
        "_held_parts",
        "_at_end_of_step",
        "_tape",
    )

    def __init__(self, gravity: VectorLike, dt: float, integrator: str) -> None:
        self._start_history()
        super().__init__(gravity, dt, integrator)

    def _start_history(self) -> None:
        self._held_parts: dict[Any, Any] = {}
        self._at_end_of_step: list[Callable[[], object]] | None = None
        """A list while a step is under way."""

    def snapshot(self) -> Snapshot:
        """Everything that decides the future. During a step, as it is at the end of that step."""
        self._registry.sync()
        snapshot = Snapshot(self)
        self._between_steps(snapshot._take)
        return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or forward, to a snapshot. Entity ids and components that you hold stay valid.

        During a step it happens at the end of that step, and leaves `input` to the player.
        """
        if not isinstance(snapshot, Snapshot):
            raise InvalidTypeError(f"restore takes what snapshot() gave, not {snapshot!r}")
        if snapshot._world is not self:
            raise InvalidValueError("this snapshot is of another world; use fork, or save and load")
        self._registry.sync()
        playing = self._at_end_of_step is not None
        self._between_steps(lambda: snapshot._put_back(keep_input=playing))

    def fork(self, *processors: esper.Processor | Callable[..., object]) -> Self:
        """An independent copy of the world as it is now. Close it, or use it in a `with`.

        It runs the built-in and force processors, with timers and handlers, and of this
        world's other processors those that you name.
        """
        return forks.fork(self, processors)

    def _between_steps(self, action: Callable[[], object]) -> None:
        if self._at_end_of_step is None:
            action()
        else:
            self._at_end_of_step.append(action)

    def _advance(self, dt: float) -> None:
        actions = self._at_end_of_step = []
        try:
            super()._advance(dt)
        finally:
            self._at_end_of_step = None
        for action in actions:
            action()
