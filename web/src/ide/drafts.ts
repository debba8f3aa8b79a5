// Unsaved text. Each page keeps its own, so that two tabs on one folder cannot overwrite each other's.
import { keep, recall, recalledKeys } from "./memory";

export interface Draft {
  /** That of the file that the text started from. */
  version: string;
  text: string;
  /** When it was last edited. */
  time?: number;
}

const prefix = "draft ";
/** No path holds this. What follows it in a key names a page. */
const separator = "//";
const page = Math.random().toString(36).slice(2);

const keyOf = (path: string): string => prefix + path + separator + page;

export const draftOf = (path: string): Draft | undefined => recall<Draft>(keyOf(path));

export const keepDraft = (path: string, draft: () => Draft | null, delay?: number): void =>
  keep(keyOf(path), draft, delay);

/** A name for a copy of a file, with a word before its extension. */
export const copyName = (path: string, word: string): string => path.replace(/(\.[^./]*)?$/, `_${word}$1`);

/** Takes over the drafts of other pages, and returns their paths. Of two for one file, the older becomes a copy. */
export function adoptDrafts(): string[] {
  const keys = recalledKeys().filter((key) => key.startsWith(prefix));
  const found = keys.map((key) => ({ key, draft: recall<Draft>(key) as Draft }));
  const adopted = new Map<string, Draft>();
  for (const { key, draft } of found.sort((a, b) => (b.draft.time ?? 0) - (a.draft.time ?? 0))) {
    const original = key.slice(prefix.length).split(separator)[0] as string;
    let path = original;
    for (let copy = 1; adopted.has(path) && adopted.get(path)?.text !== draft.text; copy++) {
      path = copyName(original, `unsaved${copy}`);
    }
    if (!adopted.has(path)) adopted.set(path, path === original ? draft : { ...draft, version: "" });
  }
  // Values are sent in order, so the old ones go only once the new ones are safe.
  for (const [path, draft] of adopted) keepDraft(path, () => draft);
  for (const key of keys) keep(key, () => null);
  return [...adopted.keys()];
}
