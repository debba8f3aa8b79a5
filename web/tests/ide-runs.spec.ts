import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { expect } from "@playwright/test";
import { test } from "./ide";

const smoothing = `function [] = main(rounds)
    wave = rand(512, 512)
    next = zeros(512, 512)
    for step = 1..rounds
        for m = 0..511
            for n = 0..511
                next[m, n] = sin(wave[m, n]) + exp(-wave[m, 511 - n])
            end
        end
        wave[:, :] = next
    end
    print "smoothed"
end
`;

test("a profile puts times and remarks beside the lines", async ({ page, ide }) => {
  await page.setViewportSize({ width: 1366, height: 900 });
  await ide.open({ "smooth.q": smoothing });
  await page.getByRole("textbox", { name: "Arguments" }).fill("400");
  await ide.press("Profile");
  const hot = "next[m, n] =";
  await expect(page.getByRole("main", { name: "Summary" })).toContainText(hot);
  const share = async (text: string) =>
    Number.parseFloat(await (await ide.beside(text, ".line-time .part")).innerText());
  await expect(await ide.beside(hot, ".line-time .amount")).toHaveText(/^~?[\d.]+ (µs|ms|s)$/);
  expect(await share(hot)).toBeGreaterThan(await share("next = zeros"));
  await expect(page.locator(".line-time .gpu")).toHaveCount(0);
  await (await ide.beside("for m =", ".remark")).hover();
  await expect(page.getByRole("tooltip").first()).toContainText("parallel");

  const before = await share(hot);
  await ide.editor.press("Enter");
  expect(await share(hot)).toBe(before);
  for (const view of ["Source", "Functions", "Icicle", "Sunburst", "Graph", "Timeline", "Kernels"]) {
    await page.getByRole("tab", { name: view }).click();
    await expect(page.getByRole("main", { name: view }).locator("table, svg, canvas").first()).toBeVisible();
  }
  await ide.press("Clear the profile");
  await expect(page.locator(".line-time")).toHaveCount(0);
  await expect(ide.output).toHaveText("smoothed");
});

test("a run puts remarks beside the lines, and shows the end of its output each time", async ({ page, ide }) => {
  await ide.open({
    "smooth.q": smoothing.replace('"smoothed"', 'sum(wave)\n    for i = 1..20000; print i; end; print "last", rounds'),
  });
  for (const rounds of ["3", "4"]) {
    await page.getByRole("textbox", { name: "Arguments" }).fill(rounds);
    await ide.press("Run");
    await expect(ide.output.getByText(`last${rounds}`)).toBeInViewport();
    await expect(ide.status).toHaveText("smooth.q has finished");
  }
  await expect(await ide.beside("for m =", ".remark")).toHaveAttribute("aria-label", /parallel/);
});

test("a line that ran on a GPU has a G", async ({ page, ide }) => {
  // Starting a GPU takes too long for a test, so the profile is told on its way that every line ran on one.
  await page.routeWebSocket(/dap/, (socket) => {
    const onGPU = (list: string) => list.replaceAll("false", "true");
    socket.connectToServer().onMessage((message) => socket.send(`${message}`.replace(/"onGPU":\[.*?\]/g, onGPU)));
  });
  await ide.open({ "sum.q": "print sum(rand(1000, 1000))\n" });
  await ide.press("Profile");
  await expect(page.getByRole("main", { name: "Summary" })).toBeVisible();
  await expect(await ide.beside("print", ".line-time .gpu")).toHaveText("G");
});

test("a run gets its arguments and precision, prints text, and points at its failure", async ({ page, ide }) => {
  await ide.open({
    "main.q":
      'import "lib.q"\nfunction [] = main(text, n)\n    print text\n    print (1 + 1e-10) - 1 > 0\n    fail(n)\nend\n',
    "lib.q": 'function [] = fail(n)\n    error("<i>number ", n)\nend\n',
  });
  await page.getByRole("combobox", { name: "Precision" }).selectOption("double");
  await page.getByRole("textbox", { name: "Arguments" }).fill(`"<img src=x onerror='a b'>" 7`);
  await page.keyboard.press("Control+Enter");
  await expect(ide.status).toHaveText("main.q has failed");
  await expect(ide.output).toContainText("<img src=x onerror='a b'>1lib.q:2:5: error: <i>number 7");
  await expect(ide.line("error(")).toHaveAttribute("data-message", "<i>number 7");
  await ide.output.getByText("main.q:5:5").click();
  await expect(page.getByRole("button", { name: "Line 5, column 5" })).toBeVisible();
});

const isAlive = (id?: string) =>
  /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${id}`], { encoding: "utf8" }).stdout);

test("a flood of output outlasts a reload, and neither Stop nor the end of the IDE leaves a process", async ({
  page,
  ide,
}) => {
  await ide.open({ "flood.q": `while true\n    print "${"flood ".repeat(15)}"\nend\n` });
  await ide.press("Run");
  await expect(ide.output).toContainText("flood");
  const [first] = ide.children();
  await page.reload();
  await expect(ide.status).toHaveText("Running flood.q");
  expect(isAlive(first)).toBe(true);
  await ide.press("Stop");
  await expect(ide.status).toHaveText("flood.q was stopped");
  expect(isAlive(first)).toBe(false);
  await ide.output.press("Control+Home");
  await expect(ide.output).toContainText("earlier output is left out");

  await ide.press("Run");
  await expect(ide.output).toContainText("flood");
  const [second] = ide.children();
  expect(isAlive(second)).toBe(true);
  await ide.end("SIGKILL");
  await expect.poll(() => isAlive(second)).toBe(false);
});

test("a form works through one forwarded port", async ({ page, ide }) => {
  await ide.open({
    "form.q": `window = form("<b>Gain")
gain = window.add_slider("Gain", 1, 0, 10)
view = window.add_display()
function [] = draw()
    view.imshow(gain.value * ones(8, 8), [0, 10])
    print "gain ", gain.value
end
gain.onchange.add(draw)
window.show()
draw()
`,
  });
  const address = new URL(page.url());
  const target = Number(address.port);
  const tunnel = createServer((near) => pipeline(near, connect(target, "127.0.0.1"), near, () => {}));
  await once(tunnel.listen(0, "127.0.0.1").unref(), "listening");
  address.host = `localhost:${(tunnel.address() as AddressInfo).port}`;
  await page.goto(address.href);
  const hosts = new Set<string>();
  page.on("websocket", (socket) => hosts.add(new URL(socket.url()).host));
  await ide.press("Run");
  await page.getByRole("region", { name: "<b>Gain" }).getByRole("slider").first().press("End");
  await expect(ide.output).toContainText("gain 10");
  expect([...hosts]).toEqual([address.host]);
});

test("a second tab takes a run over, and gives it back when it closes", async ({ page, ide, context }) => {
  await ide.open({ "wait.q": 'print "waiting"\npause(600000)\n' });
  await ide.press("Run");
  await expect(ide.output).toHaveText("waiting");
  const second = await context.newPage();
  await second.goto(page.url());
  await expect(second.getByRole("textbox", { name: "Output" })).toHaveText("waiting");
  await expect(ide.status).toHaveText("Not following wait.q");
  await second.close();
  await expect(ide.status).toHaveText("Running wait.q");
});
