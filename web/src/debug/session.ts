import { batch, computed, signal } from "@preact/signals";
import { Connection } from "./connection";

/** The arguments of a launch request. docs/debugging.md describes them. */
export interface Launch {
  program: string;
  args?: string[];
  cwd?: string;
  device?: string;
  precision?: "single" | "double";
  threads?: number;
  noDebug?: boolean;
  stopOnEntry?: boolean;
  profile?: boolean | string;
  remarks?: boolean;
}

export type State = "idle" | "running" | "paused" | "ended";

export interface Breakpoint {
  path: string;
  line: number;
  condition?: string;
  /** Why the program cannot stop here. */
  problem?: string;
}

export interface Frame {
  /** Counts the calls from the innermost, which has 1. */
  id: number;
  name: string;
  path: string;
  line: number;
}

export interface Stop {
  reason: "breakpoint" | "step" | "pause" | "entry" | "exception";
  description?: string;
  /** The message of an error. */
  text?: string;
}

/** A value as the adapter describes it. A reference that is not 0 leads to its parts. */
export interface Shown {
  value: string;
  type?: string;
  variablesReference: number;
  indexedVariables?: number;
}

/** What was typed in the console. It has no result while it runs. */
export interface Entry {
  text: string;
  printed: string;
  result?: string;
  problem?: string;
}

/** An expression whose value is kept in each round of a loop. */
export interface Recorder {
  expression: string;
  path: string;
  line: number;
}

interface Source {
  source?: { path: string };
  line: number;
}

const thread = { threadId: 1 };
/** Of a deep stack, so many calls are shown at each end. */
const endCalls = 50;

/** The state of running and debugging. It outlives each run, and so do its breakpoints, watches and probes. */
export class Session {
  readonly state = signal<State>("idle");
  /** Whether the latest run can be paused. */
  readonly debugging = signal(false);
  readonly exitCode = signal<number>();
  readonly figuresUrl = signal<string>();
  readonly stop = signal<Stop>();
  readonly frames = signal<Frame[]>([]);
  readonly selected = signal(0);
  /** The frame that variables, watches and the console refer to. */
  readonly frame = computed<Frame | undefined>(() => this.frames.value[this.selected.value]);
  /** Changes whenever the values in the paused program may have. */
  readonly revision = signal(0);
  readonly breakpoints = signal<Breakpoint[]>([]);
  readonly watches = signal<string[]>([]);
  readonly probes = signal<string[]>([]);
  readonly recorders = signal<Recorder[]>([]);
  readonly entries = signal<Entry[]>([]);

  private connection?: Connection;
  /** Whether the adapter has sent output, as it does to say why a launch fails. */
  private hasSpoken = false;
  private readonly listeners = new Map<string, Set<(body: never) => void>>();

  constructor() {
    this.on("stopped", (stop: Stop) => this.paused(stop));
    this.on("continued", () => this.leave("running"));
    this.on("exited", ({ exitCode }: { exitCode: number }) => {
      this.exitCode.value = exitCode;
      this.leave("ended");
    });
    this.on("terminated", () => this.leave("ended"));
    this.on("blazar.figures", ({ url }: { url: string }) => {
      this.figuresUrl.value = url;
    });
  }

