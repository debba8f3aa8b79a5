import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Locator } from "@playwright/test";
import { binary, pageTest } from "./fixtures";

/** A program under `blazar run` that has shown its first figure. */
export interface Run {
  address: string;
  folder: string;
  process: ChildProcess;
  /** The lines of standard output so far, and those of standard error. */
  output: string[];
  messages: string[];
  status: Promise<number>;
}

/** Runs the text of a program, and unless told not to, opens its figures. */
type Start = (program: string, options?: { args?: string[]; open?: boolean }) => Promise<Run>;

export const test = pageTest.extend<{ run: Start }>({
  run: async ({ page }, use) => {
    const folder = mkdtempSync(join(tmpdir(), "blazar-figures-"));
    const started: ChildProcess[] = [];
    await use(async (program, { args = [], open = true } = {}) => {
      writeFileSync(join(folder, "program.q"), program);
      const env = { ...process.env, BLAZAR_CACHE: "off", TMPDIR: folder, SSH_CONNECTION: "" };
      const child = spawn(binary, ["run", "--no-browser", "program.q", ...args], { cwd: folder, env });
      started.push(child);
      const [output, messages]: string[][] = [[], []];
      createInterface(child.stdout).on("line", (line) => output.push(line));
      const [first] = await once(
        createInterface(child.stderr).on("line", (line) => messages.push(line)),
        "line",
      );
      const address = /^Figures: (.*)/.exec(first)?.[1];
      if (!address) throw new Error(first);
      const status = once(child, "close").then(([code]) => code);
      if (open) await page.goto(address);
      return { address, folder, process: child, output, messages, status };
    });
    await page.close();
    for (const child of started) child.kill("SIGKILL");
    rmSync(folder, { recursive: true });
  },
});

/** Returns the size of what an image view has been sent, and the red of its brightest pixel. */
export const pixelsOf = (figure: Locator) =>
  figure.locator(".fig-pixels").evaluate((canvas: HTMLCanvasElement) => {
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
    copy.drawImage(canvas, 0, 0);
    const brightest = copy
      .getImageData(0, 0, width, height)
      .data.reduce((most, x, i) => (i % 4 || x < most ? most : x), 0);
    return { width, height, brightest };
  });

/** Puts the pointer on a figure's picture, at shares of its width and height. */
export async function pointAt(figure: Locator, across: number, down: number): Promise<[x: number, y: number]> {
  const box = await figure.locator("canvas").first().boundingBox();
  if (!box) throw new Error("the figure has no picture");
  const place: [number, number] = [box.x + across * box.width, box.y + down * box.height];
  await figure.page().mouse.move(...place);
  return place;
}

/** Caps an image at the value of a slider, beside the original. Its arguments are the side and the channels. */
export const capping = `
function [] = main(side = 512, channels = 3)
    photo = zeros(side, side, channels)
    parallel_do(size(photo), __kernel__ (pos : ivec3) -> photo[pos] = floor(256 * pos[1] / side))
    capped = copy(photo)

    window = form("Capping")
    window.width = 1300
    cap = window.add_slider("Cap", 255, 0, 255)
    row = window.add_horizontallayout()
    left = row.add_display()
    right = row.add_display()

    function [] = redraw()
        capped[:,:,:] = photo .* (photo < cap.value) + cap.value .* (photo >= cap.value)
        original = left.imshow(photo, [0, 255])
        original.connect(right.imshow(capped, [0, 255]))
    end
    cap.onchange.add(redraw)
    redraw()
end`;
