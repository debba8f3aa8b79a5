import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { selectedFunction, selection, show, test, views } from "./fixtures";

test.beforeEach(({ serve }) => serve("story"));

test("the summary leads from advice to its line", async ({ page }) => {
  await expect(page.getByRole("grid", { name: "Hottest lines" }).locator("tbody tr")).toHaveText([
    /70.0%700 msGstory.q:2y = imfilter/,
    /20.0%200 ms~story.q:5/,
    /10.0%100 msstory.q:8/,
  ]);
  await page.getByRole("button", { name: "copies from the GPU" }).click();
  const source = page.getByRole("main", { name: "Source" });
  await expect(source.getByRole("row", { selected: true })).toContainText("500 ms200 ms20.0%~5");
  await expect(source).toContainText("in every round of a loop. (40.0 ms)");
  await expect(selectedFunction(page)).toHaveText("sharpen");
  await page.goBack();
  await expect(page.getByRole("main", { name: "Summary" })).toBeVisible();
});

test("the source has marks, and steps from hot line to hot line", async ({ page }) => {
  const source = await show(page, "Source");
  const line = source.getByRole("row", { selected: true });
  await expect(line.getByTitle("ran on a GPU")).toHaveText("G");
  await source.getByRole("button", { name: "Next hottest" }).click();
  await expect(line).toContainText("unsharp mask");
  await source.getByRole("row", { name: "imread" }).click();
  await expect(selectedFunction(page)).toHaveText("main");
  await source.getByLabel("File").selectOption("filters.q");
  await expect(source).toContainText("The text of this file was not found");
  await expect(line).toContainText("24imfilter");
});

test("the table sorts and searches, and callers and callees lead on", async ({ page }) => {
  const table = await show(page, "Functions");
  const names = table.locator("tbody td:first-child");
  await expect(names).toHaveText(["main", "blur", "imfilter", "sharpen", "imread"]);
  await table.getByRole("button", { name: "Own", exact: true }).click();
  await expect(names).toHaveText(["imfilter", "sharpen", "imread", "main", "blur"]);
  await table.getByRole("button", { name: "Own", exact: true }).click();
  await expect(names.last()).toHaveText("imfilter");
  await table.getByRole("searchbox").fill("story BL");
  await expect(names).toHaveText(["blur"]);
  await names.click();
  const callers = page.getByRole("region", { name: "Callers" }).getByRole("button");
  await expect(callers).toHaveText(["main10×400 ms", "sharpen10×300 ms"]);
  await callers.last().click();
  await expect(selectedFunction(page)).toHaveText("sharpen");
  await expect(page.getByRole("region", { name: "Callees" }).getByRole("button")).toHaveText(["blur10×300 ms"]);
  await table.getByRole("searchbox").fill("(");
  await expect(table).toContainText("No function matches");
});

test("the icicle and the sunburst zoom together", async ({ page }) => {
  const icicle = await show(page, "Icicle");
  const width = async (name: string) => Number(await icicle.getByLabel(name).locator("rect").getAttribute("width")) + 1;
  expect((await width("sharpen")) / (await width("main"))).toBeCloseTo(0.5);
  await expect(icicle.locator(".selected")).toHaveText([/blur/, /blur/]);
  await icicle.getByLabel("sharpen").hover();
  await expect(page.getByRole("tooltip")).toContainText("Total 500 ms (50.0%)Own 200 ms");
  await icicle.getByLabel("sharpen").click();
  await expect(icicle.getByLabel("imread")).toHaveCount(0);
  expect((await width("blur")) / (await width("sharpen"))).toBeCloseTo(0.6);

  const sunburst = await show(page, "Sunburst");
  const centre = sunburst.locator(".cell").first();
  await expect(centre).toHaveText("sharpen500 ms · 50.0%");
  await centre.click();
  await expect(centre).toContainText("main");
  await sunburst.getByLabel("imread").click();
  await expect(selectedFunction(page)).toHaveText("imread");
  await sunburst.getByRole("button", { name: "Reset zoom" }).click();
  await expect(centre).toContainText("Whole run");
});

