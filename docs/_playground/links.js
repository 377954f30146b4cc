// A program in a link's fragment: UTF-8, then zlib, then Base64 for URLs.

export const LONGEST_LINK = 32000; // characters of the fragment
export const LONGEST_PROGRAM = 500000; // bytes
export const SHARED = "code=";

const count = (number) => number.toLocaleString("en");

export async function fragmentOf(text) {
  const program = new Blob([text]);
  const packed = program.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const letters = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const fragment = SHARED + letters.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (fragment.length > LONGEST_LINK || program.size > LONGEST_PROGRAM) {
    throw new RangeError(
      `This program is too long for a link, which holds ${count(LONGEST_LINK)} characters, or ` +
      `${count(LONGEST_PROGRAM)} bytes before compression. Download it and send the file.`,
    );
  }
  return fragment;
}

export async function programIn(fragment) {
  const tooLong = new RangeError("This link holds more than the playground allows.");
  if (fragment.length > LONGEST_LINK) throw tooLong;
  let size = 0;
  try {
    const letters = fragment.slice(SHARED.length).replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(letters), (letter) => letter.charCodeAt(0));
    const transform = (chunk, stream) => {
      if ((size += chunk.length) > LONGEST_PROGRAM) throw tooLong;
      stream.enqueue(chunk);
    };
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return await new Response(unpacked.pipeThrough(new TransformStream({ transform }))).text();
  } catch {
    throw size > LONGEST_PROGRAM ? tooLong : new Error("This link is damaged or was cut short. Ask for it again.");
  }
}
