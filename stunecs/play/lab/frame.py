"""`Lab`: runs trials of an apparatus, and gives the pupil the means to control and measure them."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from ...dynamics.motion import Motion
from ...ecs.checks import (
    Check,
    each,
    flag,
    instance,
    non_negative,
    optional,
    positive,
    rectangle,
    vector,
    whole,
)
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.errors import InvalidTypeError, StateError
from ...ecs.processor import TickingProcessor, require_arguments, stepping
from ...ecs.resources import Resource, find_resource
from ...ecs.scope import SceneScope, add_once, all_processors, owned_by_scenes
from ...ecs.vector import Vec2, VectorLike
from ..graphics.text import Text, as_text
from ..input.routing import frame_of
from ..recording import Graph, Recording
from ..scenes import SceneStack
from ..storage.downloads import download
from ..storage.gateway import gateway_of, is_setting_up
from ..timing.timers import Call, Callback, as_call, as_call_or_none
from ..ui.style import theme_of
from ..ui.widgets import Slider, TextField, Toggle, Widget
from . import instruments
from .finish import Finish
from .panels import Parts, arrange, label_buttons, spawn_parts
from .regions import STRIP, Regions, divide, is_roomy, screen_for
from .resuming import Beginning
from .ruler import Grips, dragged_ruler
from .scales import spawn_scale
from .table import Column, Table

if TYPE_CHECKING:
    from ...view.canvas import Pen
    from ...world import World

KEYS = {"p": "Pause", "n": "Step", "r": "Restart"}
"""The button that each key presses."""


def _several(check: Check) -> Check:
    return lambda label, values: tuple(each(check)(label, values))


@saved_as(
    "lab",
    fields={
        **dict.fromkeys(("_paused", "_finished", "_has_graphs", "_shows_graphs"), flag),
        "_is_first_trial": flag,
        **dict.fromkeys(("_heading", "_whole_step"), non_negative),
        "_set_out": optional(instance(Call)),
        "_saved_parts": _several(whole),
        "_view": optional(rectangle),
        "_ruler": _several(vector),
        "_stopwatch": _several(non_negative),
    },
)
class Lab(Resource):
    """The frame of a lesson, laid out for any screen: controls, a table, graphs and instruments.

    Each trial is a scene that starts at `world.time` 0. The controls outlast it.

    >>> from stunecs import Mass, Position, World
    >>> def set_out(world):
    ...     lab, ball = Lab.of(world), Position(0, 5)
    ...     world.spawn(ball, Mass(1))
    ...     lab.measure("y (m)", simulated=lambda _: ball.y, exact=lambda w: 5 - 5 * w.time**2)
    ...     lab.stop_at(lambda _: ball.y)
    >>> with World(gravity=(0, -10), dt=0.03, integrator="verlet") as world:
    ...     Lab.of(world).open("A drop", "From 5 m", set_out)
    ...     world.run(seconds=2)
    ...     round(world.time, 9)
    1.0
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self._set_out: Call | None = None
        self._parts = Parts()
        self._paused = self._finished = self._has_graphs = self._shows_graphs = False
        self._is_first_trial = False
        self._is_just_loaded = True
        """A load runs this constructor again. Setting out a trial makes it false."""
        self._heading = 0.0
        self._whole_step = 0.0
        """The world's `dt`, while a trial's last step is cut short. Else 0."""
        self._view: tuple[float, float, float, float] | None = None
        self._ruler: tuple[Vec2, ...] = ()
        """Its ends in the world, while it is out."""
        self._grips: Grips = {}
        self._stopwatch: tuple[float, ...] = ()
        """When it was started and stopped, as far as it has been."""
        self._window: Vec2 | None = None
        """The size that it is laid out for."""

    def open(self, title: str, about: str, set_out: Callback, *controls: Widget) -> None:
        """Show the frame, with a `title` and a sentence `about` it, and start the first trial.

        `set_out(world)` builds the apparatus for each trial. `controls` are widgets, and one that
        has a value and no `on_change` starts a new trial when it is changed. Raises `StateError` if
        the lab is open already, or the world has a scene.
        """
        world, call = self._world, as_call("set_out", set_out)
        title, about = as_text("title", title), as_text("about", about)
        if self._set_out or world.scenes.stack:
            raise StateError("open a lab once, before any scene: its trials are the scenes")
        for control in controls:
            if not isinstance(control, Widget):
                raise InvalidTypeError(f"a lab's controls must be widgets, not {control!r}")
            if isinstance(control, (Slider, Toggle, TextField)) and control.on_change is None:
                control.on_change = _restart
        self._parts, self._set_out = spawn_parts(world, title, about, controls, _press), call
        add_once(world, AttendLab)
        try:
            _restart(world)
        except BaseException:
            for entity in self._parts:
                world.despawn(entity)
            self._parts, self._set_out = Parts(), None
            raise
        if trial := _trial_of(world):
            self._is_first_trial = trial.is_first = True

    def measure(self, name: str, /, *, graph: float | None = None, **columns: Column) -> None:
        """In `set_out`, add the row `name` to the table and to the data.

        Each of the `columns` is a number, or `fn(world)` that gives one, or None until it is known.
        With `graph`, they are also drawn over so many seconds. Raises `StateError` outside
        `set_out`, and `InvalidValueError` if the table has that row already.
        """
        seconds = optional(positive)("graph", graph)
        curves = self._trial_being_set_out("measure").table.add(self._world, name, columns)
        if seconds:
            self._world.graph(name, curves, seconds=seconds)

    def show(self, left: float, bottom: float, right: float, top: float) -> None:
        """Keep `left`, `bottom`, `right` and `top`, in metres, in view on any screen."""
        self._view = rectangle("lab.show", (left, bottom, right, top))
        if self._set_out and not is_setting_up(self._world):
            self._lay_out()

    def stop_at(self, remaining: Callable[[World], float], then: Callback | None = None) -> None:
        """In `set_out`, let the trial end just as `remaining(world)` falls to zero.

        Its last step is cut short for that. It sets `world.outcome`, and calls `then(world)`.
        Raises `StateError` outside `set_out`.
        """
        require_arguments("what stop_at watches", remaining, "world")
        finish = Finish(remaining, as_call_or_none("then", then))
        self._trial_being_set_out("stop_at").finishes.append(finish)

    def conclude(self, outcome: str, sound: str | None = None) -> None:
        """Make `outcome` the world's, which the lab shows, and play a `sound` if it is news."""
        if self._world.outcome != (outcome := as_text("outcome", outcome)):
            if sound is not None:
                self._world.audio.play(sound)
            self._world.outcome = outcome

    def scale(
        self, origin: VectorLike, along: VectorLike, marks: Iterable[float], tick: float
    ) -> None:
        """Draw a scale from `origin` in the direction `along`, numbered at `marks` metres.

        Its ticks are `tick` metres long, on its right-hand side, or its left if that is negative.
        Raises `InvalidValueError` for fewer than two marks or no direction.
        """
        spawn_scale(self._world, origin, along, marks, tick)

    @property
    def recording(self) -> Recording:
        """The table at each step of this trial, under names such as `"x (m), exact"`.

        Raises `StateError` if it measures nothing.
        """
        if not (trial := _trial_of(self._world)) or trial.table.data is None:
            raise StateError("this trial measures nothing: call lab.measure in set_out")
        return trial.table.data

    def draw(self, pen: Pen) -> None:
        """Draws the frame with `pen`. The window calls it."""
        world = self._world
        if not (regions := regions_of(world)):
            return
        stage, word, camera = regions.stage, theme_of(world).word, world.camera
        instruments.draw_backdrop(pen.at_depth(-2).on_screen(), stage)
        pen = pen.at_depth(1).on_screen().clipped(stage[:2], stage[2:])
        step = self._whole_step or world.dt
        clock = f"t = {instruments.seconds(world.time, step)}"
        clock += f"  {word('Paused')}" * self._paused
        stopwatch = ""
        if self._stopwatch:
            start, stop = (*self._stopwatch, world.time)[:2]
            stopwatch = f"{word('Stopwatch')} {instruments.seconds(stop - start, step)}"
        letters = int(stage.size.x / (0.58 * instruments.SMALL))
        notes = (world.outcome or "", _Notice.of(world).text)
        lines = [line for note in notes if note for line in textwrap.wrap(note, letters)]
        instruments.draw_status(pen, stage, clock, stopwatch, lines)
        if is_roomy(camera.screen) and not (world.input.is_touch_screen or stopwatch):
            keys = "    ".join(f"{key.upper()}: {word(name)}" for key, name in KEYS.items())
            instruments.draw_hint(pen, stage, keys)
        if self._ruler:
            start_point, end_point = map(camera.to_screen, self._ruler)
            instruments.draw_ruler(pen, stage, start_point, end_point, camera.zoom)

    @property
    def _saved_parts(self) -> tuple[int, ...]:
        return (*self._parts,)

    @_saved_parts.setter
    def _saved_parts(self, entities: tuple[int, ...]) -> None:
        self._parts = Parts(*entities)

    def _trial_being_set_out(self, method: str) -> Trial:
        if not (trial := _trial_of(self._world)) or trial.has_begun:
            raise StateError(f"call lab.{method} in the set_out function that lab.open is given")
        return trial

    def _lay_out(self) -> None:
        world, parts, trial = self._world, self._parts, _trial_of(self._world)
        if trial is None or self._view is None:
            return
        world.input.touch_controls = []
        for key in KEYS:
            world.input.pressed(key)  # so that the window leaves it to the lab
        self._window, camera = world.input.window_size, world.camera
        camera.screen = screen_for(self._window)
        self._heading = arrange(world, parts, trial.table, self._has_graphs, self._shows_graphs)
        stage = divide(camera.screen, self._heading, self._has_graphs).stage
        left, bottom, right, top = self._view
        height = max(stage.size.y - 2 * STRIP, STRIP)
        camera.zoom = min(stage.size.x / (right - left), height / (top - bottom))
        camera.position = Vec2(left + right, bottom + top) / 2 - stage.middle / camera.zoom
        self._label_buttons()
        self._read(trial)

    def _label_buttons(self) -> None:
        labels = {
            "Pause": "Play" if self._paused or self._finished else "Pause",
            "Stopwatch": ("Stopwatch", "Stop", "Clear")[len(self._stopwatch)],
        }
        lit = ["Graphs" if self._shows_graphs else "Table", *["Ruler"] * bool(self._ruler)]
        label_buttons(self._world, self._parts, labels, lit)

    def _read(self, trial: Trial) -> None:
        world = self._world
        world.get(self._parts.table, Text).text = trial.table.read(world)
        if not world.enabled:  # a long graph skips steps, but must show the one that it stops at
            for graph in (one for one in world.processors if isinstance(one, Graph)):
                graph._take_sample(world)

    def _attend(self) -> None:
        """Follow the window's size, the keys and the ruler."""
        world, controls = self._world, self._world.input
        if self._is_just_loaded and not self._keep_loaded_trial():
            return
        if controls.window_size != self._window:
            self._lay_out()
        if frame_of(controls).pressed:
            for key, button in KEYS.items():
                if controls.pressed(key):
                    _press(world, button)
        if self._ruler:
            regions = regions_of(world)
            assert regions
            self._ruler = dragged_ruler(world, regions.stage, self._ruler, self._grips)

    def _keep_loaded_trial(self) -> bool:
        """Start the trial again, unless the loading world's table and graphs were made for it.

        `resuming.py` sees to that. Without a beginning in the save, only the first trial can go on.
        """
        world, trial = self._world, _trial_of(self._world)
        beginning, is_first = Beginning.of(world).data, trial and trial.is_first
        if is_set_out_from(world, beginning) if beginning else self._is_first_trial and is_first:
            self._is_just_loaded = False
            return True
        in_scenes = owned_by_scenes(world)
        for processor in [*world.processors]:  # or they would run once more in this step
            if isinstance(processor, (Trial, Recording)) and id(processor) in in_scenes:
                world.remove_processor(processor)
        _restart(world)
        return False

    def _end_short_step(self) -> None:
        if self._whole_step:
            self._world.dt, self._whole_step = self._whole_step, 0.0

    def _save_data(self) -> None:
        world = self._world
        if gateway_of(world).sandbox:  # a fork or a replay leaves the player's files alone
            return
        title, word = world.get(self._parts.title, Text).text, theme_of(world).word
        try:
            place = download(title, ".csv", b"".join(self.recording._csv()))
            notice = f"{word('Saved as')} {place}"
        except OSError as error:
            notice = f"{word('Not saved')}: {error.strerror or error}"
        _Notice.of(world).text = notice


