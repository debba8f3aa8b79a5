// The open files.
import { EditorView } from "@codemirror/view";
import { batch, computed, signal } from "@preact/signals";
import { baseName } from "../ui/format";
import { api } from "./api";
import { Document } from "./document";
import { adoptDrafts } from "./drafts";
import { editorFor } from "./editor/setup";
import { enlarged } from "./layout";
import { remember } from "./memory";
import { choose, report } from "./widgets/dialogs";
import { isPicture, isWithin, moved, relative, workspace } from "./workspace";

/** What a tab shows: text, the picture in a file that has a stamp, or why the file cannot be shown. */
export type Content = Document | { stamp: string } | { problem: string };

export const tabs = remember("tabs", signal<string[]>([]));
export const activePath = remember("active tab", signal<string | undefined>(undefined));
/** A tab gets its content when it is first shown. */
export const contents = signal(new Map<string, Content>());

export function documentAt(path?: string): Document | undefined {
  const content = contents.value.get(path ?? "");
  return content instanceof Document ? content : undefined;
}

export const activeDocument = computed(() => documentAt(activePath.value));
export const documents = computed(() => [...contents.value.values()].filter((c) => c instanceof Document));

const loading = new Map<string, Promise<void>>();

async function read(path: string): Promise<Content> {
  try {
    if (!isPicture(path)) return await Document.open(path, editorFor);
    return { stamp: String(await api.stamps([path])) };
  } catch (error) {
    return { problem: (error as Error).message };
  }
}

function dispose(content?: Content): void {
  if (content instanceof Document) content.close();
}

function load(path: string): Promise<void> {
  const work = async () => {
    const content = await read(path);
    loading.delete(path);
    if (!tabs.value.includes(path)) return dispose(content);
    dispose(contents.value.get(path));
    contents.value = new Map(contents.value).set(path, content);
  };
  if (!loading.has(path)) loading.set(path, work());
  return loading.get(path) as Promise<void>;
}

/** Follows a file that has changed on disk. */
export const refreshTab = (path: string): Promise<void> => documentAt(path)?.refresh() ?? load(path);

export interface Position {
  /** Both count from 1. */
  line?: number;
  column?: number;
  /** Leaves the keyboard and the cursor where they are, since the user may be typing. */
  quietly?: boolean;
}

/** Shows a file, at a line if there is one. */
export async function openFile(path: string, { line, column = 1, quietly }: Position = {}): Promise<void> {
  batch(() => {
    if (!tabs.value.includes(path)) tabs.value = [...tabs.value, path];
    activePath.value = path;
    if (!quietly) enlarged.value = undefined;
  });
  if (!documentAt(path)) await load(path);
  await undefined; // the editor is put on the page first
  const view = documentAt(path)?.view;
  if (!view || activePath.value !== path) return;
  if (line) {
    const { from, to } = view.state.doc.line(Math.max(1, Math.min(line, view.state.doc.lines)));
    const anchor = Math.min(from + column - 1, to);
    const { top, bottom } = view.lineBlockAt(anchor);
    const { scrollTop, clientHeight } = view.scrollDOM;
    const inSight = top >= scrollTop && bottom + 24 <= scrollTop + clientHeight;
    view.dispatch({
      selection: quietly ? undefined : { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: inSight ? "nearest" : "center" }),
    });
  }
  if (!quietly) view.focus();
}

/** Shows a file by its absolute name, or says that it is out of reach. */
export function openAbsolute(name: string, position: Position): void {
  const path = relative(name);
  if (path !== undefined) void openFile(path, position);
  else report(`${name} is outside the opened folder.`);
}

/** Closes the tabs of a file or a folder without asking. */
export function dropTabs(within: string): void {
  const at = tabs.value.indexOf(activePath.value ?? "");
  const kept = new Map(contents.value);
  for (const [path, content] of kept) if (isWithin(path, within) && kept.delete(path)) dispose(content);
  batch(() => {
    tabs.value = tabs.value.filter((path) => !isWithin(path, within));
    contents.value = kept;
    if (!isWithin(activePath.value ?? "", within)) return;
    activePath.value = tabs.value[Math.min(at, tabs.value.length - 1)];
  });
  if (activePath.value) void openFile(activePath.value);
}

export async function closeTab(path: string): Promise<void> {
  await loading.get(path);
  const document = documentAt(path);
  // More may be typed while a save is on its way.
  while (document?.dirty.value) {
    const choice = await choose(`Save ${baseName(path)}?`, "It has changes that are not saved.", ["Save", "Discard"]);
    if (choice === "Discard") break;
    if (!choice || !(await document.save())) return;
  }
  dropTabs(path);
}

export function moveTabs(from: string, to: string): void {
  // A tab at the new name shows a file that was deleted.
  if (tabs.value.some((path) => isWithin(path, to))) dropTabs(to);
  batch(() => {
    for (const document of documents.value) {
      if (isWithin(document.path, from)) document.moveTo(moved(document.path, from, to));
    }
    contents.value = new Map([...contents.value].map(([path, content]) => [moved(path, from, to), content]));
    tabs.value = tabs.value.map((path) => moved(path, from, to));
    activePath.value &&= moved(activePath.value, from, to);
  });
}

export function stepTab(by: number): void {
  const next = tabs.value.at((tabs.value.indexOf(activePath.value ?? "") + by) % tabs.value.length);
  if (next) void openFile(next);
}

export async function saveCopy(document: Document): Promise<void> {
  const copy = await document.saveCopy();
  if (copy) await openFile(copy);
}

/** Saves every edited file. It shows the first that could not be saved. */
export async function saveAll(): Promise<boolean> {
  await Promise.all(loading.values());
  for (const document of documents.value) {
    if (document.dirty.value && !(await document.save())) {
      await openFile(document.path);
      return false;
    }
  }
  return true;
}

/** Opens what was open before, whatever has unsaved text, and the file that the command line named. */
export function restoreTabs(): void {
  const drafts = adoptDrafts();
  const reloaded = sessionStorage.getItem("opened") === location.pathname;
  sessionStorage.setItem("opened", location.pathname);
  tabs.value = [...new Set([...tabs.value, ...drafts])];
  for (const path of drafts) void load(path);
  const first = (!reloaded && workspace.file) || activePath.value || tabs.value[0];
  if (first) void openFile(first);
}
