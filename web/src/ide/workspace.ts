// The opened folder. A "path" is relative to it and has slashes; the debugger and the profiler use absolute names.
import { readPart } from "../ui/document";

interface Workspace {
  dir: string;
  /** The file that the command line named, or "". */
  file: string;
  devices: string[];
  state: Record<string, unknown>;
}

export const workspace = await readPart<Workspace>("workspace");

const prefix = workspace.dir.replace(/\/?$/, "/");
const onWindows = !prefix.startsWith("/");

export const absolute = (path: string): string => (onWindows ? (prefix + path).replaceAll("/", "\\") : prefix + path);

/** The path of an absolute name, if that is in the folder. */
export function relative(name: string): string | undefined {
  const slashed = onWindows ? name.replaceAll("\\", "/") : name;
  return slashed.startsWith(prefix) ? slashed.slice(prefix.length) : undefined;
}

/** The absolute name of a file that a program has named, which ran in a folder. */
export function resolve(folder: string, name: string): string {
  if (/^(?:[a-z]:)?[\\/]/i.test(name)) return name;
  const parts = prefix.split("/").slice(0, -1);
  for (const part of `${folder}/${name}`.split(onWindows ? /[\\/]/ : "/")) {
    if (part === "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join(onWindows ? "\\" : "/");
}

export const uriOf = (path: string): string =>
  `file://${onWindows ? "/" : ""}${(prefix + path).split("/").map(encodeURIComponent).join("/")}`;

export const nameInURI = (uri: string): string => decodeURIComponent(new URL(uri).pathname).slice(onWindows ? 1 : 0);

/** The folder that holds a path. The opened folder is ".". */
export const parentOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || ".";

export const childOf = (folder: string, name: string): string => (folder === "." ? name : `${folder}/${name}`);

/** Whether a path is another, or is below it. */
export const isWithin = (path: string, other: string): boolean => path === other || path.startsWith(`${other}/`);

/** What a path becomes when a file or a folder moves. */
export const moved = (path: string, from: string, to: string): string =>
  isWithin(path, from) ? to + path.slice(from.length) : path;

export const isPicture = (path: string): boolean => /\.(png|jpe?g|gif|bmp|webp|tiff?|exr|hdr|p[bgpnaf]m)$/i.test(path);

export const isProgram = (path: string): boolean => /\.q$/i.test(path);
