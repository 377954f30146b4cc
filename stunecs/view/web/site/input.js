// Queues keys, pointers and gamepads for web/devices.py. A finger is the mouse.

import { isPaused } from "./screens.js";
import { isTyping, keyboard, listenForText } from "./typing.js";

const BROWSERS_KEYS = ["F5", "F12"];
const FIELDS_KEYS = ["Dead", "Compose", "Insert", "Unidentified"]; // besides those that print
const INPUT_METHODS_KEY = 229;
const BUTTON_BITS = [1, 4, 2, 8, 16]; // of `buttons`, in the order of `button`
const CLICKS_PER_DELTA = [1 / 100, 1 / 3, 1]; // for pixels, lines and pages
const COMMON_BUTTONS = 6; // on nearly any pad, the first are the face buttons and the shoulders

export function listen(canvas) {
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

  // A second button comes as a move, so every event is compared with the last.
  const point = (event) => {
    if (!event.isPrimary) return;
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
