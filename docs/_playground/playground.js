// The playground's page: its buttons, its output, and which program is open.

import { strToU8, zipSync } from "fflate";

import built from "built"; // the examples and the frame's page, from docs/_ext/playground.py
import * as drafts from "./drafts.js";
import { Editor } from "./editor.js";
import { Frame } from "./frame.js";
import { fragmentOf, programIn, SHARED } from "./links.js";

const KEPT_OUTPUT = 40000; // characters
const EXAMPLE = "example=";
const WORDS = {
  loading: "Loading Python…",
  ready: "Press Run to start.",
  starting: "Starting…",
  testing: "Testing…",
  playing: "Running",
  stopping: "Stopping… A busy program can take 10 seconds.",
  stopped: "Stopped",
  ended: "The game has ended.",
  finished: "Finished. To see a world, define build() or call run(world).",
  error: "The program has stopped with an error.",
  passed: "All tests passed.",
  failed: "A test failed.",
  untested: "There are no tests. The name of a test begins with test_.",
  unloaded: "Python could not be loaded. Press Run to try again.",
};

const element = (id) => document.getElementById(id);
const output = element("output");
const editor = new Editor(element("code"), keepDraft, () => start("run"));
const frame = new Frame(element("frame"), built.page, { print, clear, mark, state: hear });

let opened = { fragment: null, text: "" }; // the program as it was before any edit
let turn = 0; // counts the orders, so that one which has been overtaken gives way
let isWaiting = false; // for the frame to stop or to load
let ranShared = false; // whether a stranger's program may have left something in the frame

function show(state) {
  document.body.dataset.state = state;
  element("status").textContent = WORDS[state];
}

function hear(state) {
  if (state === "lost") {
    frame.replace();
    show(isWaiting ? "loading" : "error");
  } else if (Object.hasOwn(WORDS, state) && (!isWaiting || state === "unloaded")) {
    show(state);
  }
}

function tell(words = "") {
  element("notice").textContent = words;
}

function showPane(pane) {
  document.body.dataset.pane = pane;
  for (const tab of element("panes").children) tab.ariaPressed = String(tab.value === pane);
}

function append(node) {
  const follows = output.scrollHeight - output.scrollTop - output.clientHeight < 30;
  output.append(node);
  for (let over = output.textContent.length - KEPT_OUTPUT; over > 0; output.firstChild.remove()) {
    over -= output.firstChild.textContent.length;
  }
  if (follows) output.scrollTop = output.scrollHeight;
}

function print(text, isError) {
  const textContent = text.slice(-KEPT_OUTPUT / 2);
  append(Object.assign(document.createElement(isError ? "strong" : "span"), { textContent }));
}

function clear() {
  output.replaceChildren();
  editor.clearMarks();
}

function mark(line, message) {
  if (isWaiting) return;
  editor.mark(line, message);
  showPane("code");
  const button = document.createElement("button");
  button.textContent = `Go to line ${line}`;
  button.onclick = () => (showPane("code"), editor.goTo(line));
  append(button);
}

// Stops what is running, and returns whether that is still the latest order.
async function halt(state) {
  const mine = ++turn;
  isWaiting = true;
  show(state);
  await frame.stop();
  if (mine !== turn) return false;
  isWaiting = false;
  return true;
}

async function start(order, takesKeys = false) {
  const [source, busy] = [editor.text, order === "run" ? "starting" : "testing"];
  if (order === "run") showPane("game");
  if (!(await halt(frame.isLoading ? "loading" : busy))) return;
  clear();
  show(busy);
  ranShared ||= opened.fragment.startsWith(SHARED);
  frame.start(order, source);
  if (takesKeys) frame.focus();
}

function keepDraft() {
  const isEdited = editor.text !== opened.text;
  element("revert").disabled = !isEdited;
  try {
    if (isEdited) drafts.keep(opened.fragment, editor.text);
    else drafts.forget(opened.fragment);
  } catch {
    tell("This browser cannot keep your text. Download it or share it before you leave.");
  }
}

