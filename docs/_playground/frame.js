// The editor's side of the sandbox: makes the frame, fetches for it, and passes on its messages.
// Once a program has run there, nothing that the frame says is trusted.

import { database, done } from "page/database.js";

// Milliseconds. A frame that has not stopped by then is beyond the watchdog in workbench.py.
const STOPPING = 15000;
// Milliseconds without a frame, in which a browser ends the process that the last one has hung.
const ENDING = 4000;
// Without allow-same-origin, the frame can reach neither this page nor what the site has stored.
const RIGHTS = "allow-scripts allow-downloads allow-forms";

// Python's compiled modules, kept for the next visit. Only sandboxes write and read this copy.
const begin = database("stunecs-playground", (connection) => connection.createObjectStore("files"));
const files = async (mode) => (await begin(mode)).objectStore("files");
const keptBytecode = () => files().then((store) => done(store.get("bytecode"))).catch(() => undefined);
const keepBytecode = (data) => files("readwrite").then((store) => store.put(data, "bytecode")).catch(console.warn);

// The body goes in pieces, so that the frame's loading bar moves.
async function download({ url, cache }, port) {
  try {
    const response = await fetch(url, { cache });
    port.postMessage({ status: response.status });
    const write = (chunk) => port.postMessage({ chunk });
    await response.body.pipeTo(new WritableStream({ write }));
    port.postMessage({});
  } catch (error) {
    port.postMessage({ error: error.message });
  }
}

export class Frame {
  #holder; #page; #listener; #element; #isLoading; #hasFailed; #ready; #onReady; #onIdle;

  // `page` is the frame's HTML. `listener` has `print`, `clear`, `mark` and `state`.
  constructor(holder, page, listener) {
    [this.#holder, this.#page, this.#listener] = [holder, page, listener];
    addEventListener("message", ({ source, data, ports }) => {
      if (source && source === this.#element.contentWindow) this.#hear(data ?? {}, ports[0]);
    });
    this.replace();
  }

  get isLoading() {
    return this.#isLoading;
  }

  // Starts a new Python, which knows nothing of the programs so far.
  replace(delay = 0) {
    const element = document.createElement("iframe");
    element.setAttribute("sandbox", RIGHTS);
    Object.assign(element, { title: "The game", allow: "autoplay *; fullscreen *; gamepad *" });
    element.srcdoc = this.#page;
    // A second "load" means that a program has tried to take the frame elsewhere.
    element.onload = () => (element.onload = () => this.#listener.state("lost"));
    this.#element = element;
    this.#holder.replaceChildren();
    setTimeout(() => element === this.#element && this.#holder.append(element), delay);
    if (!this.#isLoading) this.#ready = new Promise((resolve) => (this.#onReady = resolve));
    [this.#isLoading, this.#hasFailed] = [true, false];
    this.#onIdle?.();
  }

  // Resolves when the frame is ready for a program.
  async stop() {
    if (this.#hasFailed) this.replace();
    if (!this.#isLoading) {
      const timer = setTimeout(() => this.replace(ENDING), STOPPING);
      const earlier = this.#onIdle;
      await new Promise((resolve) => {
        this.#onIdle = () => (earlier?.(), resolve());
        this.#send({ type: "stop" });
      });
      clearTimeout(timer);
      this.#onIdle = undefined;
    }
    await this.#ready;
  }

  start(type, source) {
    this.#send({ type, source });
  }

  focus() {
    this.#element.contentWindow.focus();
  }

  #send(message) {
    this.#element.contentWindow.postMessage(message, "*");
  }

  async #hear(message, port) {
    const { type } = message;
    if (type === "fetch" && this.#isLoading) {
      download(message, port);
    } else if (type === "bytecode" && this.#isLoading) {
      port.postMessage(await keptBytecode());
    } else if (type === "ready" && this.#isLoading) {
      if (message.bytecode) keepBytecode(message.bytecode);
      this.#isLoading = false;
      this.#onReady();
    } else if (type === "idle") {
      this.#onIdle?.();
    } else if (type === "print") {
      this.#listener.print(String(message.text), message.kind === "error");
    } else if (type === "clear") {
      this.#listener.clear();
    } else if (type === "mark") {
      this.#listener.mark(Number(message.line), String(message.message));
    } else if (type === "state") {
      this.#hasFailed = this.#isLoading;
      this.#listener.state(String(message.state));
    }
  }
}
