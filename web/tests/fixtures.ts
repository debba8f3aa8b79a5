import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { test as base, expect, type Page } from "@playwright/test";

export const binary = join(import.meta.dirname, "../../blazar");
const folder = process.env.PROFILES ?? "";

export const views = ["Summary", "Source", "Functions", "Icicle", "Sunburst", "Graph", "Kernels", "Timeline"];

/** The path of a file in the folder of profiles, where blazar runs. */
export const inFolder = (name: string) => resolve(folder, name);

export const blazar = (...args: string[]) =>
  spawnSync(binary, args, { cwd: folder, encoding: "utf8", env: { ...process.env, BLAZAR_CACHE: "off" } });

/** Saves the page of a profile, and returns its address. */
export function save(profile: string): string {
  expect(blazar("profile", "view", "--html", `${profile}.html`, profile)).toMatchObject({ status: 0, stderr: "" });
  return pathToFileURL(inFolder(`${profile}.html`)).href;
}

export async function show(page: Page, view: string) {
  await page.getByRole("tab", { name: view }).click();
  return page.getByRole("main", { name: view });
}

export const selection = (page: Page) => page.getByRole("complementary", { name: "Selection" });
export const selectedFunction = (page: Page) => selection(page).getByRole("heading", { level: 2 });

type Serve = (profile: string) => Promise<{ address: string; server: ChildProcess }>;

/** Tests of any page. They fail if it reports an error or breaks its security policy. */
export const pageTest = base.extend<{ tolerated: RegExp }>({
  tolerated: [/^$/, { option: true }],
  page: async ({ page, tolerated }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    await use(page);
    expect(faults.filter((fault) => !tolerated.test(fault))).toEqual([]);
  },
});

/** Tests of a profile's page, which may ask for nothing but itself. */
export const test = pageTest.extend<{ serve: Serve }>({
  page: async ({ page }, use) => {
    const requests: string[] = [];
    page.on("request", (request) => request.isNavigationRequest() || requests.push(request.url()));
    await use(page);
    expect(requests).toEqual([]);
  },
  serve: async ({ page }, use) => {
    const servers: ChildProcess[] = [];
    await use(async (profile) => {
      const server = spawn(binary, ["profile", "view", "--no-browser", profile], { cwd: folder });
      servers.push(server);
      const [address] = await once(createInterface(server.stdout), "line");
      await page.goto(address);
      return { address, server };
    });
    for (const server of servers) server.kill();
  },
});