class _Notice(Resource):
    """What became of the last download. It is no part of the world, as it differs by machine."""

    scope = "derived"
    text = ""


@listed_as("LabTrial")
class Trial(TickingProcessor):
    """After each step of a trial, ends it if it is due, and fills in the table."""

    def __init__(self) -> None:
        self.table, self.has_begun, self.is_first = Table(), False, False
        self.finishes: list[Finish] = []
        self.beginning = b""
        """The save of the world that it was set out in."""

    def tick(self, world: World, dt: float) -> None:
        if self not in world.processors:  # its scene has ended in this step
            return
        lab = Lab.of(world)
        lab._end_short_step()
        left = [finish.seconds_left(world) for finish in self.finishes]
        if 0 in left:
            lab._finished, world.outcome = True, theme_of(world).word("Finished")
            lab._label_buttons()
            if then := self.finishes[left.index(0)].then:
                then(world)
        elif left and min(left) < world.dt:
            lab._whole_step, world.dt = world.dt, min(left)
        if lab._paused or lab._finished:
            world.enabled = False
        lab._read(self)


@listed_as("AttendLab")
@world_processor()
class AttendLab(TickingProcessor):
    """Gives a `Lab` its input, and lays it out anew when the window changes."""

    def tick(self, world: World, dt: float) -> None:
        if (lab := find_resource(world, Lab)) and lab._set_out:
            lab._attend()


