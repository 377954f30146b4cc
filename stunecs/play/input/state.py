"""Input as data. Devices and tests write to it at any time; each step sees one latched frame."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ...ecs.attribute_guard import OnlySettings
from ...ecs.checks import Check, finite, flag, fraction, instance, positive, vector
from ...ecs.declarations import listed_as, saved_as, world_processor
from ...ecs.errors import InvalidTypeError, InvalidValueError, NotFoundError, suggestion
from ...ecs.processor import TickingProcessor
from ...ecs.resources import Resource, find_resource
from ...ecs.vector import Vec2, VectorLike
from ...history.encoding import record_fields
from .. import exported
from ..graphics.camera import half_extent
from ..storage.gateway import gateway_of, is_setting_up
from .bindings import STEERING, Actions, Axes, binding_key, checked_axis, for_player
from .controls import (
    ANY_PAD,
    CONTROLS,
    KEYS,
    OF_EACH_PAD,
    TWINS,
    TYPING_KEYS,
    known_controls,
)
from .edits import Edit, checked_edits, edits_by
from .frames import ORIGIN, InputFrame, by_name, checked_controls, checked_strengths, frame_from
from .touch import (
    OTHER_FINGERS,
    Places,
    Touch,
    TouchControl,
    checked_touch_controls,
    control_of,
    with_finger,
)

if TYPE_CHECKING:
    from ...world import World

# A stick or trigger counts as held from this far on.
HELD = 0.5
_SECOND_NAMES = ("key_", "num_", "left_", "right_shift", "right_ctrl", "right_alt")


_SAVED: dict[str, Check] = {
    "_saved_frame": frame_from,
    "_actions": by_name(checked_controls),
    "_axes": by_name(checked_axis),
    "_down": checked_strengths,
    "_struck": checked_strengths,
    "_mouse": vector,
    "_wheel": finite,
    "_text": instance(str),
    "_edits": checked_edits,
    "_saved_hidden": checked_controls,
    "_usual_actions": by_name(checked_controls),
}


class _NoAnswer:
    """What a method that writes input returns, so that using it as a question names the cure."""

    def __init__(self, method: str, question: str) -> None:
        self._message = (
            f"input.{method}() works a key from a test, and gives no answer; "
            f"to ask what the player did, write input.{question}()"
        )

    def __bool__(self) -> bool:
        raise InvalidTypeError(self._message)

    def __repr__(self) -> str:
        return ""

    def _ipython_display_(self) -> None:
        """A notebook shows nothing for it, as for None."""


_FROM_PRESS: Any = _NoAnswer("press", "pressed")
_FROM_RELEASE: Any = _NoAnswer("release", "released")


@saved_as("input", fields=_SAVED)
class Input(Resource, OnlySettings):
    """`world.input`: what the player is doing in this step.

    A name is a key (`"space"`), a mouse button (`"mouse_left"`), a gamepad control (`"pad_a"`) or
    an action given to `bind`. With a `player`, from 1 to 8, only that player's pad counts, and the
    keys bound for that player. Keys bound for no player are the first one's. An unknown name raises
    `NotFoundError`.

    >>> from stunecs import World
    >>> with World() as world:
    ...     world.input.bind("jump", "space", "pad_a")
    ...     world.input.tap("space")
    ...     world.step()
    ...     world.input.pressed("jump")
    True
    """

    _plain_settings = ("window_keys",)

    def __init__(self, world: World) -> None:
        self._world = world
        self.window_keys = not (getattr(sys, "frozen", False) or exported.IN_BROWSER)
        """Whether F1, F11, P, N, R and Escape work the window. In an exported game they do not."""
        self._aspect, self._window, self._is_touch_screen = 0.0, ORIGIN, False
        self._touch_controls: tuple[TouchControl, ...] | None = None
        self._hidden_now: set[str] = set()
        """The controls that the interface has used in this step, so that the game sees none."""
        self._hidden_while_held: set[str] = set()
        """Those of them that stay hidden until they have been let go."""
        self._frame = InputFrame()
        self._actions: Actions = {}
        self._usual_actions: Actions = {}
        """The actions as the game bound them, before the player changed any."""
        self._axes: Axes = {}
        # What has happened since the last latch:
        self._down: dict[str, float] = {}
        self._struck: dict[str, float] = {}
        self._mouse, self._wheel, self._text = ORIGIN, 0.0, ""
        self._edits: tuple[Edit, ...] = ()
        self._fingers: Places = ()
        self._asked: set[str] = set()
        """The controls that the interface listened for in the last step, or the game as text."""
        self._ever_read: set[str] = set()
        """Those that the game has ever read by name. The window leaves both kinds alone."""
        self._scripted: InputFrame | None = None
        """In a replay, what the next latch gives whatever the devices do."""
        for axis, ends in STEERING.items():
            for player, keys in ((None, slice(2)), (1, slice(1, 2)), (2, slice(1))):
                both = [(*end[keys], f"pad_{end[0]}", f"stick_{end[0]}") for end in ends]
                self._axes[binding_key(axis, player)] = both[0], both[1]
        world.add_processor(LatchInput())

    def bind(self, action: str, *controls: str, player: int | None = None) -> None:
        """Name an `action` that any of `controls` performs, for all or for one `player`.

        Binding it again replaces them. Where `bindings` are kept as settings, what the player has
        chosen wins over what `build` or a scene's function binds.
        """
        key, known = binding_key(action, player), known_controls(controls)
        if key not in self._usual_actions or is_setting_up(self._world):
            self._usual_actions[key] = known
        if not gateway_of(self._world).bind_default("actions", key, [*known]):
            self._actions[key] = known

    def reset_bindings(self, action: str | None = None, *, player: int | None = None) -> None:
        """Give every action, or one `action` of all or one `player`, the game's own controls.

        Those are what it was first bound to, or what a scene's function bound last. Raises
        `NotFoundError` for an action that is not bound.
        """
        keys = [*self._actions] if action is None else [binding_key(action, player)]
        if action is not None and action not in self._actions and keys[0] not in self._actions:
            raise NotFoundError(f"unknown action {action!r}{suggestion(action, self._actions)}")
        for key in keys:
            usual = self._usual_actions.get(key) or self._usual_actions.get(key.partition(":")[2])
            if usual and key in self._actions:
                self._actions[key] = usual

    def bind_axis(
        self,
        axis: str,
        negative: str | Iterable[str],
        positive: str | Iterable[str],
        *,
        player: int | None = None,
    ) -> None:
        """Name an `axis`, for all or one `player`.

        `negative` and `positive` are the controls that push it toward -1 and toward 1.
        """
        key, ends = binding_key(axis, player), (known_controls(negative), known_controls(positive))
        if not gateway_of(self._world).bind_default("axes", key, [*map(list, ends)]):
            self._axes[key] = ends

    @property
    def bindings(self) -> dict[str, Any]:
        """A copy of the `"actions"` and the `"axes"`, fit for JSON. Assign it to bind them."""
        return {
            "actions": {name: [*controls] for name, controls in self._actions.items()},
            "axes": {name: [*map(list, ends)] for name, ends in self._axes.items()},
        }

    @bindings.setter
    def bindings(self, given: Mapping[str, Any]) -> None:
        try:
            actions = by_name(lambda _, names: known_controls(names))("", given["actions"])
            axes = by_name(checked_axis)("", given["axes"])
        except (KeyError, TypeError, ValueError) as error:
            raise InvalidValueError(f"input.bindings cannot be {given!r:.60}: {error}") from None
        self._actions, self._axes = self._actions | actions, self._axes | axes

    def _fingerprint_of_bindings(self) -> object:
        return self._actions.copy(), self._axes.copy()

    def held(self, name: str, *, player: int | None = None) -> bool:
        """Whether `name` is down, for any or one `player`. The briefest tap is held for a step."""
        return self.strength(name, player=player) >= HELD

    def pressed(self, name: str, *, player: int | None = None) -> bool:
        """Whether `name` went down since the step before, for any or one `player`."""
        controls, pressed, taken = self._ask(name, player), self._frame.pressed, self._hidden_now
        return bool(pressed) and any(one in pressed and one not in taken for one in controls)

    def released(self, name: str, *, player: int | None = None) -> bool:
        """Whether `name` was let go since the step before, for any or one `player`.

        An action waits for its last control.
        """
        asked = self._ask(name, player)
        if not self._frame.released:
            return False
        controls = [one for one in asked if one not in self._hidden_now]
        others = [control for control in controls if control not in self._frame.released]
        return len(others) < len(controls) and self._strongest(others) < HELD

    def strength(self, name: str, *, player: int | None = None) -> float:
        """From 0 to 1: how far `name` is pushed, for any or one `player`. A key gives 0 or 1."""
        return self._strongest(self._ask(name, player))

    def axis(self, name: str, *, player: int | None = None) -> float:
        """From -1 to 1: the axis `name`, for any or one `player`.

        `"horizontal"` and `"vertical"` come bound to the arrows, WASD and the pad. One that is not
        bound raises `NotFoundError`.
        """
        own = self._axes.get(binding_key(name, player))
        if own is None and name not in self._axes:
            raise NotFoundError(f"unknown axis {name!r}{suggestion(name, self._axes)}")
        ends, is_own = own or self._axes[name], bool(own)
        negative, positive = (
            for_player(player, ends[0], is_own),
            for_player(player, ends[1], is_own),
        )
        self._ever_read.update(negative, positive)
        return self._strongest(positive) - self._strongest(negative)

    @property
    def just_pressed(self) -> tuple[str, ...]:
        """The keys and buttons that went down since the step before, each by its usual name."""
        self._asked.update(KEYS)
        pressed = [name for name in self._frame.pressed if name not in self._hidden_now]
        usual = [
            name for name in pressed if name in CONTROLS and not name.startswith(_SECOND_NAMES)
        ]
        return tuple(usual or [name for name in pressed if name in CONTROLS])

    @property
    def mouse(self) -> Vec2:
        """The point of the world that the mouse is over, in metres."""
        return self._world.camera.to_world(self._frame.mouse)

    @property
    def mouse_on_screen(self) -> Vec2:
        """The mouse in screen units from the middle of the window, y up."""
        return self._frame.mouse

    @property
    def touches(self) -> tuple[Touch, ...]:
        """The fingers on the screen, and those just lifted, but none that the interface has taken.

        The first finger is also the mouse, and a mouse whose left button is down is that finger.
        """
        frame, to_world = self._frame, self._world.camera.to_world
        present = {*dict(frame.strengths), *frame.released} - self._hidden_now
        return tuple(
            Touch(
                finger, to_world((x, y)), Vec2(x, y), name in frame.pressed, name in frame.released
            )
            for finger, x, y in ((1, frame.mouse.x, frame.mouse.y), *frame.fingers)
            if (name := control_of(finger)) in present
        )

    @property
    def window_size(self) -> Vec2:
        """The window's size in points, or a page's in CSS pixels. With none, `camera.screen`."""
        return self._frame.window if all(self._frame.window) else self._world.camera.screen

    @property
    def is_touch_screen(self) -> bool:
        """Whether the player's main pointer is a finger, as on a phone or a tablet."""
        return self._frame.is_touch_screen

    @property
    def touch_controls(self) -> tuple[TouchControl, ...] | None:
        """The sticks and buttons that a touch screen shows, or None for the automatic ones.

        Assign a list in which each is a `TouchControl` or its name. An empty one shows none.
        """
        return self._touch_controls

    @touch_controls.setter
    def touch_controls(self, given: Iterable[TouchControl | str] | None) -> None:
        controls = checked_touch_controls(given)
        for control in controls or ():
            if control.name not in ("stick", "right_stick", "pause"):
                self._controls(control.name, 1)
        self._touch_controls = controls

    @property
    def wheel(self) -> float:
        """Clicks of the mouse wheel since the step before, positive away from the player."""
        return 0.0 if "wheel" in self._hidden_now else self._frame.wheel

    @property
    def text(self) -> str:
        """The characters typed since the step before."""
        self._asked.update(TYPING_KEYS)
        return "" if "text" in self._hidden_now else self._frame.text

    def press(self, name: str, strength: float = 1.0, *, player: int | None = None) -> None:
        """Hold `name` down from the next step on, as `player`, with a `strength` from 0 to 1.

        Of an action, that is its first control.
        """
        strength = fraction("strength", strength)
        for control in self._controls(name, player)[:1]:
            self._set(control, strength)
            self._set(TWINS.get(control, control), strength)
        return _FROM_PRESS  # type: ignore[no-any-return]

    def release(self, name: str, *, player: int | None = None) -> None:
        """Let go of `name`, as `player`. Of an action, that is all its controls."""
        for control in self._controls(name, player):
            self._set(control, 0.0)
            self._set(TWINS.get(control, control), 0.0)
        return _FROM_RELEASE  # type: ignore[no-any-return]

    def tap(self, name: str, *, player: int | None = None) -> None:
        """Press and release `name`, as `player`, so that it is held for exactly the next step."""
        self.release(name, player=player)
        self.press(name, player=player)
        self.release(name, player=player)

    def resize_window(self, size: VectorLike, *, touch: bool = False) -> None:
        """Give the window's `size` in points, and whether it is a `touch` screen.

        Its proportions decide where the HUD's edges are.
        """
        width, height = (positive("size", side) for side in vector("size", size))
        self._is_touch_screen = flag("touch", touch)
        self._aspect, self._window = width / height, Vec2(width, height)

    def touch(self, point: VectorLike, *, finger: int = 1, on_screen: bool = False) -> None:
        """Put a `finger`, from 1 to 10, on a `point` of the world or, if `on_screen`, the screen.

        One that is down already moves there.
        """
        control = control_of(finger)
        place = vector("point", point) if on_screen else self._world.camera.to_screen(point)
        if finger == 1:
            self._mouse = place
        else:
            self._fingers = with_finger(self._fingers, finger, place)
        self._set(control, 1.0)

    def lift(self, finger: int = 1) -> None:
        """Take a `finger` off the screen."""
        self._set(control_of(finger), 0.0)

    def move_mouse(self, point: VectorLike, *, on_screen: bool = False) -> None:
        """Put the mouse over a `point` of the world or, if `on_screen`, of the screen."""
        self._mouse = vector("point", point) if on_screen else self._world.camera.to_screen(point)

    def scroll(self, clicks: float) -> None:
        """Turn the mouse wheel by `clicks`, positive away from the player."""
        self._wheel += finite("clicks", clicks)

    def write(self, text: str) -> None:
        """Type characters, for `text`. This presses no keys."""
        if not isinstance(text, str):
            raise InvalidTypeError(f"text must be a string, not {text!r}")
        self._text += text
        self._edits += (("type", text),)

    @property
    def _saved_frame(self) -> Any:
        fields, usual = record_fields(self._frame), record_fields(InputFrame())
        later = ("aspect", "edits", "fingers", "window", "is_touch_screen")
        return {name: v for name, v in fields.items() if name not in later or v != usual[name]}

    @_saved_frame.setter
    def _saved_frame(self, frame: InputFrame) -> None:
        self._frame = frame
        self._fingers = tuple(f for f in frame.fingers if OTHER_FINGERS[f[0]] not in frame.released)

    @property
    def _saved_hidden(self) -> list[str]:
        return sorted(self._hidden_while_held)

    @_saved_hidden.setter
    def _saved_hidden(self, names: Iterable[str]) -> None:
        self._hidden_while_held, self._hidden_now = {*names}, {*names}

    def _set(self, control: str, strength: float) -> None:
        if self._down.pop(control, 0.0) < HELD <= strength:
            self._struck[control] = strength
            self._edits += edits_by(control, self._down)
        if strength:
            self._down[control] = strength
        if shared := ANY_PAD.get(control):
            self._set(shared, max(self._down.get(own, 0.0) for own in OF_EACH_PAD[shared]))
            if control in self._struck:
                self._struck.setdefault(shared, self._struck[control])

    def _forget_news(self) -> None:
        """Drop the taps, turns and typing since the last latch. What is held stays held."""
        self._struck, self._wheel, self._text, self._edits = {}, 0.0, "", ()

    def _controls(self, name: str, player: int | None = None) -> tuple[str, ...]:
        """An action that is named like a key leaves that key working."""
        own = self._actions.get(binding_key(name, player))
        bound = own or self._actions.get(name, ())
        if not bound and name not in CONTROLS:
            hint = suggestion(name.lower(), [*self._actions, *sorted(CONTROLS)])
            raise NotFoundError(f"unknown key or action {name!r}{hint}")
        itself = for_player(player, (name,), True) if name in CONTROLS else ()
        return itself + for_player(player, bound, bool(own))

    def _ask(self, name: str, player: int | None) -> tuple[str, ...]:
        controls = self._controls(name, player)
        self._ever_read.update(controls)
        return controls

    def _strongest(self, controls: Iterable[str]) -> float:
        strongest = 0.0
        for control, strength in self._frame.strengths:
            if strength > strongest and control in controls and control not in self._hidden_now:
                strongest = strength
        return strongest

    def _latch(self) -> None:
        self._asked.clear()
        self._hidden_now.clear()
        self._take_frame()
        if self._hidden_while_held:  # up to and including the step of their release
            frame = self._frame
            self._hidden_while_held &= {*dict(frame.strengths), *frame.released}.difference(
                frame.pressed
            )
            self._hidden_now |= self._hidden_while_held

    def _take_frame(self) -> None:
        last, struck = self._frame, self._struck
        if self._scripted:
            self._frame = self._scripted
            self._forget_news()
            return
        busy = self._down or struck or self._wheel or self._text or self._mouse != last.mouse
        is_reshaped = self._aspect != last.aspect or self._window != last.window
        is_reshaped = is_reshaped or self._is_touch_screen != last.is_touch_screen
        busy = busy or is_reshaped or bool(self._edits or last.edits)
        if not (busy or last.strengths or last.released or last.wheel or last.text):
            return
        is_steady = not (struck or self._wheel or self._text or self._edits)
        if is_steady and not (
            last.pressed or last.released or last.wheel or last.text or last.edits
        ):
            now = dict(last.strengths), last.mouse, last.fingers
            if now == (self._down, self._mouse, self._fingers) and not is_reshaped:
                return  # the same keys are still held
        strengths = self._down | {
            control: max(strength, self._down.get(control, 0.0))
            for control, strength in struck.items()
        }
        released = tuple(
            control
            for control, strength in last.strengths
            if strength >= HELD and (control in struck or strengths.get(control, 0.0) < HELD)
        )
        self._frame = InputFrame(
            tuple(sorted(strengths.items())),
            tuple(sorted(struck)),
            released,
            self._mouse,
            self._wheel,
            self._text,
            self._aspect,
            self._edits,
            self._fingers,
            self._window,
            self._is_touch_screen,
        )
        if self._fingers:  # one that has been lifted stays for the step of its release
            self._fingers = tuple(f for f in self._fingers if OTHER_FINGERS[f[0]] in strengths)
        self._forget_news()


@listed_as("LatchInput")
@world_processor()
class LatchInput(TickingProcessor):
    """Fixes what `world.input` reports for the whole of this step."""

    def tick(self, world: World, dt: float) -> None:
        world.input._latch()


@contextmanager
def actions_kept(world: World) -> Iterator[None]:
    """Around a load: the game may have gained actions and axes since the save was written."""
    controls = find_resource(world, Input)
    before: list[Any] = [dict(controls._actions), dict(controls._axes)] if controls else []
    defaults = dict(controls._usual_actions) if controls else {}
    yield
    if controls:
        controls._usual_actions |= defaults
        tables: list[dict[str, Any]] = [controls._actions, controls._axes]
        for table, old in zip(tables, before, strict=True):
            table.update({name: one for name, one in old.items() if name not in table})


def screen_half(world: World) -> Vec2:
    """From the middle to the top right corner, as the window was in this step."""
    aspect = world.input._frame.aspect
    return half_extent(world.camera, Vec2(aspect, 1) if aspect else world.camera.screen)
