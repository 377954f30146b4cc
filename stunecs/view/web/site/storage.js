// Keeps what the game writes in IndexedDB, and lets the player take saves out and put them in.

import { done, openStore } from "./database.js";
import { element } from "./screens.js";

const SAVE_MARKS = ["stunecs save", "stunecs play"];
const MOST_BYTES = 2 ** 28;

// Resolves to the store and its entries: bytes for a file, and null for a folder.
export async function openStorage(name) {
  try {
    const begin = await openStore(`stunecs/${name}`);
    const store = begin();
    const [paths, contents] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
    return { begin, entries: new Map(paths.map((path, n) => [path, contents[n]])) };
  } catch (error) {
    warn(error);
    return { entries: new Map() };
  }
}

function warn(error) {
  element("files-note").dataset.warning = `This browser is not keeping them: ${error?.message}`;
  console.warn("Settings and saves will not outlast this page:", error);
}

// Call it once the game's own files are in place, which are then not stored.
export function keepFiles(FS, roots, { begin, entries }) {
  for (const [path, data] of entries) {
    try {
      FS.mkdirTree(data ? path.slice(0, path.lastIndexOf("/")) : path);
      if (data) FS.writeFile(path, data);
    } catch (error) {
      console.warn(`${path} cannot be put back:`, error);
    }
  }

  function stamps(folder, found) {
    for (const name of FS.readdir(folder).filter((name) => name !== "." && name !== "..")) {
      const path = `${folder}/${name}`;
      const { mode, ino, size, mtime } = FS.lstat(path);
      if (FS.isDir(mode)) stamps(path, found.set(path, null));
      else if (FS.isFile(mode)) found.set(path, `${ino} ${size} ${+mtime}`);
    }
    return found;
  }
  const survey = () => roots.reduce((found, root) => stamps(root, found), new Map());
  let known = survey();
  let due = false;

  function store() {
    const [before, files] = [known, begin?.("readwrite")];
    [known, due] = [survey(), false];
    for (const [path, stamp] of known) {
      if (stamp === before.get(path)) continue;
      entries.set(path, stamp && FS.readFile(path));
      files?.put(entries.get(path), path);
    }
    for (const path of before.keys()) {
      if (!known.has(path) && entries.delete(path)) files?.delete(path);
    }
    files?.transaction.commit();
    if (files) done(files.transaction).catch(warn);
  }

  for (const name of ["write", "truncate", "rename", "unlink", "mkdir", "rmdir", "mknod"]) {
    const usual = FS[name];
    FS[name] = function (...given) {
      const path = String(given[0]?.path ?? given[0]);
      // A microtask runs once the frame is over, when no file is half written.
      if (!due && !/^\/(dev|lib|tmp)\//.test(path)) {
        due = true;
        queueMicrotask(store);
      }
      return usual.apply(this, given);
    };
  }
  offerFiles(FS, roots[0], entries);
}

function offerFiles(FS, workingFolder, entries) {
  const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);
  const stored = () => [...entries].filter(([, data]) => data);
  const list = (note) => {
    for (const link of element("file-list").querySelectorAll("a")) URL.revokeObjectURL(link.href);
    const items = stored().map(([path, data]) => {
      const [item, link] = ["li", "a"].map((tag) => document.createElement(tag));
      link.href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
      link.download = link.textContent = nameOf(path);
      item.append(link);
      return item;
    });
    element("file-list").replaceChildren(...items);
    const usual = items.length ? "They are kept in this browser. Click one to download it." : "There are none yet.";
    element("files-note").textContent = note ?? element("files-note").dataset.warning ?? usual;
  };
  const add = async (file) => {
    if (file.size > MOST_BYTES) return `${file.name} is too large: at most ${MOST_BYTES >> 20} MB.`;
    const data = new Uint8Array(await file.arrayBuffer());
    if (!SAVE_MARKS.includes(String.fromCharCode(...data.subarray(0, 12)))) {
      return `${file.name} is not a stunecs save.`;
    }
    const [twin] = stored().find(([path]) => nameOf(path) === file.name) ?? [];
    const path = twin ?? `${workingFolder}/${file.name}`;
    if (FS.analyzePath(path).exists && !confirm(`Replace ${file.name}?`)) return undefined;
    FS.writeFile(path, data);
    return `${file.name} has been added.`;
  };
  element("open-files").onclick = () => {
    list();
    element("files").showModal();
  };
  element("files").onclose = () => element("canvas").focus();
  element("add-save").onclick = () => element("chosen-save").click();
  element("chosen-save").onchange = async ({ target }) => {
    if (target.files.length) list(await add(target.files[0]));
    target.value = "";
  };
}