test("the graph selects, zooms and exports", async ({ page }) => {
  const graph = await show(page, "Graph");
  await expect(graph.locator(".node")).toHaveCount(5);
  await expect(graph.locator(".selected")).toContainText("blur");
  const node = graph.locator(".node", { hasText: "sharpen" });
  await node.click();
  await expect(selectedFunction(page)).toHaveText("sharpen");
  const width = async () => (await node.boundingBox())?.width ?? 0;
  const before = await width();
  await graph.getByRole("button", { name: "Zoom in" }).click();
  await expect.poll(width).toBeCloseTo(2 * before, 0);
  const [download] = await Promise.all([page.waitForEvent("download"), graph.getByText("Export SVG").click()]);
  expect(readFileSync(await download.path(), "utf8")).toMatch(/^<svg xmlns=.*>sharpen<.*>500 ms \(50.0%\)</);
});

test("the kernel summary has rates against the peak", async ({ page }) => {
  const kernels = await show(page, "Kernels");
  const longest = kernels.getByRole("grid", { name: "Kernels" }).locator("tbody tr").first().locator("td");
  await expect(longest).toHaveText(["filter", "story.q:2", "gpu", "20", "700 ms", "35.0 ms", "50.050%", "10010%"]);
  await expect(kernels).toContainText("Measured peak of gpu: 100 GB/s and 1000 GFLOP/s");
  await expect(kernels.getByRole("grid", { name: "Transfers" })).toContainText("30.0 MiB10from the GPU");
  await kernels.getByRole("row", { name: "3.00 MiB" }).dblclick();
  await expect(page.getByRole("main", { name: "Source" }).getByRole("row", { selected: true })).toContainText("imread");
});

test("the timeline selects and zooms", async ({ page }) => {
  const timeline = await show(page, "Timeline");
  await expect(timeline.getByRole("listitem")).toHaveText(["Thread 0", "GPU 0"]);
  await expect(timeline).toContainText("no room for 3 later spans");
  const canvas = timeline.locator("canvas");
  const width = (await canvas.boundingBox())?.width ?? 0;
  const position = { x: 0.9 * width, y: 40 };
  const colour = (element: HTMLCanvasElement, { x, y }: typeof position) => [
    ...(element.getContext("2d")?.getImageData(x, y, 1, 1).data ?? []),
  ];
  expect(await canvas.evaluate(colour, position)).toEqual([0xf5, 0x9e, 0x5b, 0xff]);
  await canvas.click({ position });
  await expect(selection(page)).toContainText("Line 5");
  await timeline.getByRole("button", { name: "Zoom in" }).click();
  await expect(timeline).toContainText("500 ms in view");
  await canvas.hover({ position: { x: 5, y: 75 } });
  await expect(page.getByRole("tooltip")).toContainText("700 ms of kernel, from 100 ms");
});

test("the keyboard alone reaches everything", async ({ page }) => {
  const press = async (keys: string) => {
    for (const key of keys.split(" ")) await page.keyboard.press(key);
  };
  await expect(selectedFunction(page)).toHaveText("blur");
  for (const [i, view] of views.entries()) {
    await press(String(i + 1));
    await expect(page.getByRole("main", { name: view })).toBeVisible();
  }
  await press("+");
  await expect(page.getByRole("main")).toContainText("667 ms in view");
  await press("4");
  await expect(page.getByRole("application")).toBeFocused();
  await press("ArrowDown ArrowDown ArrowRight ArrowRight");
  await expect(selectedFunction(page)).toHaveText("imread");
  await press("/ s h a r Enter ArrowDown Enter");
  await expect(page.getByRole("main", { name: "Source" }).getByRole("row", { selected: true })).toContainText("2 * x");
  await press("p");
  await expect(selectedFunction(page)).toHaveText("blur");
  await press("?");
  await expect(page.getByRole("dialog")).toBeVisible();
  await press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("the theme follows the system until it is chosen", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(27, 30, 36)");
  await page.getByRole("button", { name: "Light theme" }).click();
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(255, 255, 255)");
});
