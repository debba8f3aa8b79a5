// The fixture of the IDE's tests: a real `blazar ide` on a folder of their own.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { expect, type Locator, type Page } from "@playwright/test";
import { binary, pageTest } from "./fixtures";

export class IDE {
  server?: ChildProcess;
  private readonly home = mkdtempSync(join(tmpdir(), "blazar-ide-"));

  constructor(private readonly page: Page) {}

  path = (name: string): string => join(this.home, "a project", name);
  read = (name: string): string => readFileSync(this.path(name), "latin1");

  write(name: string, content: string | Buffer): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  /** Writes files, and opens the first. */
  async open(files: Record<string, string | Buffer>): Promise<void> {
    for (const [name, content] of Object.entries(files)) this.write(name, content);
    await this.start(Object.keys(files)[0] ?? ".");
    await expect(this.editor).toBeFocused();
  }

  async start(name: string): Promise<void> {
    const env = { ...process.env, HOME: this.home, XDG_CONFIG_HOME: "", BLAZAR_CACHE: "off" };
    const server = spawn(binary, ["ide", "--no-browser", this.path(name)], { env });
    this.server = server;
    const [address] = await once(createInterface(server.stdout), "line");
    await this.page.goto(address);
  }

  async end(signal: NodeJS.Signals = "SIGINT"): Promise<void> {
    await this.page.goto("about:blank");
    if (this.server?.kill(signal)) await once(this.server, "exit");
  }

  remove = (): void => rmSync(this.home, { recursive: true });

  /** The ids of the processes that the IDE has started. */
  children = (): string[] =>
    spawnSync("pgrep", ["-P", `${this.server?.pid}`], { encoding: "utf8" }).stdout.match(/\d+/g) ?? [];

  get editor(): Locator {
    return this.page.getByRole("main", { name: "Editor" }).getByRole("textbox");
  }

  get output(): Locator {
    return this.page.getByRole("textbox", { name: "Output" });
  }

  get status(): Locator {
    return this.page.getByRole("status", { name: "Program" });
  }

  line = (text: string): Locator => this.editor.locator(".cm-line", { hasText: text });
  press = (name: string): Promise<void> => this.page.getByRole("button", { name, exact: true }).first().click();
  choose = (name: string | RegExp): Promise<void> => this.page.getByRole("menuitem", { name }).click();

  /** Where a word first stands in the line that holds a text. */
  placeOf(text: string, word: string): Promise<[x: number, y: number]> {
    return this.line(text).evaluate((line, word) => {
      let at = (line.textContent ?? "").search(new RegExp(`\\b${word}\\b`));
      const [texts, range] = [document.createTreeWalker(line, NodeFilter.SHOW_TEXT), new Range()];
      while (texts.nextNode() && at >= (texts.currentNode as Text).length) at -= (texts.currentNode as Text).length;
      range.setStart(texts.currentNode, at);
      const { x, y, height } = range.getBoundingClientRect();
      return [x + 3, y + height / 2];
    }, word);
  }

  /** The element of the gutter, among some, that stands beside the line that holds a text. */
  async beside(text: string, selector: string): Promise<Locator> {
    const { y = 0, height = 0 } = (await this.line(text).boundingBox()) ?? {};
    const all = this.page.locator(selector);
    const tops = await all.evaluateAll((marks) => marks.map((mark) => mark.getBoundingClientRect().y));
    const at = tops.findIndex((top) => top > y - 1 && top < y + height - 1);
    expect(at, `${selector} beside ${text}`).toBeGreaterThanOrEqual(0);
    return all.nth(at);
  }
}

export const test = pageTest.extend<{ ide: IDE }>({
  ide: async ({ page }, use) => {
    const ide = new IDE(page);
    await use(ide);
    await ide.end();
    ide.remove();
  },
});
