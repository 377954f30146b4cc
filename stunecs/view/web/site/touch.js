// The sticks and buttons of a touch screen, the page's own pause, and the request to turn the
// phone. web/touch.py says which to show, and hears what the thumbs do.

import { element, holdGame } from "./screens.js";

const REACH = 0.3; // of a stick's diameter: from there on it is pushed all the way
const coarse = matchMedia("(pointer: coarse)");
const layer = element("controls");

// A laptop with a touch screen shows the controls from its first touch to its next key.
let isInUse = coarse.matches;
let send = () => {};
let mayStay = false; // whether the player has declined to turn the phone

export const touchState = () => [coarse.matches, isInUse];

export function listenForThumbs(onEvent) {
  send = onEvent;
  const note = (is) => document.body.classList.toggle("touch", (isInUse = is));
  note(isInUse);
  addEventListener("pointerdown", (event) => note(event.pointerType !== "mouse"), true);
  element("canvas").addEventListener("keydown", () => note(false));
}

// `takesRoom` keeps the controls' band below the game, also while a menu hides them.
export function showControls(json) {
  const { controls, takesRoom, showsTools } = JSON.parse(json);
  document.body.classList.toggle("banded", takesRoom);
  document.body.classList.toggle("with-tools", showsTools);
  // One that stays keeps its element, and so the thumb that is on it.
  const old = new Map([...layer.querySelectorAll(".control")].map((one) => [one.dataset.key, one]));
  controls.forEach((control, order) => {
    const { key } = control;
    const made = old.get(key) ?? placed(control);
    old.delete(key);
    made.dataset.key = key;
    made.style.order = order;
  });
  for (const gone of old.values()) gone.remove();
}

function placed(control) {
  const { name, kind, label, anchor, offset, size, ways } = control;
  const made = element(`${kind}-control`).content.firstElementChild.cloneNode(true);
  made.dataset.name = name;
  made.dataset.ways = ways.join(" ");
  made.setAttribute("aria-label", label);
  if (kind === "button") made.textContent = label;
  made.style.setProperty("--size", `${size}px`);
  if (offset) {
    const share = (low, high) => (anchor.includes(low) ? 0 : anchor.includes(high) ? 100 : 50);
    made.style.left = `calc(${share("left", "right")}% + ${offset[0]}px)`;
    made.style.top = `calc(${share("top", "bottom")}% - ${offset[1]}px)`;
  }
  follow(made, control);
  return (offset ? layer : layer.querySelector(`[data-anchor=${anchor}]`)).appendChild(made);
}

function follow(made, { key, kind, size, ways }) {
  let thumb = null;
  const tilt = (x, y) => {
    made.style.setProperty("--x", ways.includes("left") || ways.includes("right") ? x : 0);
    made.style.setProperty("--y", ways.includes("up") || ways.includes("down") ? y : 0);
    send("thumb", key, x, -y);
  };
  const move = ({ pointerId, clientX, clientY }) => {
    if (pointerId !== thumb || kind !== "stick") return;
    const box = made.getBoundingClientRect();
    const [x, y] = [clientX - box.x - size / 2, clientY - box.y - size / 2];
    const length = Math.max(Math.hypot(x, y), REACH * size);
    tilt(x / length, y / length);
  };
  made.onpointermove = move;
  made.onpointerdown = (event) => {
    if (kind === "pause" && !ways.length) return holdGame("paused", true);
    made.setPointerCapture((thumb = event.pointerId));
    made.classList.add("held");
    if (kind === "stick") move(event);
    else send("thumb", key, 1, 0);
  };
  made.onpointerup = made.onpointercancel = ({ pointerId }) => {
    if (pointerId !== thumb) return;
    thumb = null;
    made.classList.remove("held");
    tilt(0, 0);
  };
  // Otherwise the canvas would lose the focus, and a click would follow on whatever is there by then.
  made.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  made.oncontextmenu = (event) => event.preventDefault();
}

export function askToTurn(isCramped) {
  holdGame("turn", isCramped && !mayStay);
}

element("resume").onclick = () => holdGame("paused", false);
element("stay").onclick = () => {
  mayStay = true;
  holdGame("turn", false);
};
// The game asks anew if it is still cramped.
addEventListener("resize", () => askToTurn(false));
