// What the page shows besides the game. Text only ever goes into textContent.

export const element = (id) => document.getElementById(id);

const TOOLS_LINGER = 2500; // milliseconds
let failed = false;
const holds = new Set(); // the ids of the screens that the game waits behind

// The document gets "pausechange" when this changes.
export const isPaused = () => document.hidden || element("files").open || holds.size > 0;
document.addEventListener("visibilitychange", () => document.dispatchEvent(new Event("pausechange")));

// The game's translations, as pairs, from its `Style(words=...)`.
let translations = new Map();
const word = (english) => translations.get(english) ?? english;
export function setWords(json) {
  translations = new Map(JSON.parse(json));
  for (const one of document.querySelectorAll("[data-word]")) one.textContent = word(one.dataset.word);
}

export function holdGame(id, isHeld) {
  if (holds.has(id) === isHeld) return;
  holds[isHeld ? "add" : "delete"](id);
  element(id).hidden = !isHeld;
  document.body.classList.toggle("held", holds.size > 0);
  document.dispatchEvent(new Event("pausechange"));
  element(id).querySelector("button").focus({ preventScroll: true });
  if (!holds.size) element("canvas").focus({ preventScroll: true });
}

export function showProgress(share, words) {
  if (failed) return;
  element("progress").value = share;
  element("status").textContent = words;
}

export function showGame() {
  element("cover").hidden = true;
  element("tools").hidden = false;
  // A page in a frame must not pull its parent's scrolling to itself.
  element("canvas").focus({ preventScroll: true });
}

export function showEnd(message = word("The game has ended."), details = "") {
  if (failed) return;
  for (const id of [...holds]) holdGame(id, false);
  element("again").textContent = word("Play again");
  element("cover").hidden = element("again").hidden = element("tools").hidden = false;
  element("progress").hidden = true;
  element("status").textContent = message;
  element("details").textContent = details;
  element("details").hidden = !details;
  document.body.dataset.state = "ended";
  if (document.hasFocus()) element("again").focus({ preventScroll: true });
}

// The first failure stays, since later ones follow from it.
export function fail(words, details = "") {
  if (failed) return;
  showEnd(`${words}.`, details.trim());
  element("again").textContent = "Try again";
  document.body.dataset.state = "failed";
  failed = true;
}

export function setTitle(title) {
  document.title = element("heading").textContent = title;
}

export function toggleFullscreen() {
  if (!document.fullscreenEnabled) return;
  const change = document.fullscreenElement
    ? document.exitFullscreen()
    : document.documentElement.requestFullscreen();
  change.catch(console.warn);
  element("canvas").focus();
}

// A browser grants it only in answer to a key or a click.
export function fillScreenOnInput() {
  const once = new AbortController();
  const fill = () => {
    once.abort();
    if (!document.fullscreenElement) toggleFullscreen();
  };
  for (const name of ["keydown", "pointerup"]) addEventListener(name, fill, { signal: once.signal });
}

let hiding;
function showTools() {
  element("tools").classList.remove("idle");
  clearTimeout(hiding);
  hiding = setTimeout(() => element("tools").classList.add("idle"), TOOLS_LINGER);
}

element("tools").classList.add("idle");
element("again").onclick = () => location.reload();
// The key that ended the game may still be down.
element("again").onkeydown = (event) => void (event.repeat && event.key !== "Tab" && event.preventDefault());
// After a click beside the button, nothing has the focus.
addEventListener("keydown", ({ key, repeat, target }) => {
  const isOffered = !element("cover").hidden && !element("again").hidden && !element("files").open;
  if (isOffered && !repeat && ["Enter", " "].includes(key) && !target.closest("button, a")) {
    element("again").click();
  }
});
element("fullscreen").onclick = toggleFullscreen;
element("fullscreen").hidden = !document.fullscreenEnabled;
for (const name of ["pointermove", "pointerup"]) addEventListener(name, showTools);