def _trial_of(world: World) -> Trial | None:
    return next((one for one in all_processors(world) if isinstance(one, Trial)), None)


def is_set_out_from(world: World, beginning: bytes) -> bool:
    return bool((trial := _trial_of(world)) and trial.beginning == beginning)


@saved_as("lab.trial")
def _run_trial(world: World) -> None:
    set_out_trial(world, Beginning.of(world).note())


def set_out_trial(world: World, beginning: bytes) -> None:
    lab, motion = Lab.of(world), Motion.of(world)
    assert lab._set_out
    SceneScope.of(world).seconds += motion.time  # so that the time played goes on
    motion.restart_clock()
    world.outcome, world.enabled = None, not lab._paused
    lab._end_short_step()
    lab._finished, lab._view, _Notice.of(world).text = False, None, ""
    lab._stopwatch = (0.0,) if len(lab._stopwatch) == 1 else lab._stopwatch
    lab._is_first_trial, lab._is_just_loaded = False, False
    world.add_processor(trial := Trial())
    lab._set_out(world)
    trial.has_begun = True
    trial.table.start(world)
    for finish in trial.finishes:
        finish.seconds_left(world)
    if lab._view is None:
        middle, half = world.camera.position, world.camera.size / 2
        lab._view = (*(middle - half), *(middle + half))
    lab._has_graphs = any(isinstance(one, Graph) for one in world.processors)
    lab._lay_out()
    trial.beginning = beginning


