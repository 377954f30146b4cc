// Downloads and starts Pyodide, NumPy and the game's archive.

import { database, done } from "./database.js";
import { Downloads, reading } from "./downloads.js";
import { showProgress } from "./screens.js";

const PACKAGES = "/lib/python3.14/site-packages";
const BYTECODE = "/tmp/bytecode"; // see sitecustomize.py
const [LOCK, LIBRARY] = ["pyodide-lock.json", "python_stdlib.zip"];
const ZIP_TAIL = 65557; // bytes, within which the last record of a zip file begins

// Without storage, each visit only takes as long as the first.
const begin = database("stunecs-bytecode", (connection) => connection.createObjectStore("files"));
const cache = async (mode) => (await begin(mode)).objectStore("files");
// A sandboxed frame has no storage, so the manual's playground lends it a promise of the bytecode.
const cached = globalThis.lentBytecode ?? cache().then((store) => done(store.get(BYTECODE))).catch(() => undefined);

export async function keepBytecode(pyodide) {
  if (pyodide.pyimport("sitecustomize").save()) {
    const data = pyodide.FS.readFile(BYTECODE);
    await cache("readwrite").then((store) => done(store.put(data, BYTECODE))).catch(console.warn);
  }
  pyodide.FS.unlink(BYTECODE);
  performance.mark("bytecode kept");
}

export async function loadRuntime({ runtime, archive, sha256, bytes }, environment) {
  const base = new URL(runtime.url, document.baseURI).href;
  const downloads = new Downloads(bytes);
  const hashes = runtime.sha256 ?? {}; // a copy's; those of Pyodide's own distribution are unknown
  const download = (name, hash = hashes[name]) => downloads.bytes(base + name, hash);

  const lock = download(LOCK).then((data) =>
    reading(base + LOCK, () => JSON.parse(new TextDecoder().decode(data))),
  );
  const numpyHash = hashes[runtime.numpy] ?? lock.then(({ packages }) => packages.numpy.sha256, () => {});
  const archives = Promise.all([download(runtime.numpy, numpyHash), downloads.bytes(archive, sha256.archive)]);
  const starting = Promise.all([
    downloads.module(`${base}pyodide.mjs`, "loadPyodide"),
    downloads.module(`${base}pyodide.asm.mjs`, "default"),
    download(runtime.wasm).then((data) => reading(base + runtime.wasm, () => compiled(runtime.wasm, data))),
    download(LIBRARY),
    lock,
    downloads.bytes(new URL("sitecustomize.py", import.meta.url).href, sha256.customs),
    cached,
  ]).then(([loadPyodide, createPyodideModule, code, library, lockFileContents, script, bytecode]) => {
    if (document.body.dataset.state === "failed") return null; // starting would hold up "Try again"
    const fsInit = async (FS) => {
      FS.mkdirTree(PACKAGES);
      FS.writeFile(`${PACKAGES}/sitecustomize.py`, script);
      FS.writeFile(BYTECODE, bytecode ?? "");
    };
    const options = { indexURL: base, env: environment, fsInit, createPyodideModule, lockFileContents };
    return handingOver(base, code, library, () => loadPyodide(options));
  });
  const [pyodide, [numpy, game]] = await Promise.all([starting, archives]);
  showProgress(0.9, "Starting");
  // Unlike loadPackage, this leaves each of NumPy's libraries uncompiled until it is imported.
  await reading(base + runtime.numpy, () => pyodide.unpackArchive(numpy, "zip", { extractDir: PACKAGES }));
  await reading(archive, () => pyodide.unpackArchive(game, "zip", { extractDir: "/" }));
  return pyodide;
}

// A copy of the runtime has its WebAssembly deflated, since not every server compresses it.
async function compiled(name, data) {
  const inflated = () => new Blob([data]).stream().pipeThrough(new DecompressionStream("deflate"));
  return WebAssembly.compile(name.endsWith(".wasm") ? data : await new Response(inflated()).arrayBuffer());
}

// Pyodide has no way to be given these two files, and only logs it if its WebAssembly fails to
// start, as when memory is short. So the two functions that it calls are replaced while it loads.
async function handingOver(base, code, library, load) {
  const [{ fetch }, { instantiateStreaming }] = [globalThis, WebAssembly];
  const ready = { [`${base}pyodide.asm.wasm`]: new Response(), [base + LIBRARY]: new Response(library) };
  await reading(base + LIBRARY, () => {
    const end = new TextDecoder("latin1").decode(library.subarray(-ZIP_TAIL));
    if (!end.includes("PK\x05\x06")) throw new Error("It does not end as a zip file does.");
  });
  try {
    return await new Promise((resolve, reject) => {
      globalThis.fetch = async (url, ...rest) => ready[url] ?? fetch(url, ...rest);
      WebAssembly.instantiateStreaming = (_, imports) =>
        WebAssembly.instantiate(code, imports).then((instance) => ({ instance, module: code }), reject);
      load().then(resolve, reject);
    });
  } finally {
    [globalThis.fetch, WebAssembly.instantiateStreaming] = [fetch, instantiateStreaming];
  }
}
