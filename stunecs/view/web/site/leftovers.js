// Changes that were still on their way to IndexedDB when their page was left.
//
// A browser drops a transaction that waits behind another when its page goes. localStorage is
// written at once, so the changes wait there until some tab hands them to the store again.

const MOST_BYTES = 3_000_000; // as text, more would not fit

const encode = (key, value) =>
  value instanceof Uint8Array ? btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join("")) : value;
const decode = (key, value) =>
  key === "data" || key === "base" ? Uint8Array.from(atob(value), (letter) => letter.charCodeAt(0)) : value;

// localStorage may be full or forbidden, and then IndexedDB is on its own.
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export class Leftovers {
  #prefix;
  #underWay = new Map(); // lists of changes, by their key in localStorage

  // `onArrival` is called when another tab has left some.
  constructor(name, onArrival) {
    this.#prefix = `${name}/`;
    // A phone may end a hidden page without any further event.
    document.addEventListener("visibilitychange", () => document.hidden && this.#leave());
    addEventListener("pagehide", () => this.#leave());
    addEventListener("storage", ({ key, newValue }) => newValue && key.startsWith(this.#prefix) && onArrival());
  }

  // Looks after the changes until the promise of `storing` them has settled.
  async guard(changes, storing) {
    const key = `${this.#prefix}${changes[0].sent}/${changes[0].writer}`;
    this.#underWay.set(key, changes);
    try {
      await storing;
    } finally {
      this.#underWay.delete(key);
      attempt(() => localStorage.removeItem(key));
    }
  }

  #leave() {
    for (const [key, changes] of this.#underWay) {
      if (changes.some(({ data }) => data?.length > MOST_BYTES)) continue;
      attempt(() => localStorage.setItem(key, JSON.stringify(changes, encode)));
    }
  }

  // Calls `store(changes)` for what other pages have left, the oldest first. What fails stays.
  async handTo(store) {
    const isLeft = (key) => key.startsWith(this.#prefix) && !this.#underWay.has(key);
    for (const key of attempt(() => Object.keys(localStorage).filter(isLeft).sort()) ?? []) {
      const changes = attempt(() => JSON.parse(localStorage.getItem(key), decode));
      if (changes) await store(changes).then(() => localStorage.removeItem(key), console.warn);
    }
  }
}
