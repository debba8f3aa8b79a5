import { batch, type Signal, signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Answer, Answers, Cut, FigurePart, Input, Pair, Question, SceneUpdate, Stage, WindowPart } from "./scene";

/** Where an image is looked at: the centre as fractions of its width and height, and the zoom beyond what fits. */
export interface Camera {
  x: number;
  y: number;
  zoom: number;
}

/** What the figures of one link have in common. */
export interface Link {
  camera: Signal<Camera | undefined>;
  cut: Signal<Cut | undefined>;
  limits: Signal<{ x: Pair; y: Pair } | undefined>;
}

/** A connection to the figures of one run. It keeps what it last had when the program goes away. */
export class Hub {
  readonly connection = signal<"opening" | "open" | "closed">("opening");
  readonly stage = signal<Stage>("running");
  readonly failure = signal("");
  readonly windows = signal<WindowPart[]>([]);
  readonly figures = signal(new Map<string, FigurePart>());

  private readonly base: URL;
  private readonly socket: WebSocket;
  private readonly unsent: string[] = [];
  private readonly watches = new Map<number, (answer: never) => void>();
  private readonly links = new Map<string, Link>();
  private described = new Map<string, WindowPart>();
  private lastWatch = 0;
  private lastStamp = 0;

  /** The base is the address of live.Hub, whose path ends in a slash. It may be relative to the page. */
  constructor(base: string) {
    this.base = new URL(base, location.href);
    this.socket = new WebSocket(new URL(`socket${this.base.search}`, this.base).href.replace(/^http/, "ws"));
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => {
      this.connection.value = "open";
      for (const message of this.unsent.splice(0)) this.socket.send(message);
    };
    this.socket.onclose = () => {
      this.connection.value = "closed";
    };
    this.socket.onmessage = (event) => this.receive(event.data);
    this.watch("scene", (update) => this.update(update)).ask({ figure: "" });
  }

  /** Leaves. A program whose viewers have all left takes its windows for closed. */
  close(): void {
    this.socket.close();
  }

  /** Has the answer to a question delivered whenever it changes, at most once for each frame of the screen. */
  watch<Kind extends keyof Answers>(kind: Kind, deliver: (answer: Answer<Kind>) => void) {
    const watch = ++this.lastWatch;
    this.watches.set(watch, deliver);
    return {
      ask: (question: Question) => this.send({ watch, ask: { ...question, kind } }),
      drop: () => {
        this.watches.delete(watch);
        this.send({ watch, drop: true });
      },
    };
  }

  /** Tells the program what the user has done, and returns the stamp that the control will have once it knows. */
  post(input: Input): number {
    this.lastStamp = Math.max(this.lastStamp + 1, Date.now() * 1000);
    this.send({ input: { ...input, stamp: this.lastStamp } });
    return this.lastStamp;
  }

  closeWindow(name: string): void {
    this.send({ close: name });
    this.windows.value = this.windows.value.filter((window) => window.name !== name);
  }

  link(name: string): Link {
    const link = this.links.get(name) ?? { camera: signal(), cut: signal(), limits: signal() };
    this.links.set(name, link);
    return link;
  }

  exportAddress(kind: "png" | "svg", question: Question): string {
    const address = new URL(`export${this.base.search}`, this.base);
    address.searchParams.set("view", JSON.stringify({ ...question, kind }));
    return address.href;
  }

  private send(message: object): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
    else if (this.socket.readyState === WebSocket.CONNECTING) this.unsent.push(JSON.stringify(message));
  }

  private receive(data: ArrayBuffer): void {
    const [watch = 0, length = 0] = new Uint32Array(data, 0, 2);
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 8, length)));
    // A hidden tab has no frames, so nothing more is made for it.
    requestAnimationFrame(() => this.send({ watch, ack: true }));
    this.watches.get(watch)?.({ ...header, payload: new Uint8Array(data, 8 + length) } as never);
  }

  private update({ stage, failure, windows, changed, figures }: SceneUpdate): void {
    const known = this.figures.value;
    const parts = Object.entries(figures).map(([id, part]) => (part ?? known.get(id)) as FigurePart);
    this.described = new Map(windows.map((name) => [name, (changed[name] ?? this.described.get(name)) as WindowPart]));
    batch(() => {
      this.stage.value = stage;
      this.failure.value = failure;
      this.windows.value = [...this.described.values()];
      if (parts.length === known.size && parts.every((part) => part === known.get(part.id))) return;
      this.figures.value = new Map(parts.map((part) => [part.id, part]));
      const used = new Set(parts.map((part) => part.link));
      for (const name of this.links.keys()) if (!used.has(name)) this.links.delete(name);
    });
  }
}

/** Returns the latest answer to a question, which may be to an earlier one. While there is no question, nothing comes. */
export function useWatch<Kind extends keyof Answers>(hub: Hub, kind: Kind, question: Question | false | undefined) {
  const [answer, setAnswer] = useState<Answer<Kind>>();
  const watch = useRef<ReturnType<Hub["watch"]>>(undefined);
  const wanted = Boolean(question);
  useLayoutEffect(() => {
    watch.current = wanted ? hub.watch(kind, setAnswer) : undefined;
    return watch.current?.drop;
  }, [hub, wanted]);
  useLayoutEffect(() => {
    if (question) watch.current?.ask(question);
  }, [hub, JSON.stringify(question)]);
  return answer;
}
