// Queues keys, pointers and gamepads for web/devices.py. The first finger is the mouse.

import { isPaused } from "./screens.js";
import { listenForThumbs } from "./touch.js";
import { isTyping, keyboard, listenForText, openKeyboard } from "./typing.js";

const BROWSERS_KEYS = ["F5", "F12"];
const FIELDS_KEYS = ["Dead", "Compose", "Insert", "Unidentified"]; // besides those that print
const INPUT_METHODS_KEY = 229;
const BUTTON_BITS = [1, 4, 2, 8, 16]; // of `buttons`, in the order of `button`
const CLICKS_PER_DELTA = [1 / 100, 1 / 3, 1]; // for pixels, lines and pages
const MAX_FINGERS = 10;
const TAP = 12; // CSS pixels that a finger may move in a tap
const COMMON_BUTTONS = 6; // on nearly any pad, the first are the face buttons and the shoulders

export function listen(canvas, isFieldAt) {
  let queue = [];
  let buttons = 0;
  const pads = new Map(); // what was last sent of each
  const restingAxes = new Map(); // of each device without the standard mapping
  const send = (...event) => queue.push(event);
  const on = (name, handler) => canvas.addEventListener(name, handler, { passive: false });
  const onKeys = (name, handler) => {
    for (const element of [canvas, keyboard]) element.addEventListener(name, handler);
  };

  onKeys("keydown", (event) => {
    const { key, code } = event;
    if (event.isComposing || event.keyCode === INPUT_METHODS_KEY) return;
    const shortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    const leaving = key === "Tab" && event.shiftKey && !isTyping();
    const printing = [...key].length === 1;
    const cutting = key === "Delete" && event.shiftKey;
    const forField = event.target === keyboard && (printing || cutting || FIELDS_KEYS.includes(key));
    const forBrowser = BROWSERS_KEYS.includes(key) || (shortcut && /^(\S|Tab)$/u.test(key));
    if (!(forBrowser || forField || leaving)) event.preventDefault();
    if (!event.repeat) send("key_down", key, code || key);
    if (printing && !shortcut && !forField) send("text", key);
  });
  onKeys("keyup", (event) => {
    const { key, code } = event;
    if (key === "Alt") event.preventDefault(); // or Firefox gives the keyboard to its menu
    // macOS reports no release of a key that was let go under Command.
    if (key === "Meta") send("blur");
    else send("key_up", code || key);
  });
  onKeys("blur", ({ relatedTarget }) => {
    if (relatedTarget === canvas || relatedTarget === keyboard) return;
    buttons = 0;
    send("blur");
  });
  listenForText((text) => send("text", text), () => {
    send("key_down", "Backspace", "Backspace");
    send("key_up", "Backspace");
  });

  listenForThumbs(send);

  // A new finger takes the lowest free number. One on a stick or a button is not among them.
  const fingers = new Map();
  const touch = ({ type, pointerId, offsetX: x, offsetY: y }) => {
    if (type === "pointerdown") {
      const used = [...fingers.values()].map((finger) => finger.number);
      let number = 1;
      while (used.includes(number)) number += 1;
      if (number <= MAX_FINGERS) fingers.set(pointerId, { number, start: [x, y] });
    }
    if (!fingers.has(pointerId)) return;
    const { number, start } = fingers.get(pointerId);
    const isLifted = type === "pointerup" || type === "pointercancel";
    if (number === 1) {
      if (type !== "pointercancel") send("move", x, y);
      if (type !== "pointermove") send("button", 0, !isLifted);
    } else {
      if (type !== "pointercancel") send("finger", x, y, number);
      if (isLifted) send("lift", number);
    }
    if (isLifted) fingers.delete(pointerId);
    // A phone opens its keyboard only while such an event is being handled.
    const isTap = type === "pointerup" && Math.hypot(x - start[0], y - start[1]) < TAP;
    if (isTap && isFieldAt(x, y, canvas.clientWidth, canvas.clientHeight)) openKeyboard(y);
  };
  on("touchend", (event) => event.cancelable && event.preventDefault()); // or a click follows

  // A second button comes as a move, so every event is compared with the last.
  const point = (event) => {
    if (event.pointerType === "touch") return touch(event);
    if (event.type !== "pointercancel") send("move", event.offsetX, event.offsetY);
    BUTTON_BITS.forEach((bit, number) => {
      if ((event.buttons ^ buttons) & bit) send("button", number, Boolean(event.buttons & bit));
    });
    buttons = event.buttons;
  };
  on("pointerdown", (event) => {
    (isTyping() ? keyboard : canvas).focus({ preventScroll: true });
    canvas.setPointerCapture(event.pointerId);
    point(event);
  });
  for (const name of ["pointermove", "pointerup", "pointercancel"]) on(name, point);
  for (const name of ["contextmenu", "mouseup"]) on(name, (event) => event.preventDefault());
  on("mousedown", (event) => isTyping() && event.preventDefault()); // which would move the focus
  on("wheel", (event) => {
    if (event.ctrlKey) return; // the browser's zoom
    event.preventDefault();
    send("wheel", -event.deltaY * CLICKS_PER_DELTA[event.deltaMode]);
  });

  document.addEventListener("pausechange", () => send(isPaused() ? "blur" : "shown"));
  on("webglcontextrestored", () => send("new_context"));

  // Without the standard mapping, only the first two axes count, and only if they rest at 0.
  function stateOf({ index, mapping, buttons, axes }) {
    const values = buttons.map((button) => button.value);
    if (mapping === "standard") return [values, [...axes]];
    if (!restingAxes.has(index)) restingAxes.set(index, axes.slice(0, 2));
    const stick = restingAxes.get(index).map((rest, axis) => (Math.abs(rest) < 0.5 ? axes[axis] : 0));
    return [values.slice(0, COMMON_BUTTONS), stick];
  }

  function pollGamepads() {
    let present = [];
    try {
      present = navigator.getGamepads().filter((pad) => pad?.connected);
    } catch {
      // A frame's parent may forbid gamepads, and the game goes on without them.
    }
    for (const index of new Set([...pads.keys(), ...restingAxes.keys()])) {
      if (!present.some((pad) => pad.index === index)) {
        restingAxes.delete(index);
        if (pads.delete(index)) send("disconnect", index);
      }
    }
    for (const pad of present) {
      const state = stateOf(pad);
      // A device that may be pedals or a throttle becomes a player only once a button is pressed.
      if (pad.mapping !== "standard" && !pads.has(pad.index) && !state[0].some(Boolean)) continue;
      if (pads.get(pad.index) !== String(state)) send("pad", pad.index, ...state);
      pads.set(pad.index, String(state));
    }
  }

  return function takeEvents() {
    pollGamepads();
    const events = queue;
    queue = [];
    return events;
  };
}
