"""A play-through as the input of each step, and checksums of what came of it."""

from __future__ import annotations

import math
import os
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import __version__
from ..ecs.checks import instance, positive, vector
from ..ecs.errors import InvalidTypeError, InvalidValueError, StateError, StunecsError
from ..ecs.resources import InternalResource, Owner, find_resource
from ..history import container
from ..history.container import Arrays, PathLike, natural, require, text
from ..history.encoding import record_fields
from .checksums import ASPECTS, ResourceLog, digest
from .input.frames import InputFrame, frame_from, with_places
from .storage.gateway import building_in, gateway_of
from .storage.journal import Journal, Sandbox, read_entries, write_entries
from .ui.interaction import feed_widgets

if TYPE_CHECKING:
    from ..world import World

_RECORDED_SEED: ContextVar[int | None] = ContextVar("recorded seed", default=None)


class DivergenceError(StunecsError, AssertionError):
    """A game has left the path that was recorded."""

    step = 0
    """The first step after which they differ, counted from 1. 0 is the world as it was built."""


def fresh_seed() -> int:
    """For `World(seed=None)`: a new one, but in a replay the one that was recorded."""
    recorded = _RECORDED_SEED.get()
    return int.from_bytes(os.urandom(7)) if recorded is None else recorded


@contextmanager
def seeded(like: World) -> Iterator[None]:
    """A world that asks for a fresh seed gets that world's."""
    token = _RECORDED_SEED.set(like._seed)
    try:
        yield
    finally:
        _RECORDED_SEED.reset(token)


class Tape:
    """Sits on a world, and hears of each step. Steps count from 1, and follow a restore."""

    finished = False
    """Whether a run should end, since nothing is left to play."""

    def attach(self, world: World) -> None:
        """Start afresh on this world."""
        if tape_of(world):
            raise StateError("this world's input is being recorded or replayed already")
        world.input  # noqa: B018 (so that the first step is latched)
        self._world, self._offset, world._tape = world, world._steps_taken, self

    def build(self, build: Callable[[], World]) -> World:
        self.attach(world := build())
        return world

    @property
    def _step(self) -> int:
        return self._world._steps_taken - self._offset

    def before(self, dt: float) -> float:
        """Returns the length of the step that is about to be taken."""
        raise NotImplementedError

    def after(self, dt: float, *, failed: bool) -> None:
        raise NotImplementedError

    def between(self, frame: InputFrame) -> bool:
        """Hear of input that widgets get between steps. Returns whether they may have it."""
        return False

    def close(self) -> None:
        if hasattr(self, "_world"):
            self._world._tape = None
            gateway_of(self._world).end_tape()


def tape_of(world: World) -> Tape | None:
    return world._tape


class _Standstill(InternalResource):
    """How many frames of input the widgets have had after `step`. A restore takes it back."""

    def __init__(self, world: World) -> None:
        self.step = self.frames = 0