  /** Listens to an event of every run, until the returned function is called. */
  on<Body>(event: string, listener: (body: Body) => void): () => void {
    const listeners = this.listeners.get(event) ?? new Set();
    this.listeners.set(event, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** Runs a program in the adapter behind a new socket. A failure to start shows as output. */
  async start(socket: WebSocket, launch: Launch): Promise<void> {
    const connection = this.connect(socket, !launch.noDebug && !launch.profile);
    try {
      await connection.request("initialize", { adapterID: "blazar", clientID: "blazar-ide" });
      await connection.request("launch", { ...launch, liveFigures: true });
      if (!this.debugging.value) return;
      const paths = new Set(this.breakpoints.value.map(({ path }) => path));
      await Promise.all([...[...paths].map((path) => this.sendBreakpoints(path)), this.sendRecorders()]);
      await connection.request("configurationDone");
    } catch (error) {
      if (connection !== this.connection) return;
      if (!this.hasSpoken) this.emit("output", { category: "stderr", output: `error: ${(error as Error).message}\n` });
      this.exitCode.value ??= 1;
      this.leave("ended");
    }
  }

  /** Takes up a run that another page has started, whose events the socket replays. */
  attach(socket: WebSocket, debugging: boolean): void {
    this.connect(socket, debugging);
  }

  /** Sends any request to the adapter of the latest run. */
  request<Body = unknown>(command: string, args?: object): Promise<Body> {
    return this.connection?.request<Body>(command, args) ?? Promise.reject(new Error("no program is running"));
  }

  readonly pause = (): void => this.tell("pause", thread);
  readonly continue = (): void => this.resume("continue");
  readonly next = (): void => this.resume("next");
  readonly stepIn = (): void => this.resume("stepIn");
  readonly stepOut = (): void => this.resume("stepOut");

  /** Replaces the breakpoints of a file. They take effect in a program that is running too. */
  setBreakpoints(path: string, wanted: { line: number; condition?: string }[]): void {
    const others = this.breakpoints.value.filter((b) => b.path !== path);
    this.breakpoints.value = [...others, ...wanted.map(({ line, condition }) => ({ path, line, condition }))];
    void this.sendBreakpoints(path);
  }

  toggleBreakpoint(path: string, line: number): void {
    const old = this.breakpoints.value.filter((b) => b.path === path);
    const kept = old.filter((b) => b.line !== line);
    this.setBreakpoints(path, kept.length < old.length ? kept : [...old, { line }]);
  }

  addWatch(expression: string): void {
    this.watches.value = [...new Set([...this.watches.value, expression])];
  }

  removeWatch(expression: string): void {
    this.watches.value = this.watches.value.filter((other) => other !== expression);
  }

  /** Draws a value at each stop. */
  addProbe(expression: string): void {
    this.probes.value = [...new Set([...this.probes.value, expression])];
  }

  removeProbe(expression: string): void {
    this.probes.value = this.probes.value.filter((other) => other !== expression);
    this.stopRecording(expression);
    this.tell("blazar.dropProbe", { expression });
  }

  /** Keeps a value in each round of the loop that starts or ends on a line, or else of the outermost around it. */
  record(expression: string, path: string, line: number): void {
    this.addProbe(expression);
    this.setRecorders([...this.recorders.value.filter((r) => r.expression !== expression), { expression, path, line }]);
  }

  stopRecording(expression: string): void {
    this.setRecorders(this.recorders.value.filter((r) => r.expression !== expression));
  }

  /** Gives a variable, or a part of one, the value of some text. */
  async assign(expression: string, value: string): Promise<void> {
    await this.request("setExpression", { expression, value, frameId: this.frame.value?.id });
    this.revision.value++;
  }

  /** Evaluates text in the selected frame. Only the console may change the program. */
  async evaluate(expression: string, context: "watch" | "hover" | "repl"): Promise<Shown> {
    const asked = { expression, context, frameId: this.frame.value?.id };
    try {
      const { result, ...rest } = await this.request<Shown & { result: string }>("evaluate", asked);
      return { ...rest, value: result };
    } finally {
      if (context === "repl") this.revision.value++;
    }
  }

  private setRecorders(recorders: Recorder[]): void {
    this.recorders.value = recorders;
    void this.sendRecorders();
  }

  private connect(socket: WebSocket, debugging: boolean): Connection {
    this.connection?.close();
    const connection: Connection = new Connection(
      socket,
      (name, body) => connection === this.connection && this.emit(name, body),
      () => connection === this.connection && this.leave("ended"),
    );
    this.connection = connection;
    batch(() => {
      this.debugging.value = debugging;
      this.exitCode.value = undefined;
      this.figuresUrl.value = undefined;
      this.hasSpoken = false;
      this.leave("running");
    });
    return connection;
  }

  private emit(event: string, body: unknown): void {
    this.hasSpoken ||= event === "output";
    for (const listener of this.listeners.get(event) ?? []) listener(body as never);
  }

  /** Sends a request whose failure only means that the program has moved on. */
  private tell(command: string, args?: object): void {
    this.request(command, args).catch(() => {});
  }

  private resume(command: string): void {
    if (this.state.value !== "paused") return;
    this.leave("running");
    this.tell(command, thread);
  }

  private leave(state: State): void {
    batch(() => {
      this.state.value = state;
      this.stop.value = undefined;
      this.frames.value = [];
      this.revision.value++;
    });
  }

  private async calls(): Promise<Frame[]> {
    const from = (startFrame: number) =>
      this.request<{ stackFrames: (Frame & Source)[]; totalFrames: number }>("stackTrace", {
        ...thread,
        startFrame,
        levels: endCalls,
      });
    const { stackFrames: inner, totalFrames } = await from(0);
    const outer = totalFrames > endCalls ? (await from(Math.max(endCalls, totalFrames - endCalls))).stackFrames : [];
    return [...inner, ...outer].map(({ id, name, source, line }) => ({ id, name, line, path: source?.path ?? "" }));
  }

  private async paused(stop: Stop): Promise<void> {
    const revision = ++this.revision.value;
    const frames = await this.calls().catch(() => undefined);
    if (!frames || revision !== this.revision.value) return;
    batch(() => {
      this.frames.value = frames;
      this.selected.value = 0;
      this.stop.value = stop;
      this.state.value = "paused";
      this.revision.value++;
    });
  }

  /** Whether a program is being debugged, and has not ended. */
  get isLive(): boolean {
    return this.debugging.value && (this.state.value === "running" || this.state.value === "paused");
  }

  private async sendBreakpoints(path: string): Promise<void> {
    if (!this.isLive) return;
    const sent = this.breakpoints.value.filter((b) => b.path === path);
    const breakpoints = sent.map(({ line, condition }) => ({ line, condition }));
    const answer = await this.request<{ breakpoints: { line?: number; message?: string }[] }>("setBreakpoints", {
      source: { path },
      breakpoints,
    }).catch(() => undefined);
    const placed = this.breakpoints.value.map((b) => {
      const found = answer?.breakpoints[sent.indexOf(b)];
      return found ? { ...b, line: found.line ?? b.line, problem: found.message } : b;
    });
    this.breakpoints.value = placed.filter(
      (b, i) => i === placed.findIndex((other) => other.path === b.path && other.line === b.line),
    );
  }

  private async sendRecorders(): Promise<void> {
    if (!this.debugging.value) return;
    await this.request("blazar.setRecorders", { recorders: this.recorders.value }).catch(() => {});
  }
}
