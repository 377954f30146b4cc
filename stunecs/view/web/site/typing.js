// An unseen input element, which has the keyboard while a text field has the focus. The browser
// then does dead keys, input methods and the clipboard itself. The element holds the field's
// selection, all of it selected, so that it can be copied and whatever is typed replaces it.

const UNSEEN = "opacity: 0; pointer-events: none;";
const PLACE = `position: fixed; left: 50%; top: var(--field, calc(100% - 48px)); translate: -50%; width: 14em;
  padding: 6px; font-size: 16px;`; // iOS zooms in on a smaller font

export const keyboard = document.body.appendChild(document.createElement("input"));
const ATTRIBUTES = {
  autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: "false",
  enterkeyhint: "done", tabindex: "-1", "aria-label": document.title, style: PLACE + UNSEEN,
};
for (const [name, value] of Object.entries(ATTRIBUTES)) keyboard.setAttribute(name, value);

let selection = null; // or the text that is selected in the field, perhaps none
let shown = null; // what the element was last given, or null once it has changed
let sent = 0; // how much of the element's value the game has had
let isComposing = false;
let framesToWait = 0; // for the step in which a field that was tapped gets the focus

export const isTyping = () => selection !== null;

// `top` is how far down the page the field is, which the browser then keeps above the keyboard.
export function openKeyboard(top) {
  document.body.style.setProperty("--field", `${top}px`);
  framesToWait = 30;
  document.getElementById("canvas").focus({ preventScroll: true }); // it may have been put away
  keyboard.focus();
}

// The game calls this after each frame, without an argument while no field has the focus.
export function showSelection(text) {
  const canvas = document.getElementById("canvas");
  selection = text ?? null;
  framesToWait = isTyping() ? 0 : Math.max(framesToWait - 1, 0);
  const [from, to] = isTyping() || framesToWait ? [canvas, keyboard] : [keyboard, canvas];
  if (document.activeElement === from) to.focus({ preventScroll: true });
  if (!isComposing && shown !== (text ?? "")) {
    keyboard.value = shown = text ?? "";
    if (shown) keyboard.select(); // which also takes the focus, even from the page around a frame
    sent = 0;
  }
}

export function listenForText(onText, onErase) {
  const pass = (isNew) => {
    if (isNew && keyboard.value.length > sent) onText(keyboard.value.slice(sent));
    [sent, shown] = [keyboard.value.length, null];
  };
  // What an input method is still composing shows in the element, and is passed on once it is done.
  const compose = (is) => {
    isComposing = is;
    keyboard.style.cssText = is ? PLACE : PLACE + UNSEEN;
  };
  keyboard.addEventListener("compositionstart", () => compose(true));
  keyboard.addEventListener("compositionend", () => {
    compose(false);
    pass(true);
  });
  keyboard.addEventListener("input", ({ inputType }) => {
    if (!isComposing) pass(inputType.startsWith("insert"));
  });
  // A phone's keyboard erases without a key.
  keyboard.addEventListener("beforeinput", ({ inputType }) => {
    if (!isComposing && inputType === "deleteContentBackward") onErase();
  });
}
