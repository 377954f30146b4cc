// One game's files in IndexedDB, which all its tabs share. docs/sharing.md describes the layout.
//
// A page that is closing has no time to read before it writes. So a tab only appends its changes
// to a log, and whichever tab reads next folds the log into the index, settling any conflict.

import { database, done } from "./database.js";
import { Leftovers } from "./leftovers.js";

const STORES = ["index", "contents", "log", "notes"];
const OTHER_COPY = " (other copy)";

export const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
export const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);
export const isSettings = (path) => path.startsWith("/data/") && nameOf(path) === "settings.json";
export const isHidden = (path) => nameOf(path).startsWith(".stunecs-");

const equal = (one, other) => one.length === other.length && one.every((byte, n) => byte === other[n]);

function storesOf(transaction) {
  return Object.fromEntries(STORES.map((name) => [name, transaction.objectStore(name)]));
}

async function entriesOf(store) {
  const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
  return new Map(keys.map((key, n) => [key, values[n]]));
}

export class Store {
  #begin;
  #mergeSettings;
  #leftovers;
  #lastSent = 0;

  // `mergeSettings(base, mine, theirs)` gives the bytes that hold both tabs' changes.
  // `onLeftovers` is called when another tab has left changes for the next `read`.
  constructor(id, mergeSettings, onLeftovers) {
    this.#leftovers = new Leftovers(`stunecs-game/${id}`, onLeftovers);
    this.#mergeSettings = mergeSettings;
    this.#begin = database(`stunecs-game/${id}`, (connection, transaction) => {
      for (const name of STORES) connection.createObjectStore(name, { autoIncrement: name === "log" });
      // A tab that finds another epoch knows that the store was wiped, and not emptied by a tab.
      transaction.objectStore("notes").put(newId(), "epoch");
    });
  }

  async #write(work) {
    const transaction = await this.#begin("readwrite");
    work(storesOf(transaction));
    transaction.commit();
    await done(transaction);
  }

  // A change has the `path`, its `kind` ("file", "folder" or "gone"), a new `version`, a file's
  // `data` and `time`, the tab as its `writer`, and the `parent` version that this tab last knew.
  // A change of settings also has that version's bytes as its `base`.
  append(changes) {
    const sent = (this.#lastSent = Math.max(Date.now(), this.#lastSent + 1));
    const dated = changes.map((change) => ({ ...change, sent }));
    return this.#leftovers.guard(dated, this.#log(dated, false));
  }

  #log(changes, isLeftover) {
    return this.#write(({ contents, log }) => {
      for (const { data, ...change } of changes) {
        if (data) contents.put(data, change.version);
        log.add({ ...change, isLeftover });
      }
    });
  }

  // Deletes without adding to the log, which a full store would refuse.
  erase(changes) {
    return this.#write(({ index, contents }) => {
      for (const { path, parent } of changes) {
        index.delete(path);
        if (parent) contents.delete(parent);
      }
    });
  }

  note(key) {
    return this.#write(({ notes }) => notes.put(true, key));
  }

  // Resolves to the notes and the entries by path. An entry has `data` if `isNew(path, entry)`.
  async read(isNew) {
    await this.#leftovers.handTo((changes) => this.#log(changes, true));
    const transaction = await this.#begin("readwrite");
    // If the store is too full to take the folded log, what was read is still right.
    const ended = done(transaction).catch(() => {});
    const stores = storesOf(transaction);
    const [notes, entries, log] = await Promise.all([stores.notes, stores.index, stores.log].map(entriesOf));
    const merged = new Map();
    const bytesOf = async ({ version }) => merged.get(version) ?? done(stores.contents.get(version));
    const before = new Map(entries);
    for (const change of log.values()) await this.#fold(change, entries, bytesOf, merged);
    const files = new Map();
    for (const [path, entry] of entries) {
      const isWanted = entry.kind === "file" && isNew(path, entry);
      const data = isWanted ? await bytesOf(entry) : undefined;
      // `erase` may have taken the bytes of a change that was still in the log.
      if (data || !isWanted) files.set(path, { ...entry, data });
    }
    if (log.size) writeFolded(stores, before, entries, log, merged);
    await ended;
    return { notes, files };
  }

  async #fold({ path, parent, base, isLeftover, ...entry }, entries, bytesOf, merged) {
    const present = entries.get(path);
    if (isLeftover && present?.sent >= entry.sent) return; // it arrived after all, or is out of date
    const isConflict = present?.kind === "file" && present.version !== parent && present.writer !== entry.writer;
    if (entry.kind !== "file" && isConflict) return; // a file outlasts the deletion of an older one
    if (entry.kind === "gone") return void entries.delete(path);
    if (isConflict && !isHidden(path)) {
      const [mine, theirs] = await Promise.all([entry, present].map(bytesOf));
      if (!mine) return; // it has been erased since
      if (theirs && isSettings(path)) {
        entry = { ...entry, version: `${entry.version}+`, writer: undefined };
        merged.set(entry.version, this.#mergeSettings(base ?? new Uint8Array(), mine, theirs));
      } else if (theirs && !equal(mine, theirs)) {
        entries.set(path.replace(/(\.[^./]*)?$/, `${OTHER_COPY}$1`), present);
      }
    }
    entries.set(path, entry);
  }
}

function writeFolded({ index, contents, log: logStore }, before, entries, log, merged) {
  const inUse = new Set([...entries.values()].map(({ version }) => version));
  for (const { version } of [...before.values(), ...log.values()]) {
    if (!inUse.has(version)) contents.delete(version);
  }
  for (const [version, data] of merged) if (inUse.has(version)) contents.put(data, version);
  for (const path of before.keys()) if (!entries.has(path)) index.delete(path);
  for (const [path, entry] of entries) if (entry !== before.get(path)) index.put(entry, path);
  logStore.clear();
}

// What a page of release 0.2.0 stored under that name: bytes for a file, and null for a folder.
export async function formerFiles(name) {
  let isAbsent = false;
  const opening = indexedDB.open(`stunecs/${name}`);
  opening.onupgradeneeded = () => {
    isAbsent = true;
    opening.transaction.abort(); // or looking would make it
  };
  const connection = await done(opening).catch((error) => (isAbsent ? null : Promise.reject(error)));
  try {
    return connection ? await entriesOf(connection.transaction("files").objectStore("files")) : new Map();
  } finally {
    connection?.close();
  }
}
