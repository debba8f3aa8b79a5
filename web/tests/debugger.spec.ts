// The debugger's panels, as the IDE shows them.
import { expect, type Locator, type Page } from "@playwright/test";
import { type IDE, test } from "./ide";

/** Each iteration takes a grey square half the way to 64, beside a white stripe that keeps the range fixed. */
const program = `function [] = __kernel__ relax(x : mat, goal : mat, pos : ivec2)
    gap = goal[pos] - x[pos]
    x[pos] += gap / 2
end

function [] = main()
    goal = 64 * ones(300, 400)
    x = zeros(size(goal))
    goal[:, 0..9] = 0
    x[:, 390..399] = 64
    for iteration = 1..12
        parallel_do(size(x), x, goal, relax)
        middle = x[150, 200]
    end
    print "ends at ", middle
end
`;

const section = (page: Page, name: string) => page.getByRole("group", { name, exact: true });
const row = (within: Locator, name: string) =>
  within.locator(".debug-row").filter({ has: within.page().getByRole("button", { name, exact: true }) });

async function menuOn(page: Page, ide: IDE, line: string, word: string, item: RegExp) {
  await page.mouse.click(...(await ide.placeOf(line, word)), { button: "right" });
  await ide.choose(item);
}

async function toggleBreakpoint(page: Page, ide: IDE, line: string) {
  await ide.line(line).click();
  await page.keyboard.press("F9");
}

/** The brightness, from 0 to 255, that a probe has drawn in the middle of its image. */
const brightness = (probe: Locator) =>
  probe
    .locator(".fig-stage canvas")
    .last()
    .evaluate((canvas: HTMLCanvasElement) => {
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy?.drawImage(canvas, canvas.width / 2, canvas.height / 2, 1, 1, 0, 0, 1, 1);
      return Math.round((copy?.getImageData(0, 0, 1, 1).data[0] ?? 0) / 4);
    });

test("break, watch, probe and continue", async ({ page, ide }) => {
  await ide.open({ "relax.q": program });
  await toggleBreakpoint(page, ide, "middle = x");
  await ide.press("Debug");
  await expect(ide.status).toContainText("line 13");
  const [watches, variables] = [section(page, "Watches"), section(page, "Variables")];
  await expect(row(variables, "iteration")).toContainText("1");

  await page.mouse.move(...(await ide.placeOf("parallel_do", "x")));
  await expect(page.getByRole("img", { name: "Thumbnail of x" })).toHaveJSProperty("naturalWidth", 160);
  await expect(page.locator(".debug-card")).toContainText("300x400: min 0, max 64");

  await menuOn(page, ide, "middle = x", "x", /Add watch/);
  await expect(row(watches, "x")).toContainText("300x400");
  await watches.getByRole("textbox").fill("x[150, 200]");
  await page.keyboard.press("Enter");
  await row(watches, "x").hover();
  await watches.getByRole("button", { name: "Probe x", exact: true }).click();
  const probe = page.getByRole("region", { name: "Probe of x" });
  for (const value of [32, 48, 56]) {
    await expect(row(watches, "x[150, 200]")).toContainText(`${value}`);
    await expect.poll(() => brightness(probe)).toBe(value);
    await page.keyboard.press("F5");
  }
  await expect(row(variables, "iteration").locator(".changed")).toHaveText("4");

  await toggleBreakpoint(page, ide, "middle = x");
  await page.keyboard.press("F5");
  await expect(ide.output).toContainText("ends at 63.98");
});

test("records every iteration without stopping, and scrubs through them afterwards", async ({ page, ide }) => {
  await ide.open({ "relax.q": program });
  await menuOn(page, ide, "middle = x", "x", /Record/);
  await ide.press("Debug");
  await expect(ide.output).toContainText("ends at");
  const probe = page.getByRole("region", { name: "Probe of x" });
  await expect(probe).toContainText("Iteration 12 of 12");
  await probe.getByRole("slider", { name: "Iteration" }).press("Home");
  await expect.poll(() => brightness(probe)).toBe(32);
  await page.keyboard.press("ArrowRight");
  await expect(probe).toContainText("Iteration 2 of 12");
  await expect.poll(() => brightness(probe)).toBe(48);
  await expect(probe.locator("figcaption output")).toHaveText("15.59"); // 16 in 380 of 400 columns

  const { x = 0, y = 0, width = 0 } = (await probe.getByRole("img", { name: /^Change/ }).boundingBox()) ?? {};
  await page.mouse.click(x + 46 + ((width - 58) * 4) / 11, y + 30);
  await expect(probe).toContainText("Iteration 5 of 12");
  await probe.getByRole("button", { name: "Play" }).click();
  await expect(probe).toContainText("Iteration 12 of 12");
});

test("steps in a chosen thread, and changes variables", async ({ page, ide }) => {
  await ide.open({ "relax.q": program });
  await toggleBreakpoint(page, ide, "gap = goal");
  await page.getByRole("tab", { name: "Debug" }).click();
  await page.getByRole("textbox", { name: "Condition on line 2" }).fill("pos == [150, 200] ");
  await page.keyboard.press("Enter");
  await ide.press("Debug");
  const [stack, variables] = [section(page, "Call stack"), section(page, "Variables")];
  await expect(stack.getByRole("button")).toHaveText([/relax at pos \[150, 200\]/, /main/]);
  await variables.getByRole("button", { name: "pos", exact: true }).click();
  await expect(row(variables, "[1]")).toContainText("200");

  await page.keyboard.press("F10");
  await row(variables, "gap").getByRole("button", { name: "64" }).dblclick();
  await page.keyboard.type("gap * 1000\n");
  await expect(row(variables, "gap")).toContainText("64000");

  await stack.getByRole("button", { name: /main/ }).click();
  await page.getByRole("tab", { name: "Console" }).click();
  await page.getByRole("textbox", { name: "Statement" }).pressSequentially('print "<b>"; iter');
  await page.keyboard.press("Tab");
  await expect(page.getByRole("textbox", { name: "Statement" })).toHaveValue(/iteration$/);
  await page.keyboard.type(" + 6\n");
  await expect(page.getByRole("log", { name: "Console" }).locator("pre")).toHaveText([/iteration \+ 6/, "<b>", "7"]);

  await toggleBreakpoint(page, ide, "gap = goal");
  await page.keyboard.press("F5");
  await page.getByRole("tab", { name: "Output" }).click();
  await expect(ide.output).toContainText("ends at 79.59");
});
