import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { blazar, inFolder, save, selectedFunction, show, test, views } from "./fixtures";

for (const how of ["served", "saved"]) {
  test(`names show as text when ${how}`, async ({ page, serve }) => {
    await (how === "served" ? serve("names") : page.goto(save("names")));
    await expect(page).toHaveTitle(/^<\/script><!--<img id="made" src="x">&amp;/);
    for (const name of views) {
      const view = await show(page, name);
      await expect(view).toContainText(name === "Source" ? '<img id="made"' : "<script>");
      if (name !== "Kernels" && name !== "Timeline") await expect(view).toContainText("<lambda>");
      await expect(page.locator("#made")).toHaveCount(0);
    }
    await show(page, "Graph");
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export SVG").click()]);
    await download.saveAs(inFolder("names.svg"));
    await page.goto(pathToFileURL(inFolder("names.svg")).href);
    const names = await page.locator(".node text:first-of-type").allTextContents();
    expect(names).toEqual(expect.arrayContaining(["<script>", "<lambda>", "a\\u0000b"]));
    await expect(page.locator("script, img, parsererror")).toHaveCount(0);
  });
}

test("a profile of 20,000 functions stays usable, and its graph readable", async ({ page, serve }) => {
  await serve("large");
  const table = await show(page, "Functions");
  await expect(table).toContainText("20,000 functions");
  expect(await table.getByRole("row").count()).toBeLessThan(100);
  await table.getByRole("button", { name: "Function", exact: true }).click();
  await table.getByRole("grid").press("End");
  await expect(table.getByRole("row", { name: "step_19999" })).toBeInViewport();
  await table.getByRole("searchbox").fill("step_12345");
  await table.getByRole("row", { name: "step_12345" }).click();
  await expect(selectedFunction(page)).toHaveText("step_12345");
  for (const name of ["Icicle", "Sunburst"]) {
    const cells = (await show(page, name)).locator(".cell");
    await expect(cells.nth(100)).toBeAttached();
    expect(await cells.count()).toBeLessThan(5000);
  }

  const graph = await show(page, "Graph");
  await expect(graph).toContainText("20 of 20,000 functions");
  const boxes = () => graph.locator(".node rect").evaluateAll((all) => all.map((box) => box.getBoundingClientRect()));
  for (const [level, count] of [20, 50, 150].entries()) {
    await graph.getByLabel("Detail").selectOption({ index: level });
    await expect(graph.locator(".node")).toHaveCount(count);
    const all = await boxes();
    const overlap = (a: DOMRect, b: DOMRect) =>
      a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    expect(all.filter((a) => all.some((b) => a !== b && overlap(a, b)))).toEqual([]);
    const pixelsHigh = (name: SVGTextElement) => Number(name.getAttribute("font-size")) * (name.getScreenCTM()?.d ?? 0);
    expect(await graph.locator(".node text").first().evaluate(pixelsHigh)).toBeGreaterThan(9);
  }
});

test("views that a Python profile cannot fill say so", async ({ page, serve }) => {
  await serve("python");
  await expect(page.getByRole("row", { name: "imfilter" })).toContainText("20700 ms35.0 ms");
  await expect(await show(page, "Source")).toContainText("time functions, not lines");
  await expect((await show(page, "Icicle")).locator(".estimated")).toHaveText([/imfilter/, /imfilter/]);
  await expect(await show(page, "Kernels")).toContainText("Python's and Go's profilers do not record them");
  await expect(await show(page, "Timeline")).toContainText("do not record when things happened");
});

test("a sampled profile of memory has bytes and no calls", async ({ page, serve }) => {
  await serve("sampled");
  await expect(page.getByRole("main")).toContainText("alloc_space954 MiB");
  const table = await show(page, "Functions");
  await expect(table.getByRole("columnheader")).toHaveText(["Function", "Line", "Own", "Total", "Total share"]);
  await expect(await show(page, "Kernels")).toContainText("do not record them");
});

test("an empty profile says so", async ({ page, serve }) => {
  await serve("empty");
  for (const name of views) await expect(await show(page, name)).toContainText("Nothing was measured");
});

test("a damaged profile or page gets a clear error", async ({ page }) => {
  writeFileSync(inFolder("damaged"), readFileSync(inFolder("story")).subarray(0, 200));
  for (const flag of ["--no-browser", "--html=damaged.html"]) {
    const stderr = "error: cannot read the profile damaged: the file is cut short\n";
    expect(blazar("profile", "view", flag, "damaged")).toMatchObject({ status: 1, stdout: "", stderr });
  }
  expect(existsSync(inFolder("damaged.html"))).toBe(false);

  const address = save("story");
  const whole = readFileSync(inFolder("story.html"));
  for (const part of ["calls", "data"]) {
    writeFileSync(inFolder("story.html"), whole.subarray(0, whole.lastIndexOf(`id="${part}">`) + 50));
    await page.goto(`${address}?${part}#icicle`);
    await expect(page.getByRole("status")).toContainText("This page is damaged");
  }
});

test("--html neither overwrites the profile nor fails silently", () => {
  const saving = (name: string) => blazar("profile", "view", "--html", name, "story");
  expect(saving("./story")).toMatchObject({ status: 2, stderr: expect.stringContaining("would overwrite") });
  expect(saving("absent/a.html")).toMatchObject({ status: 1, stderr: expect.stringContaining("absent/a.html") });
});

test("the page works through a tunnel, until Ctrl-C", async ({ page, serve }) => {
  const { address, server } = await serve("story");
  const { port, pathname } = new URL(address);
  const tunnel = createServer((near) => {
    const far = connect(Number(port), "127.0.0.1");
    near
      .on("error", () => far.destroy())
      .pipe(far)
      .on("error", () => near.destroy())
      .pipe(near);
  });
  await once(tunnel.listen(0, "127.0.0.1"), "listening");
  await page.goto(`http://localhost:${(tunnel.address() as AddressInfo).port}${pathname}`);
  await expect(selectedFunction(page)).toHaveText("blur");
  tunnel.close();
  server.kill("SIGINT");
  expect(await once(server, "exit")).toEqual([0, null]);
});

test("a real run leads from its longest kernel to the source", async ({ page, serve }) => {
  const program = join(import.meta.dirname, "../../examples/tomography.q");
  expect(blazar("run", "--device=cpu", "--figures=.", "--profile=real", program).status).toBe(0);
  await serve("real");
  await (await show(page, "Kernels")).getByRole("gridcell", { name: "project", exact: true }).dblclick();
  await expect(page.getByRole("row", { selected: true })).toContainText("__kernel__ project");
  await expect(selectedFunction(page)).toHaveText("project");
  await expect((await show(page, "Graph")).locator(".selected")).toContainText("project");
  await expect(await show(page, "Timeline")).toContainText("kernel");
});

test("Quasar's names and strings keep their own colours", async ({ page, serve }) => {
  const program = String.raw`for i = 0..99; ending = sum(rand(300, 300)); folder = "C:\"; end % "last"`;
  writeFileSync(inFolder("colours.q"), program);
  expect(blazar("run", "--device=cpu", "--profile=colours", "colours.q").status).toBe(0);
  await serve("colours");
  const line = (await show(page, "Source")).getByRole("row", { name: "ending" });
  await expect(line.locator(".keyword")).toHaveText(["for", "end"]);
  await expect(line.locator(".string")).toHaveText([String.raw`"C:\"`]);
});
