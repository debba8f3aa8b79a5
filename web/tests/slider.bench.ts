// Measures the time from a slider's input event to the end of the frame that shows its pixels. Run `make bench-web`.
import { expect } from "@playwright/test";
import { capping, pixelsOf, test } from "./figures";

const moves = 30;

for (const side of [512, 4096]) {
  for (const channels of [1, 3]) {
    test(`slider to pixels at ${side}x${side}x${channels}`, async ({ page, run }) => {
      await run(capping, { args: [String(side), String(channels)] });
      await expect.poll(() => pixelsOf(page.getByRole("figure").last())).toMatchObject({ brightest: 255 });
      const times = await page.getByRole("slider").evaluate(async (slider: HTMLInputElement, moves) => {
        const put = CanvasRenderingContext2D.prototype.putImageData;
        let onPut = (_: ImageData) => {};
        CanvasRenderingContext2D.prototype.putImageData = function (image: ImageData) {
          put.call(this, image, 0, 0);
          onPut(image);
        };
        const times: number[] = [];
        for (let move = 0; move < moves; move++) {
          // Moves fall at all phases of the screen's frames.
          await new Promise((resolve) => setTimeout(resolve, 20 + ((7 * move) % 17)));
          const [value, start] = [60 + 5 * move, performance.now()];
          await new Promise<void>((resolve) => {
            onPut = (image) => image.data.at(-4) === value && resolve();
            slider.valueAsNumber = value;
            slider.dispatchEvent(new Event("input", { bubbles: true }));
          });
          await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
          times.push(performance.now() - start);
        }
        return times;
      }, moves);
      const first = times[0];
      times.sort((a, b) => a - b);
      const [median, high] = [times[moves / 2], times[Math.floor(0.9 * moves)]];
      console.log(`first ${first.toFixed(0)} ms, median ${median.toFixed(0)} ms, nine in ten ${high.toFixed(0)} ms`);
    });
  }
}
