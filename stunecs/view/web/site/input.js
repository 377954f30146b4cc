// Queues keys, pointers and gamepads for web/devices.py. A finger is the mouse.

import { isPaused } from "./screens.js";

const BROWSERS_KEYS = ["F5", "F12"];
const BUTTON_BITS = [1, 4, 2, 8, 16]; // of `buttons`, in the order of `button`
const CLICKS_PER_DELTA = [1 / 100, 1 / 3, 1]; // for pixels, lines and pages

export function listen(canvas) {
  let queue = [];
  let buttons = 0;
  const pads = new Map();
  const send = (...event) => queue.push(event);
  const on = (name, handler) => canvas.addEventListener(name, handler, { passive: false });

  on("keydown", (event) => {
    const { key, code } = event;
    const shortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    const leaving = key === "Tab" && event.shiftKey;
    const typing = [...key].length === 1;
    if (!(BROWSERS_KEYS.includes(key) || leaving || (shortcut && /^(\S|Tab)$/u.test(key)))) {
      event.preventDefault();
    }
    if (!event.repeat) send("key_down", key, code || key);
    if (typing && !shortcut) send("text", key);
  });
  on("keyup", ({ key, code }) => {
    // macOS reports no release of a key that was let go under Command.
    if (key === "Meta") send("blur");
    else send("key_up", code || key);
  });
  on("blur", () => {
    buttons = 0;
    send("blur");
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
    canvas.focus({ preventScroll: true });
    canvas.setPointerCapture(event.pointerId);
    point(event);
  });
  for (const name of ["pointermove", "pointerup", "pointercancel"]) on(name, point);
  for (const name of ["contextmenu", "mouseup"]) on(name, (event) => event.preventDefault());
  on("wheel", (event) => {
    if (event.ctrlKey) return; // the browser's zoom
    event.preventDefault();
    send("wheel", -event.deltaY * CLICKS_PER_DELTA[event.deltaMode]);
  });

  document.addEventListener("pausechange", () => send(isPaused() ? "blur" : "shown"));
  on("webglcontextlost", (event) => event.preventDefault()); // asks for it back
  on("webglcontextrestored", () => send("new_context"));

  function pollGamepads() {
    let present = [];
    try {
      present = navigator.getGamepads().filter((pad) => pad?.connected);
    } catch {
      // A frame's parent may forbid gamepads, and the game goes on without them.
    }
    for (const index of pads.keys()) {
      if (!present.some((pad) => pad.index === index)) {
        pads.delete(index);
        send("disconnect", index);
      }
    }
    for (const pad of present) {
      const state = [pad.buttons.map((button) => button.value), [...pad.axes]];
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
