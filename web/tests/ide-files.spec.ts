import { existsSync, rmSync } from "node:fs";
import { expect } from "@playwright/test";
import { test } from "./ide";

test.use({ tolerated: /status of 4(04|09|12|15|22)/ });

test("the editor finds errors, completes, documents and goes to a definition", async ({ page, ide }) => {
  await ide.open({
    "main.q": 'import "lib/tools.q"\nfunction [] = main()\n    print halve(8)\nend\n',
    "lib/tools.q": "\n% Gives <img src=x> and [half](//x).\nfunction y = halve(x)\n    y = x / 2\nend\n",
  });
  await page.mouse.move(...(await ide.placeOf("print", "halve")));
  await expect(page.locator(".cm-tooltip-hover")).toContainText("Gives <img src=x> and [half](//x).");

  await ide.line("print").click();
  await page.keyboard.type("\nif unknown > 1\nq = imfil");
  await expect(page.getByRole("option", { name: /imfilter/ })).toBeVisible();
  await page.getByRole("option", { name: /imfilter/ }).click();
  await page.keyboard.type("(1, 2)\nend");
  await expect(ide.editor.locator(".cm-line").filter({ hasText: /^ {8}q = imfilter\(1, 2\)$|^ {4}end$/ })).toHaveCount(
    2,
  );
  await page.getByRole("tab", { name: "Problems" }).click();
  await expect(page.getByRole("button", { name: /unknown is not defined.*main\.q:4/s })).toBeVisible();

  await page.mouse.click(...(await ide.placeOf("print", "halve")));
  await page.keyboard.press("F12");
  await expect(page.getByRole("tab", { name: "tools.q" })).toHaveAttribute("aria-selected", "true");
  await expect(page.getByRole("button", { name: "Line 3, column 14" })).toBeVisible();
});

test("unsaved text and breakpoints survive a reload and a restart, and saving keeps the format", async ({
  page,
  ide,
}) => {
  await ide.open({ "a.q": Buffer.from("print 1 % caf\xE9\r\n", "latin1") });
  for (const key of ["F9", "Enter", "ArrowUp"]) await page.keyboard.press(key);
  await page.keyboard.type("% naïve");
  await page.reload();
  await expect(ide.line("% naïve")).toBeVisible();
  await page.keyboard.type("% ");
  await expect.poll(async () => (await page.request.get(page.url())).text()).toMatch(/"line":2.*% % na/);
  await ide.end("SIGKILL");

  await ide.start(".");
  await expect(ide.line("% % naïve")).toBeVisible();
  await ide.beside("print 1", ".breakpoint");
  expect(ide.read("a.q")).toBe("print 1 % caf\xE9\r\n");
  await page.keyboard.press("Control+s");
  await expect(page.getByRole("img", { name: "Unsaved" })).toBeHidden();
  expect(ide.read("a.q")).toBe("% % na\xEFve\r\nprint 1 % caf\xE9\r\n");

  await page.keyboard.type("% λ\n");
  await page.keyboard.press("Control+s");
  await ide.press("Save as UTF-8");
  await expect(page.getByText("UTF-8, CRLF")).toBeVisible();
});

test("a change on disk is followed, and never overwritten silently", async ({ page, ide }) => {
  await ide.open({ "a.q": "print 1\n" });
  ide.write("a.q", "print 2\n");
  await expect(ide.line("print 2")).toBeVisible();

  await page.keyboard.type("% mine\n");
  ide.write("a.q", "print 3\n");
  await ide.press("Run");
  await expect(page.getByText("a.q has changed on disk since")).toBeVisible();
  await page.reload();
  await expect(ide.line("% mine")).toBeVisible();
  expect(ide.read("a.q")).toBe("print 3\n");
  await ide.press("Load from disk");
  await expect(ide.editor).toHaveText("print 3");

  await ide.editor.press("Control+z");
  ide.write("a.q", "print 4\n");
  await ide.press("Overwrite");
  await expect.poll(() => ide.read("a.q")).toBe("% mine\nprint 2\n");

  rmSync(ide.path("a.q"));
  await ide.press("Save it");
  await expect.poll(() => existsSync(ide.path("a.q"))).toBe(true);
});

test("two tabs keep each their own unsaved text", async ({ page, ide, context }) => {
  await ide.open({ "a.q": "print 1\n" });
  const second = await context.newPage();
  await second.goto(page.url());
  await page.keyboard.type("% first\n");
  await second.getByRole("main", { name: "Editor" }).getByRole("textbox").pressSequentially("% second\n");
  for (const text of ["% first", "% second"]) {
    await expect.poll(async () => (await page.request.get(page.url())).text()).toContain(`${text}\\nprint`);
  }
  await second.close();
  await page.reload();
  await expect(ide.line("% second")).toBeVisible();
  await page.getByRole("tab", { name: "a_unsaved1.q" }).click();
  await ide.press("Save it");
  await expect.poll(() => existsSync(ide.path("a_unsaved1.q")) && ide.read("a_unsaved1.q")).toBe("% first\nprint 1\n");
});

test("an image file opens as a figure, with its own numbers", async ({ page, ide }) => {
  await ide.open({ "a.q": "", "deep.pgm": "P2 1 1 65535 1234 ", "bad.png": "only a line of text" });
  await page.getByRole("treeitem", { name: "deep.pgm" }).click();
  await page.getByRole("img", { name: "Image" }).hover();
  await expect(page.getByLabel("Value")).toHaveText("[0, 0] 1234");
  await page.getByRole("treeitem", { name: "bad.png" }).click();
  await expect(page.getByText("cannot show bad.png: it is not a PNG")).toBeVisible();
});

test("files are made, found, renamed and deleted", async ({ page, ide }) => {
  const frames = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`data/frame${i}.bin`, "\0"]));
  await ide.open({ "<b>a.q": "", ...frames });
  const name = async (text: string) => {
    await page.getByRole("dialog").getByRole("textbox").fill(text);
    await page.keyboard.press("Enter");
  };
  await ide.press("New file");
  await name("<b>a.q");
  await expect(page.getByRole("alert")).toHaveText("Cannot create <b>a.q: it exists already.");
  await name("src/new.q");
  await expect(ide.editor).toHaveAccessibleName("src/new.q");
  await expect(ide.editor).toBeFocused();
  await page.keyboard.type("print 5");

  await page.getByRole("treeitem", { name: "src" }).click({ button: "right" });
  await ide.choose("Rename or move");
  await name("code");
  await expect(ide.editor).toHaveAccessibleName("code/new.q");
  await page.keyboard.press("Alt+w");
  await ide.press("Save");
  await expect.poll(() => ide.read("code/new.q")).toBe("print 5");

  await page.getByRole("treeitem", { name: "data" }).click();
  await expect(page.getByRole("treeitem", { name: "frame10.bin" })).toBeVisible();
  expect(await page.getByRole("treeitem").count()).toBeLessThan(100);
  await page.keyboard.press("Control+p");
  await page.keyboard.type("me299");
  await page.getByRole("option", { name: "frame299.bin" }).click();
  await expect(page.getByText("Cannot open data/frame299.bin: it is not a text file.")).toBeVisible();
  await page.getByRole("treeitem", { name: "frame299.bin" }).click({ button: "right" });
  await ide.choose("Delete");
  await ide.press("Delete");
  await expect(page.getByRole("tab", { name: "frame299.bin" })).toBeHidden();
  expect(existsSync(ide.path("data/frame299.bin"))).toBe(false);
});
