"""The half of `World` that goes back and looks ahead."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any, ClassVar, Self

import esper

from ..ecs.errors import InvalidTypeError, InvalidValueError
from ..ecs.vector import VectorLike
from ..play.front import PlayWorld
from . import files, forks, replays, saves
from .processors import all_processors, key_of
from .snapshots import Snapshot


class HistoryWorld(PlayWorld):
    """Adds snapshots, forks, saves and recorded input."""

    _transient: ClassVar[tuple[str, ...]] = (
        "_registry",
        "_parts",
        "_held_parts",
        "_at_end_of_step",
        "_tape",
    )

    def __init__(self, gravity: VectorLike, dt: float, integrator: str) -> None:
        self._start_history()
        self._seed: int | None = None
        """The one that was drawn for `seed=None`."""
        self._steps_taken = 0
        self._removed: set[str] = set()
        """The processors that the game has taken out, so that a load takes them out too."""
        super().__init__(gravity, dt, integrator)

    def _start_history(self) -> None:
        self._held_parts: dict[Any, Any] = {}
        self._at_end_of_step: list[Callable[[], object]] | None = None
        """A list while a step is under way."""
        self._tape: replays.Tape | None = None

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
        return forks.fork(self, [self._own_processor(given) for given in processors])

    def save(self, path: files.PathLike) -> None:
        """Write what a snapshot holds to a file. The old file stays until the new one is whole.

        During a step it is written at once, so that you can catch a `SaveError`, and again
        when the step has ended.
        """
        names, playing = saves.names_for(self), self._at_end_of_step is not None
        files.write(path, saves.packed(self, names, between_steps=not playing))

        def rewrite() -> None:
            with suppress(files.SaveError):  # what was written stands
                files.write(path, saves.packed(self, names, between_steps=True))

        if playing:
            self._between_steps(rewrite)

    def load(self, path: files.PathLike) -> None:
        """Replace this world's state by a file's. Build the game first, as for a new start.

        Nothing in the file is run or imported. After a `SaveError` the world is unchanged.
        During a step the file is tried at once, and takes effect at the end of that step.
        """
        names, (document, arrays) = saves.names_for(self), files.read("save", path)
        playing = self._at_end_of_step is not None

        def load_into(world: HistoryWorld) -> None:
            with files.blaming(path):
                saves.load(world, names, document, arrays, keep_input=playing)

        if playing:
            with forks.fork(self, all_processors(self)) as trial:
                load_into(trial)
        self._between_steps(lambda: load_into(self))

    def record_input(self, path: files.PathLike) -> AbstractContextManager[None]:
        """In a `with` block, note the input of each step, for `replay`.

        Start on a world just as it was built. The file is written when the block ends, also
        if it ends in an error.
        """
        self._registry.sync()
        return replays.recording(self, path)

    def remove_processor(self, processor: esper.Processor | Callable[..., object]) -> None:
        found = self._own_processor(processor)
        super().remove_processor(found)
        self._removed.add(key_of(found))

    def _between_steps(self, action: Callable[[], object]) -> None:
        if self._at_end_of_step is None:
            action()
        else:
            self._at_end_of_step.append(action)

    def _advance(self, dt: float) -> None:
        step, tape, failed = self._steps_taken + 1, self._tape, True
        if tape:
            dt = tape.before(dt)
        state = vars(self)  # past the guard against misspelt settings, which is slow
        state["_steps_taken"] = step
        actions = state["_at_end_of_step"] = []
        try:
            PlayWorld._advance(self, dt)
            state["_at_end_of_step"] = None
            for action in actions:
                action()
                self._steps_taken = step  # a game that rewinds itself does so in a replay too
            failed = False
        finally:
            state["_at_end_of_step"] = None
            if tape:
                tape.after(dt, failed=failed)
