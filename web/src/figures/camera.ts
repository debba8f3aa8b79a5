import type { Size } from "../ui/hooks";
import type { Camera } from "./hub";
import type { Area, Pair } from "./scene";
import { clamp, type Move } from "./stage";

/** The most that a pixel is enlarged, unless it takes more to fill the view. */
const largestPixel = 256;

/** Where an image lies in a stage. It never leaves a gap on one side while it is cut off on the other. */
export class Placement {
  /** The stage's pixels for one of the image. */
  readonly scale: number;
  private readonly fit: number;
  private readonly corner: Pair;

  constructor(
    private readonly stage: Size,
    private readonly image: Size,
    { x, y, zoom }: Camera = { x: 0.5, y: 0.5, zoom: 1 },
  ) {
    this.fit = Math.min(stage.width / image.width, stage.height / image.height) || 1;
    this.scale = this.allowed(zoom * this.fit);
    const start = (room: number, length: number, centre: number) =>
      length <= room ? (room - length) / 2 : clamp(room / 2 - centre * length, room - length, 0);
    this.corner = [start(stage.width, image.width * this.scale, x), start(stage.height, image.height * this.scale, y)];
  }

  private allowed(scale: number): number {
    return clamp(scale, Math.min(this.fit, 1 / devicePixelRatio), Math.max(this.fit, largestPixel));
  }

  /** Gives the place in the stage of a point of the image, whose first pixel spans 0 to 1. */
  place(column: number, row: number): Pair {
    return [this.corner[0] + column * this.scale, this.corner[1] + row * this.scale];
  }

  private point([x, y]: Pair): Pair {
    return [(x - this.corner[0]) / this.scale, (y - this.corner[1]) / this.scale];
  }

  /** Gives the column and row of the pixel at a place in the stage, if there is one. */
  pixelAt(place: Pair): Pair | undefined {
    const [column, row] = this.point(place).map(Math.floor) as Pair;
    return column >= 0 && row >= 0 && column < this.image.width && row < this.image.height ? [column, row] : undefined;
  }

  /** The part of the image in sight, which may begin and end within a pixel. */
  get sight(): Area {
    const [[left, top], [right, bottom]] = [this.point([0, 0]), this.point([this.stage.width, this.stage.height])];
    return [
      Math.max(left, 0),
      Math.max(top, 0),
      Math.min(right, this.image.width),
      Math.min(bottom, this.image.height),
    ];
  }

  moved({ factor, shift }: Move): Camera {
    const scale = this.allowed(this.scale * factor);
    // At a limit of the zoom, the point that was to stay in place still does.
    const share = factor === 1 ? 1 : (1 - scale / this.scale) / (1 - factor);
    const centre = (axis: 0 | 1, room: number, length: number) =>
      (room / 2 - (this.corner[axis] * scale) / this.scale - shift[axis] * share) / (length * scale);
    return {
      x: centre(0, this.stage.width, this.image.width),
      y: centre(1, this.stage.height, this.image.height),
      zoom: scale / this.fit,
    };
  }
}
