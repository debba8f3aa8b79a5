import type { Answer, Pair, Style } from "./scene";

const opaque = 0xff000000;

/** Sizes a canvas, and fills it with what a function writes, one RGBA word for each pixel. */
function fill(canvas: HTMLCanvasElement, [width, height]: Pair, write: (words: Uint32Array) => void): void {
  resize(canvas, [width, height]);
  const image = new ImageData(width, height);
  write(new Uint32Array(image.data.buffer));
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

function resize(canvas: HTMLCanvasElement, [width, height]: Pair): void {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

export function paintPixels(canvas: HTMLCanvasElement, { size, channels, payload }: Answer<"pixels">): void {
  canvas.getContext("2d", { alpha: false }); // which spares the browser a blend
  fill(canvas, size, (words) => {
    if (channels === 1) {
      for (let i = 0; i < words.length; i++) words[i] = opaque | ((payload[i] as number) * 0x010101);
      return;
    }
    for (let i = 0, at = 0; i < words.length; i++, at += 3) {
      words[i] =
        opaque | (payload[at] as number) | ((payload[at + 1] as number) << 8) | ((payload[at + 2] as number) << 16);
    }
  });
}

/** Returns the red, green and blue that stand out as well from a dark ground as the colour does from white. */
function channelsOf(colour: string, dark: boolean): number[] {
  const channels = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  const lift = !dark ? 0 : colour === "#000000" ? 0.9 : 0.22;
  return channels.map((level) => Math.round(level + (255 - level) * lift));
}

export const colourOn = (colour: string, dark: boolean) => `rgb(${channelsOf(colour, dark).join(" ")})`;

const ring = (r: number) => `M${r} 0A${r} ${r} 0 1 0 ${-r} 0A${r} ${r} 0 1 0 ${r} 0`;

/** The outline of each marker about its point, and whether it is filled. */
export const markers: Record<string, [path: string, filled: boolean]> = {
  ".": [ring(2), true],
  o: [ring(3.5), false],
  "+": ["M-4 0H4M0-4V4", false],
  x: ["M-3-3 3 3M-3 3 3-3", false],
  "*": [ring(3.5), true],
  s: ["M-3-3H3V3H-3z", false],
  "^": ["M0-4 3.5 2.5H-3.5z", false],
  d: ["M-3-3H3V3H-3z", true],
};

export function paintTraces(canvas: HTMLCanvasElement, answer: Answer<"traces">, dark: boolean): void {
  const { size, palette, traces = [], payload } = answer;
  if (palette) {
    const word = ([red = 0, green = 0, blue = 0]: number[]) => opaque | red | (green << 8) | (blue << 16);
    const colours = new Uint32Array([0, ...palette.map((colour) => word(channelsOf(colour, dark)))]);
    fill(canvas, size, (words) => {
      for (let i = 0; i < words.length; i++) words[i] = colours[payload[i] as number] as number;
    });
    return;
  }
  resize(canvas, size);
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.reset();
  const numbers = new Float32Array(payload.buffer, payload.byteOffset, payload.length / 4);
  let used = 0;
  const take = (points: number) => {
    used += 2 * points;
    return numbers.subarray(used - 2 * points, used);
  };
  for (const { style, lines = [], marks } of traces) {
    pen.strokeStyle = pen.fillStyle = colourOn(style.colour, dark);
    for (const points of lines) paintLine(pen, take(points), style);
    paintMarks(pen, take(marks), style);
  }
}

function paintLine(pen: CanvasRenderingContext2D, points: Float32Array, style: Style): void {
  if (points.length === 2) {
    paintMarks(pen, points, { ...style, marker: "." });
    return;
  }
  // With several points in each column a line is an area, which a hairline fills many times faster.
  const dense = points.length > 3 * pen.canvas.width;
  pen.lineWidth = dense ? 1 : 1.5 * devicePixelRatio;
  pen.lineJoin = "round";
  pen.setLineDash(dense ? [] : (style.dashes ?? []).map((length) => length * devicePixelRatio));
  pen.beginPath();
  for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i] as number, points[i + 1] as number);
  pen.stroke();
}

function paintMarks(pen: CanvasRenderingContext2D, points: Float32Array, style: Style): void {
  const [outline, filled] = markers[style.marker ?? ""] ?? [];
  const path = new Path2D(outline);
  pen.lineWidth = 1.2;
  pen.setLineDash([]);
  for (let i = 0; i < points.length; i += 2) {
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, points[i] as number, points[i + 1] as number);
    if (filled) pen.fill(path);
    else pen.stroke(path);
  }
  pen.resetTransform();
}
