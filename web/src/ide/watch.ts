// Follows the disk by asking, which also works on network drives and shows when Blazar is out of reach.
import { api, online } from "./api";
import { filesChanged } from "./editor/language";
import { contents, refreshTab } from "./tabs";
import { listFolder, shownFolders } from "./tree";

const interval = 1500;
const longestPause = 10_000;
let stamps = new Map<string, string | undefined>();

async function look(): Promise<void> {
  const folders = shownFolders.value;
  const paths = [...folders, ...contents.value.keys()];
  const found = await api.stamps(paths).catch(() => undefined);
  online.value = found !== undefined;
  if (!found) return;
  const before = stamps;
  stamps = new Map(paths.map((path, i) => [path, found[i]]));
  // What has just been opened is read again too: it may have changed before its first stamp was taken.
  if (paths.some((path, i) => before.has(path) && before.get(path) !== found[i])) filesChanged();
  await Promise.allSettled(
    paths.map((path, i) => before.get(path) !== found[i] && (i < folders.length ? listFolder : refreshTab)(path)),
  );
}

export async function watchDisk(): Promise<never> {
  for (;;) {
    const start = performance.now();
    if (!document.hidden) await look();
    // A huge folder that a program keeps filling must not take all the time.
    const pause = Math.max(interval, 5 * (performance.now() - start));
    await new Promise<void>((resolve) => {
      const wake = () => {
        removeEventListener("focus", wake);
        resolve();
      };
      addEventListener("focus", wake);
      setTimeout(wake, Math.min(pause, longestPause));
    });
  }
}
