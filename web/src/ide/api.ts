// The requests that internal/ide answers.
import { signal } from "@preact/signals";

/** Whether the latest request reached Blazar. */
export const online = signal(true);

/** What the statuses of refusals mean. */
export const Status = { missing: 404, changed: 412, charset: 422 } as const;

/** A request that failed, with words for the user. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number): error is Refusal =>
  error instanceof Refusal && error.status === status;

type Query = Record<string, string>;

async function ask(method: string, name: string, query: Query = {}, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(`api/${name}?${new URLSearchParams(query)}`, { method, ...init }).catch(() => {
    online.value = false;
    throw new Refusal(0, "Blazar does not answer.");
  });
  if (!response.ok) throw new Refusal(response.status, (await response.text()).trim());
  return response;
}

const json = async <Result>(response: Promise<Response>): Promise<Result> => (await response).json();

export interface Entry {
  name: string;
  folder?: boolean;
}

export interface Saved {
  /** Identifies the file's content. It is "" for a file that does not exist. */
  version: string;
  /** Names the charset and the line ends. */
  format: string;
}

export interface FileText extends Saved {
  text: string;
}

export const api = {
  list: (path: string) => json<Entry[]>(ask("GET", "list", { path })),
  files: () => json<{ paths: string[]; partial: boolean }>(ask("GET", "files")),
  stamps: (paths: string[]) => json<string[]>(ask("POST", "stamps", {}, { body: JSON.stringify(paths) })),
  read: (path: string) => json<FileText>(ask("GET", "file", { path })),
  /** The format is for a file that does not exist. */
  save: (path: string, version: string, body: string, format: string, asUTF8 = false) =>
    json<Saved>(ask("PUT", "file", { path, version, format, ...(asUTF8 && { utf8: "" }) }, { body })),
  create: (path: string, isFolder: boolean) => ask("POST", "create", { path, ...(isFolder && { folder: "" }) }),
  rename: (path: string, to: string) => ask("POST", "rename", { path, to }),
  delete: (path: string) => ask("DELETE", "file", { path }),
  keep: (key: string, body: string, keepalive = false) => ask("PUT", "state", { key }, { body, keepalive }),
  run: () => json<{ debugging: boolean; followed: boolean } | null>(ask("GET", "run")),
  stop: () => ask("POST", "stop"),
};

export const openSocket = (name: string): WebSocket =>
  new WebSocket(new URL(name, location.href).href.replace(/^http/, "ws"));
