// Runs in the sandboxed frame, around the page that `stunecs export web` writes. The frame has no
// origin, so no storage and no right to the site's files: the editor fetches those for it.

import { holdGame } from "page/screens.js";

const KEPT_OUTPUT = 20000; // characters of what is printed between two messages
const OUTPUT_EVERY = 100; // milliseconds
const SIGINT = 2;

const send = (type, details) => parent.postMessage({ type, ...details }, "*");
let workbench;
let alarm = Infinity;
let [printed, lastSent] = ["", 0];

// Returns the port on which the editor answers.
function ask(type, details) {
  const { port1, port2 } = new MessageChannel();
  parent.postMessage({ type, ...details }, "*", [port2]);
  return port1;
}

globalThis.fetch = (url, { cache } = {}) =>
  new Promise((resolve, reject) => {
    let stream;
    const body = new ReadableStream({ start: (controller) => (stream = controller) });
    const port = ask("fetch", { url: new URL(url, document.baseURI).href, cache });
    port.onmessage = ({ data: { status, chunk, error } }) => {
      if (status) resolve(new Response(body, { status }));
      else if (chunk) stream.enqueue(chunk);
      else if (error === undefined) stream.close();
      else [reject, stream.error.bind(stream)].forEach((fail) => fail(new TypeError(error)));
    };
  });

globalThis.lentBytecode = new Promise((resolve) => {
  ask("bytecode").onmessage = ({ data }) => resolve(data);
});

function flush() {
  if (printed) send("print", { text: printed.slice(-KEPT_OUTPUT) });
  [printed, lastSent] = ["", performance.now()];
}

// What workbench.py calls.
globalThis.sandbox = {
  connect(python) {
    workbench = python.copy(); // the argument itself lives only as long as this call
    // Python reads the signal's number here every few instructions. A getter needs no second
    // thread, and so none of the headers that a SharedArrayBuffer does.
    const signals = {
      get 0() {
        if (performance.now() < alarm) return 0;
        alarm = Infinity;
        return SIGINT;
      },
      set 0(_) {},
    };
    setTimeout(() => {
      const { pyodide } = stunecs;
      delete canvas.focus;
      pyodide.setInterruptBuffer(signals);
      const cache = pyodide.pyimport("sitecustomize");
      send("ready", { bytecode: cache.save() && pyodide.FS.readFile(cache.FILE) });
    });
  },
  setAlarm: (seconds) => void (alarm = performance.now() + 1000 * seconds),
  rest() {
    alarm = Infinity;
    flush();
  },
  print(text, kind) {
    if (kind) {
      flush();
      send("print", { text, kind });
    } else {
      printed += text;
      if (performance.now() - lastSent > OUTPUT_EVERY) flush();
    }
  },
  forgetOutput() {
    printed = "";
    send("clear");
  },
  mark(line, message) {
    flush();
    send("mark", { line, message });
  },
  setState(state) {
    flush();
    send("state", { state });
  },
};

const orders = {
  run: ({ source }) => workbench.run(source),
  test: ({ source }) => workbench.test(source),
  stop() {
    holdGame("paused", false);
    workbench.stop();
    send("idle");
  },
};

addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  try {
    orders[data.type](data);
  } catch (error) {
    sandbox.print(`Python has crashed: ${error.message}\n`, "error");
    sandbox.setState("lost");
  }
});

// The page focuses its canvas when it has loaded, which would interrupt typing in the editor.
const canvas = document.getElementById("canvas");
canvas.focus = () => {};
addEventListener("focus", () => document.activeElement === document.body && canvas.focus());

// The page has failed, while it loaded or later.
new MutationObserver(() => {
  if (document.body.dataset.state !== "failed") return;
  const words = ["status", "details"].map((id) => document.getElementById(id).textContent);
  sandbox.print(`${words.join("\n").trim()}\n`, "error");
  sandbox.setState(workbench ? "lost" : "unloaded");
}).observe(document.body, { attributeFilter: ["data-state"] });

globalThis.importMain = () => import("page/main.js");
