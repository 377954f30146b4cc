// Starts the game and calls it for each frame. Its other half is web/boot.py.

import { openSpeaker } from "./audio.js";
import * as dialog from "./dialog.js";
import { openGl } from "./gl.js";
import { listen } from "./input.js";
import { loadImages, loadLetters } from "./media.js";
import { Mirror } from "./mirror.js";
import { keepBytecode, loadRuntime } from "./runtime.js";
import * as screens from "./screens.js";
import { askToTurn, showControls, touchState } from "./touch.js";
import { showSelection } from "./typing.js";

// The working folder is home too, so that a save which the player adds is found either way.
const [GAME, DATA] = ["/game", "/data"];
const CATCHING_UP = 1000; // milliseconds: the longest that a tab waits for other tabs' files
const canvas = screens.element("canvas");
const settingsText = screens.element("settings").textContent;
const settings = JSON.parse(settingsText);

async function start(context) {
  const pyodide = await loadRuntime(settings, { HOME: GAME, STUNECS_DATA: DATA });
  const { FS } = pyodide;
  const heap = () => pyodide._module.HEAPU8;
  const readFile = (path) => FS.readFile(path);
  const index = JSON.parse(FS.readFile("/media/index.json", { encoding: "utf8" }));
  const media = Promise.all([
    loadImages(index.image, readFile, context, heap),
    loadLetters(index.font, readFile, heap),
  ]);
  const speaker = openSpeaker(index.sound, readFile, settings.spares);
  pyodide.runPython("import numpy");
  const [images, letters] = await media;
  FS.mkdirTree(DATA);
  FS.chdir(GAME);
  pyodide.registerJsModule("stunecs_page", {
    ...screens, gl: openGl(context, heap), images, letters, speaker,
    showSelection, showControls, askToTurn, setResolution,
  });
  pyodide.runPython(`import sys; sys.path.remove(""); import stunecs.view.web.boot; sys.path.insert(0, "${GAME}")`);
  const program = pyodide.pyimport("stunecs.view.web.boot").Program();
  const merge = (...files) => new TextEncoder().encode(program.merged_settings(...files));
  const mirror = new Mirror(FS, [GAME, DATA], settings.id, settings.name, merge);
  dialog.offerFiles(FS, [GAME, DATA], mirror, (...given) => program.flaw_in(...given));
  await mirror.read();
  await dialog.closed();
  await regained(context); // the game's script may read images, which goes through WebGL
  program.start(settingsText);
  globalThis.stunecs = { pyodide, program, mirror }; // for the browser's console
  play(program, context, speaker, mirror);
  setTimeout(keepBytecode, 100, pyodide);
}

async function regained(context) {
  while (context.isContextLost()) {
    await new Promise((resolve) => {
      canvas.addEventListener("webglcontextrestored", resolve, { once: true });
    });
  }
}

let resolution = null; // the camera's
const setResolution = (width, height) => (resolution = width ? [width, height] : null);

// Pixel art is enlarged by a whole factor. A phone has no room for the wide bars that this may leave,
// so there it is drawn at the next factor up, and the browser shrinks the canvas.
function pixelRatio([width, height]) {
  if (!resolution || !touchState()[0] || !(width && height)) return devicePixelRatio;
  const fit = Math.min(width / resolution[0], height / resolution[1]);
  return Math.ceil(fit * devicePixelRatio) / fit;
}

function play(program, context, speaker, mirror) {
  const [takeEvents, step] = [listen(canvas, program.is_field_at), program.frame];
  // A tab that was frozen in the background has missed the others' messages.
  let waits = 0;
  document.addEventListener("visibilitychange", async () => {
    if (document.hidden) return;
    waits += 1;
    await Promise.race([mirror.read(), new Promise((resolve) => setTimeout(resolve, CATCHING_UP))]);
    waits -= 1;
  });

  function frame(milliseconds) {
    if (screens.isPaused() || waits || context.isContextLost()) return true;
    const points = [canvas.clientWidth, canvas.clientHeight];
    const ratio = pixelRatio(points);
    const [width, height] = points.map((side) => Math.max(Math.round(side * ratio), 1));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pixels = [context.drawingBufferWidth, context.drawingBufferHeight];
    if (!step(JSON.stringify([milliseconds / 1000, points, pixels, takeEvents(), touchState()]))) return false;
    if (!document.body.dataset.state) {
      document.body.dataset.state = "playing";
      performance.mark("first frame");
      screens.showGame();
      setTimeout(speaker.decodeAhead);
    }
    return true;
  }

  function loop(milliseconds) {
    try {
      if (frame(milliseconds)) requestAnimationFrame(loop);
      else screens.showEnd();
    } catch (error) {
      screens.fail("The game has stopped with an error", error.message);
    }
  }
  loop(performance.now());
}

const context = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
if (!context) {
  screens.fail("This game needs WebGL 2, which this browser lacks or has turned off");
} else if (!globalThis.WebAssembly) {
  screens.fail("This game needs WebAssembly, which this browser lacks or has turned off");
} else {
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault()); // asks for it back
  start(context).catch((error) => {
    console.error(error);
    screens.fail("The game could not be loaded", error.message);
  });
}

export const isWhole = true; // index.html checks this, so it stays last