async function originalOf(fragment) {
  if (fragment.startsWith(SHARED)) return { text: await programIn(fragment), title: "A shared program" };
  const name = fragment.slice(EXAMPLE.length);
  if (fragment.startsWith(EXAMPLE) && Object.hasOwn(built.examples, name)) return built.examples[name];
  throw new Error("This link names no example. Choose one from the list.");
}

async function open() {
  const fragment = location.hash.slice(1) || EXAMPLE + built.first;
  const asked = location.hash;
  const original = await originalOf(fragment).catch((error) => ({ text: "", problem: error.message }));
  if (asked !== location.hash) return;
  if (ranShared) frame.replace();
  ranShared = false;
  opened = { ...original, fragment };
  const draft = drafts.all().get(fragment);
  editor.open(draft ?? original.text, original.line);
  element("revert").disabled = draft === undefined;
  element("back").href = `../${original.page ?? "playground.html"}`;
  listPrograms();
  clear();
  const isShared = fragment.startsWith(SHARED);
  tell(original.problem ?? (isShared ? "This program came with the link. It runs only when you press Run or Test." : ""));
  // Only the manual's own text starts by itself. A draft may hold the loop that forced a reload.
  if (!isShared && !original.problem && draft === undefined) return start("run");
  showPane("code");
  if (await halt(frame.isLoading ? "loading" : "ready")) show("ready");
}

function listPrograms() {
  const groups = new Map();
  const add = (group, title, fragment) => {
    if (!groups.has(group)) groups.set(group, Object.assign(document.createElement("optgroup"), { label: group }));
    groups.get(group).append(new Option(title, fragment));
  };
  const known = new Map(Object.entries(built.examples).map(([name, one]) => [EXAMPLE + name, one]));
  const edited = drafts.all();
  if (!known.has(opened.fragment) && !edited.has(opened.fragment)) {
    add("This link", opened.title ?? "No program", opened.fragment);
  }
  for (const [fragment, text] of edited) {
    add("Edited by you", known.get(fragment)?.title ?? text.trim().split("\n")[0].slice(0, 50), fragment);
  }
  for (const [fragment, { group, title }] of known) add(group, title, fragment);
  element("programs").replaceChildren(...groups.values());
  element("programs").value = opened.fragment;
}

async function share() {
  try {
    element("link").value = new URL(`#${await fragmentOf(editor.text)}`, location.href);
  } catch (error) {
    return tell(error.message);
  }
  element("copy").textContent = "Copy";
  element("sharing").showModal();
  element("link").select();
}

// A program that names one of the manual's pictures, sounds or levels needs those beside it.
function download() {
  const { text } = editor;
  const stems = Object.keys(built.assets).map((name) => name.split(".")[0]);
  let [name, data] = ["program.py", text];
  if (new RegExp(`["'](${stems.join("|")})(\\.\\w+)?["']`).test(text)) {
    const decoded = Object.entries(built.assets).map(([file, letters]) => [file, strToU8(atob(letters), true)]);
    [name, data] = ["program.zip", zipSync({ [name]: strToU8(text), assets: Object.fromEntries(decoded) })];
  }
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

element("run").onclick = () => start("run", true);
element("test").onclick = () => start("test");
element("stop").onclick = async () => (await halt(frame.isLoading ? "loading" : "stopping")) && show("stopped");
element("share").onclick = share;
element("download").onclick = download;
element("revert").onclick = () => {
  editor.text = opened.text;
  showPane("code");
};
element("copy").onclick = async () => {
  element("link").select();
  await navigator.clipboard.writeText(element("link").value);
  element("copy").textContent = "Copied";
};
element("copy").hidden = !navigator.clipboard; // as on a site without HTTPS
element("programs").onchange = ({ target }) => (location.hash = target.value);
element("programs").onfocus = listPrograms;
for (const tab of element("panes").children) tab.onclick = () => showPane(tab.value);
drafts.watch((fragment) => {
  const text = drafts.all().get(fragment) ?? opened.text;
  if (fragment === opened.fragment && text !== editor.text) editor.text = text;
});
addEventListener("hashchange", open);
open();
