import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { expect, type Page } from "@playwright/test";
import { capping, pixelsOf, pointAt, test } from "./figures";

const reading = (page: Page, figure = 0) => page.getByRole("status", { name: "Value" }).nth(figure);

async function download(page: Page, button: string) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: button }).click()]);
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

test("a dragged slider ends on its last value, and linked views zoom together", async ({ page, run }) => {
  const { status } = await run(capping, { args: ["2048", "1"] });
  const [left, right] = [page.getByRole("figure").first(), page.getByRole("figure").last()];
  await expect.poll(() => pixelsOf(right)).toMatchObject({ brightest: 255 });
  expect((await pixelsOf(right)).width).toBeLessThan(700);

  const track = await page.getByRole("slider", { name: "Cap" }).boundingBox();
  if (!track) throw new Error("there is no slider");
  await page.mouse.move(track.x + track.width - 8, track.y + track.height / 2);
  await page.mouse.down();
  await page.mouse.move(track.x + 0.4 * track.width, track.y + track.height / 2, { steps: 25 });
  await page.mouse.up();
  const cap = Number(await page.getByRole("slider").inputValue());
  expect(cap).toBeLessThan(110);
  await expect.poll(() => pixelsOf(right)).toMatchObject({ brightest: Math.round(cap) });
  await pointAt(right, 0.9, 0.5);
  await expect.poll(async () => Number((await reading(page, 1).textContent())?.split("] ")[1])).toBeCloseTo(cap, 4);

  await pointAt(left, 0.2, 0.3);
  await expect(reading(page)).toHaveText(/\] 5\d$/);
  const before = await reading(page).textContent();
  await page.mouse.wheel(0, -2500);
  await expect.poll(async () => (await pixelsOf(right)).width).toBeLessThan(100);
  const shown = async () => [await pixelsOf(left), await left.locator("canvas").getAttribute("style")];
  await expect
    .poll(async () => [await pixelsOf(right), await right.locator("canvas").getAttribute("style")])
    .toEqual(await shown());
  await expect(reading(page)).toHaveText(new RegExp(` ${before?.split("] ")[1]}$`));

  await page.getByRole("spinbutton", { name: "Cap value" }).fill("20");
  await page.keyboard.press("Enter");
  await expect.poll(() => pixelsOf(right)).toMatchObject({ brightest: 20, width: (await pixelsOf(left)).width });
  await page.getByRole("button", { name: "Close" }).first().click();
  await expect(page.getByRole("heading", { name: "No figures are open" })).toBeVisible();
  expect(await status).toBe(0);
});

