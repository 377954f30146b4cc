// The browser's decoders for images and fonts, and its text.

const WIDEST_LINE = 16000; // pixels, which any browser's canvas can hold
const RIGHT_TO_LEFT_MARK = "\u200f";

// Decoding is asynchronous and a game's is not, so all images are decoded before it starts.
export async function loadImages(index, readFile, context, heap) {
  const files = Object.values(index).flatMap(({ frames }) => frames.map(([file]) => file));
  const exactly = { premultiplyAlpha: "none", colorSpaceConversion: "none" };
  const decode = async (file) => {
    try {
      return [file, await createImageBitmap(new Blob([readFile(file)]), exactly)];
    } catch (error) {
      throw new Error(`${file}: ${error.message}`);
    }
  };
  const bitmaps = new Map(await Promise.all(files.map(decode)));
  return {
    size: (file) => [bitmaps.get(file).width, bitmaps.get(file).height],
    // Through WebGL, since a 2D canvas would round the colours of translucent pixels.
    read(file, address) {
      const { FRAMEBUFFER, TEXTURE_2D, RGBA, UNSIGNED_BYTE } = context;
      const [bitmap, texture, buffer] = [
        bitmaps.get(file), context.createTexture(), context.createFramebuffer(),
      ];
      const { width, height } = bitmap;
      const most = context.getParameter(context.MAX_TEXTURE_SIZE);
      if (most && Math.max(width, height) > most) {
        throw new Error(`${file} is too large for this device: at most ${most} pixels a side`);
      }
      context.bindTexture(TEXTURE_2D, texture);
      context.texImage2D(TEXTURE_2D, 0, RGBA, RGBA, UNSIGNED_BYTE, bitmap);
      context.bindFramebuffer(FRAMEBUFFER, buffer);
      context.framebufferTexture2D(FRAMEBUFFER, context.COLOR_ATTACHMENT0, TEXTURE_2D, texture, 0);
      context.readPixels(0, 0, width, height, RGBA, UNSIGNED_BYTE, heap().subarray(address));
      context.deleteFramebuffer(buffer);
      context.deleteTexture(texture);
    },
  };
}

export async function loadLetters(index, readFile, heap) {
  for (const { family, file } of Object.values(index)) {
    try {
      document.fonts.add(await new FontFace(family, readFile(file)).load());
    } catch (error) {
      console.warn(`This browser refuses the font ${file}: ${error.message}`);
    }
  }
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  let drawn, current;
  const measure = (font, text) => {
    if (font !== current) pen.font = current = font;
    pen.direction = text.startsWith(RIGHT_TO_LEFT_MARK) ? "rtl" : "ltr";
    pen.textAlign = "left";
    pen.textRendering = "geometricPrecision"; // no hinting, which would widen a line
    return pen.measureText(text);
  };
  const width = (font, text) => measure(font, text).width;
  const ruler = document.body.appendChild(document.createElement("div"));
  ruler.style.cssText = `position: fixed; left: 0; top: 0; visibility: hidden; white-space: pre;
    text-rendering: geometricPrecision`;
  return {
    // Returns the left and right of each of a line's characters. Both lists are JSON.
    places(font, characters, rightToLeft) {
      const [all, range] = [JSON.parse(characters), document.createRange()];
      Object.assign(ruler.style, { font, direction: rightToLeft ? "rtl" : "ltr" });
      ruler.textContent = all.join("");
      let start = 0;
      return JSON.stringify(all.map(({ length }) => {
        range.setStart(ruler.firstChild, start);
        range.setEnd(ruler.firstChild, (start += length));
        const { left, right } = range.getBoundingClientRect();
        return [left, right];
      }));
    },
    advance: (font, letter, next) => width(font, letter + next) - width(font, next),
    // Returns the picture's width and height, and its left and top from the origin.
    draw(font, text) {
      const box = measure(font, text);
      const left = Math.floor(-box.actualBoundingBoxLeft) - 1;
      const top = Math.ceil(box.actualBoundingBoxAscent) + 1;
      const across = Math.min(Math.ceil(box.actualBoundingBoxRight) + 1 - left, WIDEST_LINE);
      const down = top + Math.ceil(box.actualBoundingBoxDescent) + 1;
      if (across > canvas.width || down > canvas.height) {
        canvas.width = Math.max(across, canvas.width);
        canvas.height = Math.max(down, canvas.height);
        current = undefined; // resizing resets the pen
        measure(font, text);
      }
      pen.clearRect(0, 0, canvas.width, canvas.height);
      pen.fillStyle = "white";
      pen.fillText(text, -left, top);
      drawn = pen.getImageData(0, 0, across, down);
      return [across, down, left, top];
    },
    read: (address) => heap().set(drawn.data, address),
  };
}
