// Debugs a program through Microsoft's own client of the Debug Adapter Protocol.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { test as base, expect } from "@playwright/test";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import { binary } from "./fixtures";

const program = `function [] = __kernel__ smooth(y : vec, x : vec'clamped, pos : int)
    mean = (x[pos - 1] + x[pos] + x[pos + 1]) / 3
    y[pos] = mean
end

function [] = main(rounds)
    x = zeros(9)
    x[4] = 81
    for round = 1..rounds
        y = zeros(size(x))
        parallel_do(size(x), y, x, smooth)
        x = y
    end
    print "peak ", x[4]
end
`;

/** The library's own start has no way to pass an argument to a binary. */
class Client extends DebugClient {
  readonly child: ChildProcess;
  printed = "";

  constructor(folder: string) {
    super("", "", "blazar");
    const child = spawn(binary, ["dap"], { cwd: folder, env: { ...process.env, BLAZAR_CACHE: "off" } });
    this.connect(child.stdout, child.stdin);
    this.child = child;
    this.defaultTimeout = 60_000;
    this.on("output", ({ body }) => {
      this.printed += body.output;
    });
  }

  async values(variablesReference: number): Promise<Record<string, string>> {
    const { body } = await this.variablesRequest({ variablesReference });
    return Object.fromEntries(body.variables.map(({ name, value }) => [name, value]));
  }

  async value(expression: string): Promise<string> {
    return (await this.evaluateRequest({ expression, frameId: 1, context: "repl" })).body.result;
  }
}

const test = base.extend<{ client: Client; write: (text: string) => string }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads the fixtures that are needed from it
  write: async ({}, use, info) => {
    const path = info.outputPath("main.q");
    await use((text) => {
      writeFileSync(path, text);
      return path;
    });
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above
  client: async ({}, use, info) => {
    const client = new Client(info.outputPath());
    await use(client);
    const exit = once(client.child, "exit");
    await client.disconnectRequest();
    expect(await exit).toEqual([0, null]);
  },
});

const thread = { threadId: 1 };

test("breaks, inspects, steps in a kernel and runs to the end", async ({ client, write }) => {
  const path = write(program);
  await client.hitBreakpoint({ program: path, args: ["2"] }, { path, line: 11 });
  const { scopes } = (await client.scopesRequest({ frameId: 1 })).body;
  expect(await client.values(scopes[0].variablesReference)).toMatchObject({ rounds: "2", round: "1" });
  const watch = await client.evaluateRequest({ expression: "x[3..5]", frameId: 1, context: "watch" });
  expect(await client.values(watch.body.variablesReference)).toEqual({ "[0]": "0", "[1]": "81", "[2]": "0" });
  await expect(client.value("nothing")).rejects.toThrow("`nothing` is not defined");

  await client.setBreakpointsRequest({ source: { path }, breakpoints: [{ line: 2, condition: "pos == 5" }] });
  const [, trace] = await Promise.all([
    client.continueRequest(thread),
    client.assertStoppedLocation("breakpoint", { path, line: 2, column: 5 }),
  ]);
  expect(trace.body.stackFrames.map(({ name }) => name)).toEqual(["smooth at pos 5", "main"]);
  await Promise.all([client.nextRequest(thread), client.assertStoppedLocation("step", { line: 3 })]);
  expect(await client.value("mean")).toBe("27");
  await client.customRequest("setExpression", { expression: "mean", value: "mean + 3", frameId: 1 });

  await client.setBreakpointsRequest({ source: { path }, breakpoints: [] });
  await Promise.all([client.stepOutRequest(thread), client.assertStoppedLocation("step", { line: 12 })]);
  const [, exited] = await Promise.all([
    client.continueRequest(thread),
    client.waitForEvent("exited"),
    client.waitForEvent("terminated"),
  ]);
  expect([exited.body.exitCode, client.printed]).toEqual([0, "peak 28\n"]);
});

test("pauses a compiled loop, and terminates it", async ({ client, write }) => {
  const path = write("n = 0.0\nwhile true\n    n = mod(n + 1, 7)\nend\n");
  await Promise.all([client.configurationSequence(), client.launch({ program: path })]);
  for (let pause = 0; pause < 3; pause++) {
    await Promise.all([client.pauseRequest(thread), client.assertStoppedLocation("pause", { path })]);
    await client.continueRequest(thread);
  }
  await expect(client.stackTraceRequest(thread)).rejects.toThrow("not paused");
  const [, exited] = await Promise.all([client.terminateRequest(), client.waitForEvent("exited")]);
  expect(exited.body.exitCode).toBe(130);
});

test("stops at an error, and then reports it", async ({ client, write }) => {
  const path = write(program);
  const stopped = client.assertStoppedLocation("exception", { path, line: 9 });
  await Promise.all([client.configurationSequence(), client.launch({ program: path, args: ["many"] }), stopped]);
  expect((await client.exceptionInfoRequest(thread)).body.description).toContain("string");
  const [, output] = await Promise.all([client.continueRequest(thread), client.waitForEvent("output")]);
  expect(output.body).toMatchObject({ category: "stderr", source: { path }, line: 9 });
});

test("profiles without debugging, and saves figures in files", async ({ client, write }, info) => {
  const path = write("imshow(eye(8))\nprint 1 / 3\n");
  const launch = { program: path, profile: "run.prof", figures: "out", precision: "double", device: "reference" };
  const [profile] = await Promise.all([
    client.waitForEvent("blazar.profile"),
    client.waitForEvent("terminated"),
    client.launch(launch),
  ]);
  expect(Object.keys(profile.body)).toEqual(["calls", "data"]);
  expect(client.printed).toContain("0.33333333333");
  expect([existsSync(info.outputPath("run.prof")), existsSync(info.outputPath("out"))]).toEqual([true, true]);
});

test("refuses bad launches and requests, and goes on", async ({ client, write }) => {
  const path = write("x = (1 +\n");
  await client.initializeRequest();
  for (const [launch, message] of [
    [{}, "`program` must name"],
    [{ program: "missing.q" }, "missing.q"],
    [{ program: path }, "main.q:"],
    [{ program: path, args: [1] }, "cannot be a JSON number"],
    [{ program: path, device: "abacus" }, "choose one of"],
    [{ program: path, threads: -1 }, "choose from 1"],
    [{ program: path, cwd: "nowhere" }, "nowhere"],
  ] as const) {
    await expect(client.customRequest("launch", launch)).rejects.toThrow(message);
  }
  await expect(client.customRequest("rewind")).rejects.toThrow("no request");
  await expect(client.nextRequest(thread)).rejects.toThrow("not paused");
});
