// The language server: errors while typing, completion, documentation and definitions.
import { type Diagnostic, forEachDiagnostic, setDiagnosticsEffect } from "@codemirror/lint";
import {
  hoverTooltips,
  LSPClient,
  LSPPlugin,
  serverCompletion,
  serverDiagnostics,
  signatureHelp,
} from "@codemirror/lsp-client";
import type { Extension } from "@codemirror/state";
import { EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { signal } from "@preact/signals";
import DOMPurify from "dompurify";
import { online, openSocket } from "../api";
import { openAbsolute } from "../tabs";
import { report } from "../widgets/dialogs";
import { nameInURI, uriOf } from "../workspace";
import { quasarLanguage } from "./quasar";

export interface Problem extends Pick<Diagnostic, "severity" | "message"> {
  path: string;
  line: number;
  column: number;
}

/** The errors and warnings of the open files. */
export const problems = signal<Problem[]>([]);

/** Documentation quotes the user's comments, so it gets no links, images or styles. */
const documentation = {
  ALLOWED_TAGS: "p br pre code span em strong ul ol li hr table thead tbody tr th td".split(" "),
  ALLOWED_ATTR: ["class"],
};

const client = new LSPClient({
  rootUri: uriOf(""),
  timeout: 60_000,
  sanitizeHTML: (html) => DOMPurify.sanitize(html, documentation),
  highlightLanguage: () => quasarLanguage,
  extensions: [serverCompletion(), hoverTooltips(), signatureHelp(), serverDiagnostics()],
});

const reconnectDelay = 2000;

/** Connects now, and again whenever the connection has broken. */
export function connectLanguage(): void {
  const socket = openSocket("lsp");
  const opened = new Promise((resolve) => socket.addEventListener("open", resolve));
  client.connect({
    send: (message) => void opened.then(() => socket.send(message)),
    subscribe(handler) {
      socket.onmessage = ({ data }) => handler(data);
    },
    unsubscribe() {
      socket.onmessage = null;
    },
  });
  client.initializing.catch(() => {}); // the socket closes as well
  const retry = () => setTimeout(() => (online.value ? connectLanguage() : retry()), reconnectDelay);
  socket.addEventListener("close", () => {
    client.disconnect();
    retry();
  });
}

/** Has the open files checked again, since one that they import may have changed. */
export function filesChanged(): void {
  client.notification("workspace/didChangeWatchedFiles", { changes: [] });
}

interface Location {
  uri: string;
  range: { start: { line: number; character: number } };
}

export async function goToDefinition(view: EditorView, at = view.state.selection.main.head): Promise<void> {
  const plugin = LSPPlugin.get(view);
  if (!plugin) return;
  client.sync();
  const asked = { textDocument: { uri: plugin.uri }, position: plugin.toPosition(at) };
  try {
    const found = [
      await client.request<object, Location | Location[] | null>("textDocument/definition", asked),
    ].flat()[0];
    if (!found) return report("There is no definition to go to. Point at a library function for its documentation.");
    const { line, character } = found.range.start;
    openAbsolute(nameInURI(found.uri), { line: line + 1, column: character + 1 });
  } catch (error) {
    report(error);
  }
}

const listsProblems = (path: string) =>
  ViewPlugin.define(() => {
    const set = (found: Problem[]) => {
      const others = problems.peek().filter((problem) => problem.path !== path);
      if (found.length > 0 || others.length < problems.peek().length) problems.value = [...others, ...found];
    };
    const update = ({ state, transactions }: ViewUpdate) => {
      if (!transactions.some(({ effects }) => effects.some((one) => one.is(setDiagnosticsEffect)))) return;
      const found: Problem[] = [];
      forEachDiagnostic(state, ({ severity, message }, from) => {
        const line = state.doc.lineAt(from);
        found.push({ path, line: line.number, column: from - line.from + 1, severity, message });
      });
      set(found);
    };
    return { update, destroy: () => set([]) };
  });

const jumps: Extension = [
  EditorView.clickAddsSelectionRange.of((event) => event.altKey),
  EditorView.domEventHandlers({
    click(event, view) {
      if (event.ctrlKey || event.metaKey) void goToDefinition(view, view.posAtCoords(event, false));
    },
  }),
];

export const languageServer = (path: string): Extension => [
  client.plugin(uriOf(path), "quasar"),
  listsProblems(path),
  jumps,
];