class Recorder(Tape):
    """Notes each step's input, and writes the file when it is closed."""

    def __init__(self, path: PathLike) -> None:
        container.require_folder(path)
        self._path = os.path.abspath(path)
        self._start: dict[str, Any] = {}
        self._inputs: list[tuple[int, float, InputFrame]] = []
        """Each step that differs from the one before it in its length or its input."""
        self._between: list[tuple[int, InputFrame]] = []
        """What the widgets got while the game stood still, and after which step."""
        self._digests, self._resources = array("I"), ResourceLog()
        self._journal = Journal()
        self._steps = 0

    def attach(self, world: World) -> None:
        super().attach(world)
        gateway_of(world).record()

    def between(self, frame: InputFrame) -> bool:
        if self._step:  # before the first step, the world must be as it was built
            self._forget_the_future()
            self._between.append((self._step, frame))
            _Standstill.of(self._world).frames += 1
        return self._step > 0

    def _forget_the_future(self) -> None:
        between, step = self._between, self._step
        first = bisect_left(between, step, key=lambda entry: entry[0])
        if still := find_resource(self._world, _Standstill):  # a load drops it, and undoes nothing
            del between[first + still.frames * (still.step == step) :]
        del between[bisect_right(between, step, key=lambda entry: entry[0]) :]
        still = _Standstill.of(self._world)
        still.step, still.frames = step, len(between) - first
        if self._step < self._steps:
            self._steps = self._step
            del self._inputs[bisect_right(self._inputs, self._step, key=lambda one: one[0]) :]
            del self._digests[(self._step + 1) * len(ASPECTS) :]
            self._resources.forget_from(self._step + 1)
            gateway_of(self._world).forget_after(self._step)

    def before(self, dt: float) -> float:
        step, world = self._step + 1, self._world
        self._forget_the_future()
        (gateway := gateway_of(world)).begin_taped_step(step)
        if step == 1:
            camera = world.camera
            self._start = {"seed": world._seed, "camera": [*camera._position, camera._zoom]}
            self._journal = gateway.record()
            self._digests, self._resources = array("I", digest(world)), ResourceLog()
            self._resources.note(0, world)
        if not 0 < step * len(ASPECTS) <= len(self._digests):
            raise StateError("a replay cannot go on from a step that failed, or that it lacks")
        del self._digests[step * len(ASPECTS) :]
        del self._inputs[bisect_left(self._inputs, step, key=lambda change: change[0]) :]
        return dt

    def after(self, dt: float, *, failed: bool) -> None:
        self._steps, frame = self._step, self._world.input._frame
        gateway_of(self._world).end_taped_step(self._step)
        if not self._inputs or self._inputs[-1][1:] != (dt, frame):
            self._inputs.append((self._steps, dt, frame))
        if not failed:
            self._digests.extend(digest(self._world))
            self._resources.note(self._step, self._world)

    def close(self) -> None:
        super().close()
        if not self._steps:  # a run that never began must not cost an earlier replay
            return
        arrays = Arrays()
        document = self._start | {
            "steps": self._steps,
            "inputs": [
                {"step": step, "dt": dt, **record_fields(f)} for step, dt, f in self._inputs
            ],
            "between": [{"step": step, **record_fields(f)} for step, f in self._between],
            "checksums": arrays.add(np.array(self._digests, np.uint32).reshape(-1, len(ASPECTS))),
            "resources": self._resources.write(arrays),
            "stored": write_entries(self._journal.entries, arrays),
        }
        container.write(self._path, container.pack("replay", document, arrays))


@contextmanager
def recording(world: World, path: PathLike) -> Iterator[None]:
    with closing(Recorder(path)) as recorder:
        recorder.attach(world)
        yield


class Player(Tape):
    """Feeds a world the input of a replay, and compares what comes of it."""

    def __init__(self, path: PathLike, *, check: bool = True) -> None:
        self._path, self._check = os.fspath(container.as_path(path)), check
        document, arrays = container.read("replay", path)
        with container.blaming(path):
            self._digests = arrays.get(document["checksums"]).astype(np.uint32, casting="equiv")
            require(self._digests.shape[1:] == (len(ASPECTS),), "the checksums")
            self.steps = natural(document["steps"], len(self._digests))
            self._release = text(document["release"])
            self._seed = None if document["seed"] is None else natural(document["seed"])
            *position, zoom = document["camera"]
            self._camera = vector("camera", position), positive("zoom", zoom)
            inputs = document["inputs"]
            self._changes = [natural(entry["step"]) for entry in inputs]
            self._inputs = [(positive("dt", e["dt"]), frame_from("input", e)) for e in inputs]
            self._settings = instance(dict)("settings", document.get("settings", {}))
            self._stored = read_entries(document.get("stored", ()), arrays)
            self._resources = ResourceLog.read(document.get("resources", {}), arrays)
            self._between: dict[int, list[InputFrame]] = {}
            for entry in document.get("between", ()):
                frames = self._between.setdefault(natural(entry["step"]), [])
                frames.append(frame_from("input", entry))
            if self._release == "0.1.0":
                self._inputs = [(dt, with_places(frame)) for dt, frame in self._inputs]
            require(self._changes == sorted({1, *self._changes} - {0}), "the order of the steps")
        self._sandbox = Sandbox(self._stored, self._settings)

    @property
    def finished(self) -> bool:  # type: ignore[override]
        return self._step >= self.steps

    @property
    def seconds(self) -> float:
        spans = np.diff([*self._changes, self.steps + 1])
        return math.fsum(spans * [dt for dt, _ in self._inputs])

    def build(self, build: Callable[[], World]) -> World:
        """With the recorded files, and the recorded seed if the game asks for a fresh one."""
        self._sandbox = Sandbox(self._stored, self._settings)
        token = _RECORDED_SEED.set(self._seed)
        try:
            with building_in(self._sandbox):
                return super().build(build)
        finally:
            _RECORDED_SEED.reset(token)

    def attach(self, world: World) -> None:
        super().attach(world)
        self._was_disabled = False
        gateway_of(world).replay_from(self._sandbox)
        camera = world.camera
        if not camera._aimed:  # a window frames the bodies, and the mouse is read through that
            camera.position, camera.zoom = self._camera

    def before(self, dt: float) -> float:
        if not self._was_disabled:
            self._feed_between()
        gateway_of(self._world).begin_taped_step(self._step + 1)
        if self._step == 0:
            self._compare()
        if not self.finished:
            change = bisect_right(self._changes, self._step + 1) - 1
            dt, self._world.input._scripted = self._inputs[change]
        return dt

    def after(self, dt: float, *, failed: bool) -> None:
        self._world.input._scripted = None
        gateway_of(self._world).end_taped_step(self._step)
        if not failed:
            self._compare()
        self._was_disabled = not self._world.enabled
        if self._was_disabled and not failed:  # no step comes until a widget enables it again
            self._feed_between()

    def _feed_between(self) -> None:
        for frame in () if self.finished else self._between.get(self._step, ()):
            self._feed(frame)

    def _feed(self, frame: InputFrame) -> None:
        feed_widgets(self._world, frame)

    def _compare(self) -> None:
        if self._check and self._step < len(self._digests):
            recorded = self._digests[self._step].tolist()
            pairs = zip(ASPECTS, digest(self._world), recorded, strict=True)
            differing = [aspect for aspect, now, then in pairs if now != then]
            if differing := differing + self._resources.differing(self._step, self._world):
                raise self._divergence(self._step, "; ".join(differing))

    def _divergence(self, step: int, what: str) -> DivergenceError:
        when = f"at step {step} of {self.steps}" if step else "before its first step"
        if self._release != __version__:
            what += (
                f". It was recorded with stunecs {self._release!r:.40}, and this is {__version__}; "
                "`stunecs rerecord GAME OLD NEW` writes its input with this release's checksums"
            )
        error = DivergenceError(
            f"the replay of {self._path} diverges {when}, t = {self._world.time:.6g} s, in: {what}"
        )
        error.step = step
        return error

    def require_the_end(self) -> None:
        """For when the world takes no more steps."""
        if self._check and not self.finished:
            raise self._divergence(self._step + 1, "whether the world is enabled")


