// Keeps Python's files, which are in memory, in step with the store and so with other tabs.

import { formerFiles, isHidden, isSettings, nameOf, newId, Store } from "./store.js";

const RETRY = 2000; // milliseconds
const CARRIED_OVER = "carried over";

// Sends "change" when the stored files or the `problem` have changed.
export class Mirror extends EventTarget {
  // The error that keeps files from being stored or read, if there is one.
  problem;
  #FS; #roots; #store; #channel; #formerName; #epoch; #retry;
  #writer = newId();
  #stamps; // of every path, as it was last looked at
  #stored = new Map(); // by path, the `version` that the store has, and the `base` of settings
  #unsent = new Map(); // by path, a change that the store has yet to confirm
  #isDue = false;
  #isCarryingOver = false;
  #reading = Promise.resolve();
  #nextReading;
  #readings = 0;

  // Make it once the game's own files are in place, which are then not stored.
  constructor(FS, roots, id, formerName, mergeSettings) {
    super();
    [this.#FS, this.#roots, this.#formerName] = [FS, roots, formerName];
    this.#store = new Store(id, mergeSettings, () => this.read());
    this.#stamps = this.#survey();
    this.#channel = new BroadcastChannel(`stunecs-game/${id}`);
    this.#channel.onmessage = () => this.read();
    const mirror = this;
    for (const name of ["write", "truncate", "rename", "unlink", "mkdir", "rmdir", "mknod"]) {
      const usual = FS[name];
      FS[name] = function (...given) {
        if (!/^\/(dev|lib|tmp)\//.test(given[0]?.path ?? given[0]) || name === "rename") mirror.#lookSoon();
        return usual.apply(this, given);
      };
    }
  }

  // The player's files, as opposed to those that came with the game.
  get paths() {
    const paths = new Set([...this.#stored.keys(), ...this.#unsent.keys()]);
    return [...paths].filter((path) => this.#stamps.get(path)?.kind === "file" && !isHidden(path)).sort();
  }

  // Whether the store has all that this tab has written.
  get isStored() {
    return !(this.#isDue || this.#unsent.size || this.#isCarryingOver || this.#readings);
  }

  get hasUnstoredFiles() {
    return [...this.#unsent.values()].some((change) => change.hasFailed);
  }

  #survey() {
    const found = new Map();
    const visit = (folder) => {
      for (const name of this.#FS.readdir(folder)) {
        if (name === "." || name === ".." || /^\.stunecs-(lock|.*\.part)$/.test(name)) continue;
        const path = `${folder}/${name}`;
        const stamp = this.#stampOf(path);
        if (stamp) found.set(path, stamp);
        if (stamp?.kind === "folder") visit(path);
      }
    };
    this.#roots.forEach(visit);
    return found;
  }

  #stampOf(path) {
    const { mode, ino, size, mtime } = this.#FS.lstat(path);
    if (this.#FS.isDir(mode)) return { kind: "folder", ino, text: "" };
    return this.#FS.isFile(mode) && { kind: "file", ino, time: +mtime, text: `${ino} ${size} ${+mtime}` };
  }

  // A microtask runs once the frame is over, when no file is half written.
  #lookSoon() {
    if (!this.#isDue) queueMicrotask(() => this.look());
    this.#isDue = true;
  }

  // Sends what has changed in memory.
  look() {
    if (!this.#isDue) return;
    const [before, now] = [this.#stamps, this.#survey()];
    [this.#stamps, this.#isDue] = [now, false];
    const paths = [...new Set([...now.keys(), ...before.keys()])];
    const changed = paths.filter((path) => now.get(path)?.text !== before.get(path)?.text);
    for (const path of changed) this.#unsent.set(path, { ino: (now.get(path) ?? before.get(path)).ino });
    this.#send(changed);
  }

  // Each file goes by itself, so that one which is too large holds back no other. The two halves
  // of a renaming go together, so that a failure leaves the file under its old name.
  #send(paths) {
    const groups = new Map();
    for (const path of paths) {
      const { ino } = this.#unsent.get(path);
      groups.set(ino, [...(groups.get(ino) ?? []), path]);
    }
    for (const group of groups.values()) this.#sendGroup(group);
    if (paths.length) this.dispatchEvent(new Event("change"));
  }

  async #sendGroup(paths) {
    const tickets = paths.map((path) => Object.assign(this.#unsent.get(path), { isUnderWay: true }));
    const changes = paths.map((path) => this.#changeOf(path));
    try {
      await this.#store.append(changes).catch((error) => {
        if (changes.some(({ kind }) => kind !== "gone")) throw error;
        return this.#store.erase(changes);
      });
      changes.forEach(({ path, kind, version, data }, n) => {
        if (kind === "gone") this.#stored.delete(path);
        else this.#remember(path, version, data);
        if (this.#unsent.get(path) === tickets[n]) this.#unsent.delete(path);
      });
      this.#channel.postMessage("changed");
      this.read();
    } catch (error) {
      for (const ticket of tickets) Object.assign(ticket, { isUnderWay: false, hasFailed: true });
      this.#fail(error);
    }
  }

  #changeOf(path) {
    const { kind = "gone", time } = this.#stamps.get(path) ?? {};
    const { version: parent, base } = this.#stored.get(path) ?? {};
    const data = kind === "file" ? this.#FS.readFile(path) : undefined;
    return { path, kind, time, data, parent, base, version: newId(), writer: this.#writer };
  }

  #remember(path, version, data) {
    this.#stored.set(path, { version, base: isSettings(path) ? data : undefined });
  }

  #fail(error) {
    if (!this.problem) console.warn("Settings and saves are not being stored:", error);
    this.problem = error;
    this.#retry ??= setTimeout(async () => {
      this.#retry = undefined;
      this.#send([...this.#unsent].filter(([, change]) => !change.isUnderWay).map(([path]) => path));
      await this.read();
    }, RETRY);
    this.dispatchEvent(new Event("change"));
  }

  // Takes in what other tabs have stored. It resolves once that is done, or has failed.
  read() {
    if (this.#nextReading) return this.#nextReading;
    this.#readings += 1;
    this.#reading = this.#nextReading = this.#reading.then(async () => {
      this.#nextReading = undefined;
      await this.#readNow().catch((error) => this.#fail(error));
      this.#readings -= 1;
    });
    return this.#reading;
  }

  async #readNow() {
    const known = new Map(this.#stored);
    const isNew = (path, { version }) => known.get(path)?.version !== version;
    const { notes, files } = await this.#store.read(isNew);
    const mayHaveFormer = this.#formerName && !notes.has(CARRIED_OVER);
    const former = mayHaveFormer && (await formerFiles(this.#formerName).catch(console.warn));
    this.look();
    // What this tab has changed meanwhile is newer than what was read.
    const isSettled = (path) => !this.#unsent.has(path) && known.get(path) === this.#stored.get(path);
    const isWiped = this.#epoch && this.#epoch !== notes.get("epoch");
    this.#epoch = notes.get("epoch");

    const missing = [...known.keys()].filter((path) => !files.has(path) && isSettled(path));
    for (const path of isWiped ? missing : []) this.#unsent.set(path, { ino: this.#stamps.get(path).ino });
    for (const path of isWiped ? [] : missing.sort().reverse()) this.#remove(path);
    for (const [path, { version, data, time }] of files) {
      if (!isSettled(path) || known.get(path)?.version === version) continue;
      if (this.#put(path, data, time)) this.#remember(path, version, data);
    }
    [this.#stamps, this.#isDue] = [this.#survey(), false];
    if (isWiped) this.#send(missing);
    if (former) this.#carryOver(former);
    if (this.#isCarryingOver && !this.#unsent.size) {
      await this.#store.note(CARRIED_OVER);
      this.#isCarryingOver = false;
    }
    if (!this.hasUnstoredFiles) this.problem = undefined;
    this.dispatchEvent(new Event("change"));
  }

  // Release 0.2.0's files are stored again like any new ones. Its own store stays as it is, since
  // another game may have shared it.
  #carryOver(files) {
    for (const [path, data] of files) {
      if (!this.#stored.has(path) && !this.#unsent.has(path)) this.#put(path, data, Date.now());
    }
    [this.#formerName, this.#isCarryingOver] = [undefined, true];
    this.look();
  }

  // No `data` makes a folder. Returns whether it worked.
  #put(path, data, time) {
    const FS = this.#FS;
    try {
      FS.mkdirTree(data ? path.slice(0, -nameOf(path).length) : path);
      if (!data) return true;
      if (this.#stamps.get(path)?.kind === "file") FS.unlink(path); // so that Python sees a new file
      FS.writeFile(path, data);
      FS.utime(path, time, time);
      return true;
    } catch (error) {
      console.warn(`${path} cannot be put back:`, error);
      return false;
    }
  }

  #remove(path) {
    const isFolder = this.#stamps.get(path)?.kind === "folder";
    if (isFolder && this.#FS.readdir(path).length > 2) return; // it has more than "." and ".."
    if (this.#stamps.has(path)) this.#FS[isFolder ? "rmdir" : "unlink"](path);
    this.#stored.delete(path);
  }
}
