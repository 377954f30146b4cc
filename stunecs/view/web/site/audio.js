// Sound through Web Audio. A browser keeps it silent until the first key or click.

import { isPaused } from "./screens.js";

const SHORT = 10; // seconds: shorter files are decoded ahead, and kept
const WIDEST_PAN = 0.8; // the far side keeps a little, as on the desktop
const GLIDE = 0.01; // seconds, so that a change does not click

class Playing {
  ended = false;
  #context; #gain; #panner; #buffer; #node; #seconds; #since; #pitch; #loop;
  #paused = false;

  constructor(context, decoding, seconds, volume, pitch, pan, loop) {
    [this.#context, this.#seconds, this.#pitch, this.#loop] = [context, seconds, pitch, loop];
    // Made stereo first, or the panner would make a mono sound quieter.
    this.#gain = new GainNode(context, { gain: volume, channelCountMode: "explicit" });
    this.#panner = new StereoPannerNode(context, { pan: WIDEST_PAN * pan });
    this.#gain.connect(this.#panner);
    decoding.then((buffer) => {
      [this.#buffer, this.ended] = [buffer, !buffer];
      if (!this.#paused) this.play();
    });
  }

  set volume(value) { this.#glide(this.#gain.gain, value); }
  set pan(value) { this.#glide(this.#panner.pan, WIDEST_PAN * value); }
  set pitch(value) {
    this.#pitch = value;
    if (this.#node) this.#glide(this.#node.playbackRate, value);
  }
  set loop(value) {
    this.#loop = value;
    if (this.#node) this.#node.loop = value;
  }

  #glide(parameter, value) { parameter.setTargetAtTime(value, this.#context.currentTime, GLIDE); }

  play() {
    this.#paused = false;
    if (!this.#buffer || this.#node || this.ended) return;
    const [buffer, loop] = [this.#buffer, this.#loop];
    this.#node = new AudioBufferSourceNode(this.#context, { buffer, loop, playbackRate: this.#pitch });
    this.#node.onended = () => (this.ended = true);
    this.#node.connect(this.#gain);
    this.#panner.connect(this.#context.destination);
    this.#node.start(0, loop ? this.#seconds % buffer.duration : this.#seconds);
    this.#since = this.#context.currentTime;
  }

  pause() {
    this.#paused = true;
    if (!this.#node) return;
    this.#seconds += (this.#context.currentTime - this.#since) * this.#pitch;
    this.#node.onended = null;
    this.#node.stop();
    this.#node = null;
    this.#panner.disconnect();
  }
}

// `spares` has, by file, the address of a copy for a browser that cannot decode the file itself.
export function openSpeaker(index, readFile, spares) {
  const sounds = Object.values(index);
  let context;
  const opened = () => (context ??= new AudioContext());
  const follow = () => (isPaused() ? context?.suspend() : context?.resume());
  for (const name of ["keydown", "pointerdown", "pointerup", "pausechange"]) {
    document.addEventListener(name, follow, true);
  }
  const decodeSpare = async (file, error) => {
    if (!spares[file]) throw error;
    return opened().decodeAudioData(await (await fetch(spares[file])).arrayBuffer());
  };
  const decode = (file) =>
    opened().decodeAudioData(readFile(file).buffer)
      .catch((error) => decodeSpare(file, error))
      .catch((error) => console.warn(`This browser cannot play ${file}: ${error?.message}`));
  const short = new Set(sounds.filter((s) => s.frames < SHORT * s.rate).map((s) => s.file));
  const kept = new Map();
  let latest = [];
  const decoded = (file) => {
    if (short.has(file)) return kept.get(file) ?? kept.set(file, decode(file)).get(file);
    if (latest[0] !== file) latest = [file, decode(file)];
    return latest[1];
  };
  return {
    decodeAhead: () => short.forEach(decoded),
    play: (file, ...manner) => new Playing(opened(), decoded(file), ...manner),
  };
}
