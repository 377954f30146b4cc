// Puts a file that the player adds where the game will read it.
//
// A download has a name and no folder. If the game has a file of that name, the added one replaces
// it. Otherwise it waits at a likely place, and moves when the game looks for it at another.

import { isSettings, nameOf } from "./store.js";

const SEPARATOR = "~"; // stands for "/" in the name of a download
const O_DIRECTORY = 65536;

// Its own name, with its folders if another file has that too.
export function shownName(path, paths) {
  const isUnique = paths.every((other) => other === path || nameOf(other) !== nameOf(path));
  return isUnique ? nameOf(path) : path.split("/").slice(2).join("/");
}

export const downloadName = (path, paths) => shownName(path, paths).replaceAll("/", SEPARATOR);

export class Arrivals {
  #FS; #mirror; #game; #data; #list;
  // By the path where a file waits, the endings of the paths that it may be meant for.
  #waiting = new Map();

  constructor(FS, mirror, [game, data]) {
    [this.#FS, this.#mirror, this.#game, this.#data] = [FS, mirror, game, data];
    this.#list = `${data}/.stunecs-added`; // a file, so that it outlasts a reload
    mirror.addEventListener("change", () => this.#readList());
    const [arrivals, { stat, open }] = [this, FS];
    FS.stat = function (path, isLstat) {
      if (arrivals.#waiting.size && !isLstat) arrivals.#sought(path, false);
      return stat.call(this, path, isLstat);
    };
    FS.open = function (path, flags, mode) {
      // Python always gives a mode, and the page's own `readFile` and `writeFile` never do.
      if (arrivals.#waiting.size && mode !== undefined) arrivals.#opened(path, flags);
      return open.call(this, path, flags, mode);
    };
  }

  // The files that one with this name could replace, the likeliest first.
  twinsOf(name, isSettingsFile) {
    const endings = endingsOf(name, isSettingsFile);
    const paths = this.#mirror.paths.filter((path) => isSettings(path) === isSettingsFile);
    const twins = endings.map((ending) => paths.filter((path) => path.endsWith(ending)));
    const home = this.#homeOf(endings.at(-1), isSettingsFile);
    return twins.find((found) => found.length) ?? (this.#exists(home) ? [home] : []);
  }

  // For a file that replaces none. It goes by exactly its name if `isApart`.
  add(name, data, isSettingsFile, isApart) {
    const endings = isApart ? [`/${name}`] : endingsOf(name, isSettingsFile);
    const path = this.#homeOf(endings.at(-1), isSettingsFile);
    this.#FS.mkdirTree(folderOf(path));
    this.#FS.writeFile(path, data);
    this.#waiting.set(path, endings);
    this.#writeList();
  }

  #homeOf(ending, isSettingsFile) {
    return (isSettingsFile ? this.#data : this.#game) + ending;
  }

  #exists(path) {
    return this.#FS.analyzePath(path).exists;
  }

  #opened(given, flags) {
    const path = this.#sought(given, Boolean(flags & O_DIRECTORY));
    if (this.#waiting.delete(path)) this.#writeList(); // the game has found it
  }

  // Moves what waits to the path that the game is about to look at. Returns that path in full.
  #sought(given, isListing) {
    const path = absolute(String(given), this.#FS.cwd());
    if (![this.#game, this.#data].some((root) => path.startsWith(`${root}/`))) return path;
    const isSaveFolder = isListing ? /save|slot/i.test(nameOf(path)) : /^saves$/i.test(nameOf(path));
    for (const [from, endings] of [...this.#waiting]) {
      const isNamed = endings.some((ending) => path.endsWith(ending));
      const to = isNamed ? path : isSaveFolder && !from.startsWith(`${path}/`) && `${path}/${nameOf(from)}`;
      if (to && isSettings(to) === isSettings(from) && (isNamed || !isSettings(from))) this.#move(from, to);
    }
    return path;
  }

  #move(from, to) {
    if (this.#exists(to) || !this.#exists(from)) return;
    this.#FS.mkdirTree(folderOf(to));
    this.#FS.rename(from, to);
    this.#waiting.set(to, this.#waiting.get(from)).delete(from);
    this.#writeList();
  }

  #readList() {
    const text = this.#exists(this.#list) ? this.#FS.readFile(this.#list, { encoding: "utf8" }) : "[]";
    this.#waiting = new Map(JSON.parse(text).filter(([path]) => this.#exists(path)));
  }

  #writeList() {
    if (this.#exists(this.#list)) this.#FS.unlink(this.#list);
    if (this.#waiting.size) this.#FS.writeFile(this.#list, JSON.stringify([...this.#waiting]));
  }
}

const folderOf = (path) => path.slice(0, path.lastIndexOf("/"));

// As it is named, and then without what a browser or a file manager adds to tell copies apart.
function endingsOf(name, isSettingsFile) {
  const parts = name.split(SEPARATOR);
  const inFolders = parts.every((part) => /^[^.]/.test(part)) ? parts.join("/") : name;
  const plain = (text) => text.replace(/( ?\(\d+\)| - Copy| copy)+(?=(\.[^./]*)?$)/, "");
  if (isSettingsFile) return [`/${inFolders.replace(/[^/]*$/, "")}settings.json`];
  return [...new Set([name, inFolders, plain(name), plain(inFolders)])].map((text) => `/${text}`);
}

function absolute(path, workingFolder) {
  const parts = [];
  for (const part of (path.startsWith("/") ? path : `${workingFolder}/${path}`).split("/")) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return `/${parts.join("/")}`;
}
