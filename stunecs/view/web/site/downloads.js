// Downloads files whole, checks them, and counts their bytes for the bar. An error names its file.

import { element, showProgress } from "./screens.js";

const DOWNLOADING = 0.8; // the share of the bar; the rest is for starting
const WEB_PAGE = /^\s*</; // many hosts answer with one for a file that they lack

// Gives what `work` gives, and blames the file for whatever goes wrong in it.
export async function reading(url, work) {
  try {
    return await work();
  } catch (error) {
    throw new Error(`${url} is cut short or damaged.\n\n${error.message.trim().split("\n").at(-1)}`);
  }
}

// The browser offers hashes only over HTTPS. Without them, damage shows when a file is unpacked.
async function hasHash(data, sha256) {
  if (!sha256 || !crypto.subtle) return true;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", data));
  return [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("") === sha256;
}

export class Downloads {
  #expected;
  #received = 0;
  #waiting = new Set();

  constructor(expected) {
    this.#expected = expected;
  }

  // A second try goes past the browser's cache, which may hold a bad or an older copy.
  async bytes(url, sha256) {
    this.#waiting.add(url);
    this.#report();
    try {
      return await this.#try(url, sha256).catch(() => this.#try(url, sha256, "reload"));
    } finally {
      this.#waiting.delete(url);
      this.#report();
    }
  }

  // Through a blob, since a server may give `.mjs` a type that the browser refuses to run.
  async module(url, exported) {
    const code = new Blob([await this.bytes(url)], { type: "text/javascript" });
    return reading(url, async () => {
      const found = (await import(URL.createObjectURL(code)))[exported];
      if (!found) throw new Error(`It does not export "${exported}".`);
      return found;
    });
  }

  async #try(url, sha256, cache = "default") {
    const response = await fetch(url, { cache }).catch(() => {
      throw new Error(`${url} cannot be reached.`);
    });
    if (!response.ok) throw new Error(`${url} gives the status ${response.status}.`);
    const transform = (chunk, stream) => {
      this.#received += chunk.length;
      this.#report();
      stream.enqueue(chunk);
    };
    const data = await reading(url, async () => {
      const counted = response.body.pipeThrough(new TransformStream({ transform }));
      return new Uint8Array(await new Response(counted).arrayBuffer());
    });
    if (WEB_PAGE.test(new TextDecoder().decode(data.subarray(0, 100)))) {
      throw new Error(`${url} is missing: the server has sent a web page in its place.`);
    }
    if (!(await hasHash(data, await sha256))) {
      throw new Error(`${url} is cut short, or is not the file that this game was exported with.`);
    }
    return data;
  }

  // The script in index.html watches these two, and speaks up when they stand still.
  #report() {
    const waiting = [...this.#waiting].join("\n");
    Object.assign(element("progress").dataset, { waiting, received: this.#received });
    showProgress(DOWNLOADING * Math.min(this.#received / this.#expected, 1), "Loading");
  }
}
