// The folders that are unfolded in the file tree, and the changes that can be made there.
import { computed, signal } from "@preact/signals";
import { baseName } from "../ui/format";
import { api, type Entry } from "./api";
import { remember } from "./memory";
import { moveBreakpoints } from "./runner";
import { documents, dropTabs, moveTabs, openFile } from "./tabs";
import { askText, choose, report } from "./widgets/dialogs";
import { childOf, isWithin, moved, parentOf } from "./workspace";

export interface Row {
  path: string;
  name: string;
  depth: number;
  folder: boolean;
  unfolded: boolean;
}

const unfolded = remember("unfolded", signal<string[]>([]));
export const listings = signal(new Map<string, Entry[]>());
/** The row that the keys and the buttons act on. */
export const chosenPath = signal<string>();

export const rows = computed(() => {
  const [all, open] = [[] as Row[], new Set(unfolded.value)];
  const add = (parent: string, depth: number) => {
    for (const { name, folder = false } of listings.value.get(parent) ?? []) {
      const path = childOf(parent, name);
      all.push({ path, name, depth, folder, unfolded: folder && open.has(path) });
      if (folder && open.has(path)) add(path, depth + 1);
    }
  };
  add(".", 0);
  return all;
});

export const shownFolders = computed(() => [".", ...rows.value.filter((row) => row.unfolded).map((row) => row.path)]);

/** Reads a folder, and those below it that are unfolded but not yet read. */
export async function listFolder(path: string): Promise<void> {
  const entries = await api.list(path);
  listings.value = new Map(listings.value).set(path, entries);
  const unread = shownFolders.value.filter((below) => parentOf(below) === path && !listings.value.has(below));
  await Promise.allSettled(unread.map(listFolder));
}

export function toggleFolder(path: string): void {
  const others = unfolded.value.filter((other) => other !== path);
  const opens = others.length === unfolded.value.length;
  unfolded.value = opens ? [...others, path] : others;
  if (opens) listFolder(path).catch(report);
}

/** Unfolds and reads the folders above a path, and chooses it. */
async function reveal(path: string): Promise<void> {
  const above = path.split("/").map((_, i, parts) => parts.slice(0, i).join("/") || ".");
  unfolded.value = [...new Set([...unfolded.value, ...above.slice(1)])];
  await Promise.allSettled(above.map(listFolder));
  chosenPath.value = path;
}

/** Asks for a name, and makes a file or a folder beside or in the chosen row. */
export async function create(isFolder: boolean): Promise<void> {
  const row = rows.value.find(({ path }) => path === chosenPath.value);
  const parent = !row ? "." : row.folder ? row.path : parentOf(row.path);
  const suggestion = childOf(parent, isFolder ? "folder" : "untitled.q");
  const path = await askText(isFolder ? "New folder" : "New file", "Create", suggestion, (path) =>
    api.create(path, isFolder),
  );
  if (!path) return;
  await reveal(path);
  if (!isFolder) await openFile(path);
}

export async function rename(from: string): Promise<void> {
  const to = await askText(`Rename or move ${baseName(from)}`, "Rename", from, async (to) => {
    if (to === from) return;
    const stranded = documents.value.find(({ path, dirty }) => isWithin(path, to) && dirty.value);
    if (stranded) throw new Error(`Cannot rename ${from}: ${stranded.path} is open with unsaved text.`);
    await api.rename(from, to);
    moveBreakpoints(from, to);
    moveTabs(from, to);
  });
  if (!to || to === from) return;
  unfolded.value = unfolded.value.map((path) => moved(path, from, to));
  await Promise.allSettled([listFolder(parentOf(from)), reveal(to)]);
}

export async function remove({ path, name, folder }: Row): Promise<void> {
  const unsaved = documents.value.some((document) => isWithin(document.path, path) && document.dirty.value);
  const lost = `${folder ? "The folder and all that it holds" : "The file"} will be gone for good`;
  if (!(await choose(`Delete ${name}?`, `${lost}${unsaved ? ", and so will unsaved text" : ""}.`, ["Delete"]))) return;
  try {
    await api.delete(path);
    dropTabs(path);
    moveBreakpoints(path);
    await listFolder(parentOf(path));
  } catch (error) {
    report(error);
  }
}