@saved_as("lab.restart")
def _restart(world: World, value: Any = None) -> None:
    world.scenes.reset(_run_trial)


@saved_as("lab.press")
def _press(world: World, button: str) -> None:
    """What each of the frame's buttons does."""
    lab, regions = Lab.of(world), regions_of(world)
    assert regions
    match button:
        case "Pause" if lab._finished:
            lab._paused = False
            _restart(world)
        case "Pause":
            lab._paused = not lab._paused
            world.enabled = not lab._paused or world in stepping  # a step under way is finished
        case "Step" if not lab._finished:  # the trial stops the world again after one step
            lab._paused = world.enabled = True
        case "Restart":
            _restart(world)
        case "Ruler":
            middle, reach = regions.stage.middle, Vec2(regions.stage.size.x / 4, 0)
            ends = map(world.camera.to_world, (middle - reach, middle + reach))
            lab._ruler = () if lab._ruler else (*ends,)
        case "Stopwatch":
            lab._stopwatch = () if lab._stopwatch[1:] else (*lab._stopwatch, world.time)
        case "Data":
            lab._save_data()
        case "Table" | "Graphs":
            lab._shows_graphs = button == "Graphs"
            lab._lay_out()
    lab._label_buttons()


def regions_of(world: World) -> Regions | None:
    """None in a world that has no open lab."""
    lab = find_resource(world, Lab)
    return (
        divide(world.camera.screen, lab._heading, lab._has_graphs) if lab and lab._set_out else None
    )


def hides_graphs(world: World, regions: Regions) -> bool:
    return regions.graphs == regions.pane and not Lab.of(world)._shows_graphs


def attend_between_steps(world: World) -> None:
    """While a lab is paused, no step comes to start a new trial or to fill in the table."""
    if regions_of(world):
        (lab := Lab.of(world))._attend()
        SceneStack.of(world).settle()
        if trial := _trial_of(world):
            lab._read(trial)
