// Downloads and starts Pyodide, NumPy and the game's archive, and counts the bytes for the bar.

import { showProgress } from "./screens.js";

const PACKAGES = "/lib/python3.14/site-packages";
const DOWNLOADING = 0.8; // the share of the bar; the rest is for starting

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
  const loader = import(`${base}pyodide.mjs`);

  // Pyodide reports neither progress nor every failure, so it is handed these downloads.
  const starting = Promise.all([loader, wasm, library]).then(async ([module, code, zip]) => {
    const ready = {
      [`${base}pyodide.asm.wasm`]: new Response(code, { headers: { "Content-Type": "application/wasm" } }),
      [`${base}python_stdlib.zip`]: new Response(zip),
    };
    globalThis.fetch = async (url, ...rest) => ready[url] ?? usualFetch(url, ...rest);
    try {
      return await module.loadPyodide({ indexURL: base, env: environment });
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
