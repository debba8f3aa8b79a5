// What comes back after a reload or a restart. Blazar keeps it; the tab's own storage only bridges a reload, for
// the changes of the last moment.
import { type Signal, signal } from "@preact/signals";
import { api, online } from "./api";
import { workspace } from "./workspace";

/** Another folder may be served from the same port later. */
const bridge = `unsent ${workspace.dir}`;
const retryDelay = 3000;
/** A request that takes longer than this may be stuck in a broken tunnel. */
const patience = 1000;
/** The most that a browser still sends for a page that has closed. */
const lastWords = 60_000;

const known = new Map<string, unknown>(Object.entries(workspace.state));
/** The values are worked out when they are sent, since a text changes with every key. */
const unsent = new Map<string, () => unknown>();
let timer: ReturnType<typeof setTimeout> | undefined;
let sending = Promise.resolve();
let sendingSince = Number.POSITIVE_INFINITY;

/** Why the latest change could not be kept. */
export const memoryProblem = signal<string>();

export const recall = <Value>(key: string): Value | undefined =>
  ((unsent.has(key) ? unsent.get(key)?.() : known.get(key)) ?? undefined) as Value | undefined;

export const recalledKeys = (): string[] => [...new Set([...known.keys(), ...unsent.keys()])].filter(recall);

/** Keeps a value once there has been a pause in the changes. Null forgets it. Values are sent in order. */
export function keep(key: string, value: () => unknown, delay = 300): void {
  unsent.delete(key);
  unsent.set(key, value);
  sendAfter(delay);
}

function sendAfter(delay: number): void {
  clearTimeout(timer);
  timer = setTimeout(() => {
    sending = sending.then(send);
  }, delay);
}

async function send(): Promise<void> {
  sendingSince = performance.now();
  try {
    for (const [key, work] of [...unsent]) {
      const value = work();
      await api.keep(key, JSON.stringify(value));
      known.set(key, value);
      if (unsent.get(key) === work) unsent.delete(key);
    }
    memoryProblem.value = undefined;
  } catch (error) {
    memoryProblem.value = (error as Error).message;
    sendAfter(retryDelay);
  }
  sendingSince = Number.POSITIVE_INFINITY;
}

/** Restores a signal, and keeps each later value. */
export function remember<Value>(key: string, state: Signal<Value>): Signal<Value> {
  state.value = recall<Value>(key) ?? state.value;
  let last = state.value;
  state.subscribe((value) => {
    if (value !== last) keep(key, () => value ?? null);
    last = value;
  });
  return state;
}

const unsentValues = (): [string, unknown][] => [...unsent].map(([key, work]) => [key, work()]);

for (const [key, value] of JSON.parse(sessionStorage.getItem(bridge) ?? "[]")) keep(key, () => value);
sessionStorage.removeItem(bridge);

addEventListener("beforeunload", (event) => {
  const isStuck = memoryProblem.value || !online.value || performance.now() - sendingSince > patience;
  if (unsent.size > 0 && (isStuck || JSON.stringify(unsentValues()).length > lastWords / 3)) {
    event.preventDefault();
  }
});
addEventListener("pagehide", () => {
  const values = unsentValues();
  for (const [key, value] of values) api.keep(key, JSON.stringify(value), true).catch(() => {});
  sessionStorage.setItem(bridge, JSON.stringify(values));
});