test("every control reaches its handler, and shows what the program sets", async ({ page, run }) => {
  const { output, status } = await run(`
    f = form("All")
    f.add_heading("Heading")
    column = f.add_horizontallayout().add_verticallayout()
    box = column.add_checkbox("Box", 0)
    choice = column.add_combobox("Choice", \`"a", "b"', 0)
    spin = f.add_spinbutton("Spin", 0.2, 0, 1, 0.1)
    text = f.add_textbox("Text", "old")
    even = f.add_slider("Even", 0, 0, 10)
    note = f.add_label("")
    button = f.add_button("Go")
    button.icon = 255 * eye(200)
    picture = f.add_display().imshow(zeros(4, 8))
    function [] = report()
        note.text = sprintf("%d %s %.1f %s", box.value, choice.text, spin.value, text.value)
    end
    function [] = snap()
        even.value = 2 * floor(even.value / 2)
    end
    function [] = finish()
        print "even ", even.value
        f.close()
    end
    box.onchange.add(report); choice.onchange.add(report); spin.onchange.add(report); text.onchange.add(report)
    even.onchange.add(snap)
    picture.onSelectPoint.add(pos -> print(pos[0], " ", pos[1]))
    button.onclick.add(finish)
    f.wait()
    print "closed ", f.closed()`);
  await expect(page.getByRole("heading", { name: "Heading" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Go" }).locator("img")).toHaveJSProperty("naturalWidth", 64);
  await page.getByLabel("Box").check();
  await expect(page.getByText("1 a 0.2 old")).toBeVisible();
  await page.getByLabel("Choice").selectOption("b");
  await page.getByLabel("Spin").press("ArrowUp");
  await page.getByLabel("Text").fill("new");
  await page.keyboard.press("Enter");
  await expect(page.getByText("1 b 0.3 new")).toBeVisible();
  await page.getByRole("slider").fill("7.5");
  await expect(page.getByRole("slider")).toHaveValue("6");
  await page.mouse.click(...(await pointAt(page.getByRole("figure"), 0.7, 0.3)));
  await page.getByRole("button", { name: "Go" }).click();
  expect(await status).toBe(0);
  expect(output).toEqual(["1 5", "even 6", "closed 1"]);
});

test("a volume has slices, levels and true values", async ({ page, run }) => {
  await run(`
    v = zeros(4, 6, 10)
    parallel_do(size(v), __kernel__ (pos : ivec3) -> v[pos] = 1000 * pos[2] + 10 * pos[0] + pos[1] + 0.25)
    imshow(v, [0, 10000])`);
  const figure = page.getByRole("figure");
  await pointAt(figure, 0.6, 0.4);
  await expect(reading(page)).toHaveText("[1, 3, 5] 5013.25");
  await page.keyboard.press("]");
  await expect(reading(page)).toHaveText("[1, 3, 6] 6013.25");
  await page.keyboard.press("l");
  await expect(page.getByText("float32, from 0.25 to 9035.3")).toBeVisible();
  await page.getByRole("slider", { name: "Slice" }).fill("2");
  await expect.poll(() => pixelsOf(figure)).toEqual({ width: 6, height: 4, brightest: 52 });
  await page.getByRole("slider", { name: "Exposure" }).fill("1");
  await expect.poll(() => pixelsOf(figure)).toMatchObject({ brightest: 104 });
  await page.getByRole("slider", { name: "White" }).fill("5000");
  await expect.poll(() => pixelsOf(figure)).toMatchObject({ brightest: 208 });
  await page.getByRole("button", { name: "Reset" }).click();
  await page.getByLabel("Slices along").selectOption("[k, :, :]");
  await expect.poll(() => pixelsOf(figure)).toEqual({ width: 10, height: 6, brightest: 230 });
  expect((await download(page, "Save as PNG")).name).toBe("figure-001.png");
});

test("a plot has axes, a legend, zoom and export, and its texts stay texts", async ({ page, run }) => {
  const text = "<img src=x onerror=alert(1)> & </svg>";
  await run(`
    plot(0..100, (0..100) .^ 2, [0, 100], [0, 0], "r--")
    title("${text}"); xlabel("x ${text}"); ylabel("y ${text}"); legend("a ${text}", "floor")
    form("form ${text}").add_button("button ${text}")`);
  for (const start of ["", "x ", "y ", "a ", "form ", "button "])
    await expect(page.getByText(start + text, { exact: true })).toBeVisible();
  await expect(page.locator("img")).toHaveCount(0);
  const marks = page.locator(".fig-x-mark");
  await expect(marks.last()).toHaveText("100");
  await pointAt(page.getByRole("figure"), 0.5, 0.73);
  await expect(reading(page)).toHaveText(/\[50\] x 50 y 2500$/);
  await page.getByRole("button", { name: "Zoom in" }).click();
  await expect(marks.last()).toHaveText(/^7\d$/);
  await page.getByRole("button", { name: "floor" }).click();
  await expect(page.getByRole("button", { name: "floor" })).toHaveAttribute("aria-pressed", "false");

  const drawing = (await download(page, "Save as SVG")).bytes.toString();
  const texts = await page.evaluate(
    (svg) =>
      [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("text")].map((t) => t.textContent),
    drawing.replaceAll(/ style="[^"]*"/g, ""),
  );
  expect(texts).toEqual(expect.arrayContaining([text, `a ${text}`, "70"]));
  expect(texts).not.toContain("100");
  expect((await download(page, "Save as PNG")).bytes.subarray(1, 4).toString()).toBe("PNG");
});

test("an animation runs through a tunnel and a reload, and ends with its tab", async ({ page, run }) => {
  const program = `
    sync_framerate(30)
    frame = 0
    repeat
        frame += 1
        imshow(ones(8, 8) * min(frame, 255))
    until !hold("on")
    imshow(eye(2))`;
  const { address, status, folder } = await run(program, { open: false });
  const [url, served] = [new URL(address), Number(new URL(address).port)];
  const tunnel = createServer((near) => {
    const far = connect(served, "127.0.0.1");
    near.pipe(far).pipe(near);
    for (const end of [near, far]) end.on("error", () => [near.destroy(), far.destroy()]);
  }).listen(0, "127.0.0.1");
  await once(tunnel, "listening");
  url.host = `localhost:${(tunnel.address() as AddressInfo).port}`;
  await page.goto(url.href);
  await page.reload();
  const { brightest } = await pixelsOf(page.getByRole("figure"));
  await expect
    .poll(async () => (await pixelsOf(page.getByRole("figure"))).brightest)
    .toBeGreaterThan(Math.min(brightest, 254));
  await expect(page.getByRole("figure")).toHaveCount(1);
  await page.close();
  expect(await status).toBe(0);
  tunnel.close();
  // What came after the tab is not lost.
  expect(readdirSync(folder, { recursive: true }).filter((name) => name.includes(".png"))).toHaveLength(1);
});

test("a failure shows on the page and the terminal, and leaves the figures", async ({ page, run }) => {
  const { messages, process, status } = await run(`
    imshow(eye(4))
    form("").add_button("Fail").onclick.add(() -> error("<b>no</b>"))`);
  await page.getByRole("button", { name: "Fail" }).click();
  await expect(page.getByRole("alert")).toContainText("program.q:3");
  await expect(page.getByRole("alert")).toContainText("error: <b>no</b>");
  await pointAt(page.getByRole("figure"), 0.1, 0.1);
  await expect(reading(page)).toHaveText("[0, 0] 1");
  process.kill("SIGINT");
  await status;
  expect(messages.filter((line) => line.includes("error: <b>"))).toHaveLength(1);
  await expect(page.getByText("Disconnected")).toBeVisible();
  expect(await pixelsOf(page.getByRole("figure"))).toMatchObject({ width: 4 });
});