class _Rerecorder(Player):
    """Records what it plays."""

    def __init__(self, old: PathLike, new: PathLike) -> None:
        super().__init__(old, check=False)
        self.recorder = Recorder(new)

    def attach(self, world: World) -> None:
        super().attach(world)
        self.recorder._world, self.recorder._offset = world, self._offset
        gateway_of(world).record()

    def _feed(self, frame: InputFrame) -> None:
        self.recorder.between(frame)
        super()._feed(frame)

    def before(self, dt: float) -> float:
        return self.recorder.before(super().before(dt))

    def after(self, dt: float, *, failed: bool) -> None:
        self.recorder.after(dt, failed=failed)
        super().after(dt, failed=failed)


def rerecord(build: Callable[[], World], old: PathLike, new: PathLike) -> int:
    """Write a replay's input with the checksums that it gives now, and return its steps.

    Nothing is written unless all of the input is played. A recorded crash may happen again.
    """
    with closing(_Rerecorder(old, new)) as tape, tape.build(lambda: built(build)) as world:
        try:
            while world.enabled and not tape.finished:
                world.step()
        except Exception:
            if not tape.recorder._steps == tape.steps == len(tape._digests):
                raise
        if (played := tape.recorder._steps) < tape.steps:
            raise StateError(f"the game now stops after {played} of the {tape.steps} steps")
        tape.recorder.close()
        return tape.steps


def built(build: Callable[[], World]) -> World:
    """The world that a game's function makes."""
    if not callable(build):
        raise InvalidTypeError(f"expected a World or a function that builds one, not {build!r}")
    if not isinstance(world := build(), Owner):
        name = getattr(build, "__name__", "the function")
        raise InvalidTypeError(f"{name}() must return a World, not {world!r}")
    return world


def replay(build: Callable[[], World], path: PathLike, *, check: bool = True) -> World:
    """Call `build()`, play the replay at `path` to its end with no window, and return the world.

    Raises `DivergenceError` at the first step that differs from what was recorded, and `SaveError`
    for an unreadable file. Turn `check` off to feed the same input to a game that has changed
    since.
    """
    if not callable(build):
        raise InvalidTypeError(f"replay takes the function that builds the game, not {build!r}")
    with closing(Player(path, check=check)) as player:
        world = player.build(lambda: built(build))
        try:
            while world.enabled and not player.finished:
                world.step()
            player.require_the_end()
        except BaseException:
            world.close()
            raise
    return world


def tape_for(record: PathLike | None, replay: PathLike | None) -> Tape | None:
    if record is not None and replay is not None:
        raise InvalidValueError("either record or replay, not both at once")
    return Recorder(record) if record is not None else None if replay is None else Player(replay)
