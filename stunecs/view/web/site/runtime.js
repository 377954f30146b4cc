// Downloads and starts Pyodide, NumPy and the game's archive, and counts the bytes for the bar.

import { database, done } from "./database.js";
import { showProgress } from "./screens.js";

const PACKAGES = "/lib/python3.14/site-packages";
const BYTECODE = "/tmp/bytecode"; // see sitecustomize.py
const DOWNLOADING = 0.8; // the share of the bar; the rest is for starting

// Without storage, each visit only takes as long as the first.
const begin = database("stunecs-bytecode", (connection) => connection.createObjectStore("files"));
const cache = async (mode) => (await begin(mode)).objectStore("files");
const cached = cache().then((store) => done(store.get(BYTECODE))).catch(() => undefined);

export async function keepBytecode(pyodide) {
  if (pyodide.pyimport("sitecustomize").save()) {
    const data = pyodide.FS.readFile(BYTECODE);
    await cache("readwrite").then((store) => done(store.put(data, BYTECODE))).catch(console.warn);
  }
  pyodide.FS.unlink(BYTECODE);
  performance.mark("bytecode kept");
}

export async function loadRuntime({ runtime, archive, bytes }, environment) {
  const base = new URL(runtime.url, location.href).href;
  const usualFetch = globalThis.fetch;
  let received = 0;

  async function download(url) {
    const response = await usualFetch(url).catch(() => {
      throw new Error(`${url} cannot be reached`);
    });
    if (!response.ok) throw new Error(`${url} gives the status ${response.status}`);
    const transform = (chunk, stream) => {
      received += chunk.length;
      showProgress(DOWNLOADING * Math.min(received / bytes, 1), "Loading");
      stream.enqueue(chunk);
    };
    return response.body.pipeThrough(new TransformStream({ transform }));
  }
  const bytesOf = async (url) => new Uint8Array(await new Response(await download(url)).arrayBuffer());

  // A copy of the runtime has its WebAssembly deflated, since not every server compresses it.
  const wasm = download(base + runtime.wasm).then((body) =>
    runtime.wasm.endsWith(".wasm") ? body : body.pipeThrough(new DecompressionStream("deflate")),
  );
  const library = download(`${base}python_stdlib.zip`);
  const archives = Promise.all([bytesOf(base + runtime.numpy), bytesOf(archive)]);
  const customs = Promise.all([bytesOf(new URL("sitecustomize.py", import.meta.url)), cached]);
  const loader = import(`${base}pyodide.mjs`);

  // Pyodide reports neither progress nor every failure, so it is handed these downloads.
  const starting = Promise.all([loader, wasm, library, customs]).then(async (loaded) => {
    const [module, code, zip, [script, bytecode]] = loaded;
    const fsInit = async (FS) => {
      FS.mkdirTree(PACKAGES);
      FS.writeFile(`${PACKAGES}/sitecustomize.py`, script);
      FS.writeFile(BYTECODE, bytecode ?? "");
    };
    const ready = {
      [`${base}pyodide.asm.wasm`]: new Response(code, { headers: { "Content-Type": "application/wasm" } }),
      [`${base}python_stdlib.zip`]: new Response(zip),
    };
    globalThis.fetch = async (url, ...rest) => ready[url] ?? usualFetch(url, ...rest);
    try {
      return await module.loadPyodide({ indexURL: base, env: environment, fsInit });
    } finally {
      globalThis.fetch = usualFetch;
    }
  });
  const [pyodide, [numpy, game]] = await Promise.all([starting, archives]);
  showProgress(0.9, "Starting");
  // Unlike loadPackage, this leaves each of NumPy's libraries uncompiled until it is imported.
  pyodide.unpackArchive(numpy, "zip", { extractDir: PACKAGES });
  pyodide.unpackArchive(game, "zip", { extractDir: "/" });
  return pyodide;
}
