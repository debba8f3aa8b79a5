// Starts and stops programs, and has the rest of the page follow them.
import { computed, effect, signal, untracked } from "@preact/signals";
import { Session } from "../debug/session";
import type { Calls, Data } from "../profile/data";
import { Profile } from "../profile/profile";
import { api, online, openSocket } from "./api";
import { bottomTab, showBottom, showSide, showViews } from "./layout";
import { remember } from "./memory";
import { activePath, documents, openFile, saveAll } from "./tabs";
import { report } from "./widgets/dialogs";
import { absolute, isProgram, isWithin, moved, parentOf, relative, resolve, workspace } from "./workspace";

export type Mode = "run" | "debug" | "profile";

interface Note {
  file: string;
  line: number;
  text: string;
}

export interface Remark extends Note {
  /** The line as it read when it was compiled. */
  source: string;
}

/** The body of an output event. An error has a place. */
export interface Printed {
  category: string;
  output: string;
  source?: { path: string };
  line?: number;
}

const retryDelay = 2000;

export const session = new Session();
export const busy = computed(() => session.state.value === "running" || session.state.value === "paused");
export const paused = computed(() => session.state.value === "paused");
export const stopping = signal(false);
/** Counts the runs that this page has followed. */
export const runNumber = signal(0);
/** Set when another tab has taken the run, or the connection broke. */
const cutOff = signal(false);
/** Whether the program goes on without this page. */
export const detached = computed(() => cutOff.value && session.exitCode.value === undefined);
export const profile = signal<Profile>();
export const remarks = signal<Remark[]>([]);
export const failure = signal<Note>();

export const device = remember("device", signal(workspace.devices[0]));
export const precision = remember("precision", signal<"single" | "double">("single"));
export const argumentsOf = remember("arguments", signal<Record<string, string>>({}));
/** The program to run whatever is being edited, or "". */
export const pinned = remember("pinned", signal(""));
export const lastProgram = remember("last program", signal(""));
remember("breakpoints", session.breakpoints);
remember("watches", session.watches);
remember("probes", session.probes);
remember("recorders", session.recorders);

let profiledFolder = ".";
/** Describes the run that the remarks are about. They need a fresh compilation, so the same run does not ask again. */
let remarkedOn = "";

/** The absolute name of a file of the profile. */
export const profiledFile = (name: string): string => resolve(profiledFolder, name);

/** What the buttons start. */
export const program = computed(() => {
  const active = activePath.value ?? "";
  return pinned.value || (isProgram(active) ? active : lastProgram.value);
});

/** Splits at blanks, except within quotes. */
function words(line: string): string[] {
  const parts = /"([^"]*)"|'([^']*)'|(["'])/g;
  const unquote = (_: string, double?: string, single?: string, lone?: string) => {
    if (lone) throw new Error(`The arguments have a ${lone} that is not closed.`);
    return double ?? single ?? "";
  };
  return (line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(parts, unquote));
}

function connect(name: string): WebSocket {
  const [socket, number] = [openSocket(name), ++runNumber.value];
  cutOff.value = false;
  failure.value = undefined;
  socket.addEventListener("close", ({ wasClean }) => {
    if (!wasClean && number === runNumber.value) cutOff.value = true;
  });
  return socket;
}

/** Saves what was edited, and runs the program in place of any other. */
export async function start(mode: Mode): Promise<void> {
  const path = program.value;
  try {
    const args = words(argumentsOf.value[path] ?? "");
    if (!(await saveAll())) return;
    lastProgram.value = path;
    const cwd = absolute(parentOf(path));
    const settings = { device: device.value, precision: precision.value };
    const subject = JSON.stringify([path, args, settings, documents.value.map(({ diskVersion }) => diskVersion)]);
    const how = {
      noDebug: mode !== "debug",
      profile: mode === "profile",
      remarks: mode === "run" && subject !== remarkedOn,
    };
    if (mode !== "debug") remarkedOn = subject;
    showBottom("Output");
    await session.start(connect("dap/start"), { program: absolute(path), args, cwd, ...settings, ...how });
  } catch (error) {
    report(error);
  }
}

export async function stop(): Promise<void> {
  stopping.value = true;
  await api.stop().catch(report);
  stopping.value = false;
  if (detached.value) await follow();
}

/** Takes up the latest run, if there is one. Unless it insists, it leaves one that another tab follows. */
export async function follow(insist = true): Promise<void> {
  const number = runNumber.value;
  const run = await api.run().catch(() => undefined);
  if (run && (insist || !run.followed) && number === runNumber.value)
    session.attach(connect("dap/follow"), run.debugging);
}

export function clearProfile(): void {
  profile.value = undefined;
  [remarks.value, remarkedOn] = [[], ""];
  if (bottomTab.value === "Profile") bottomTab.value = "Output";
}

/** Has what refers to a file or a folder follow it to a new name, or go with it. */
export function moveBreakpoints(from: string, to?: string): void {
  const follows = <Item extends { path: string }>(item: Item): Item[] => {
    const path = relative(item.path);
    if (path === undefined || !isWithin(path, from)) return [item];
    return to ? [{ ...item, path: absolute(moved(path, from, to)) }] : [];
  };
  session.breakpoints.value = session.breakpoints.value.flatMap(follows);
  session.recorders.value = session.recorders.value.flatMap(follows);
  for (const name of [pinned, lastProgram])
    if (isWithin(name.value, from)) name.value = to ? moved(name.value, from, to) : "";
  const given = Object.entries(argumentsOf.value);
  if (to) argumentsOf.value = Object.fromEntries(given.map(([path, text]) => [moved(path, from, to), text]));
}

/** Makes the panes and the editor follow what happens in a run. */
export function followRuns(): void {
  session.on("blazar.profile", ({ data, calls }: { data: Data; calls: Calls }) => {
    profiledFolder = parentOf(lastProgram.value);
    profile.value = new Profile(data, async () => calls);
    showBottom("Profile");
  });
  session.on("blazar.remarks", (body: { remarks: Remark[] }) => {
    remarks.value = body.remarks;
  });
  session.on("blazar.figures", () => {
    const probing = session.debugging.value && session.probes.value.length > 0;
    showViews(probing ? "Probes" : "Figures");
  });
  session.on("output", ({ category, output, source, line }: Printed) => {
    const text = output.match(/error: (.*)/)?.[1];
    if (category !== "stderr" || !source || !line || !text || failure.value || stopping.value) return;
    failure.value = { file: source.path, line, text };
    if (bottomTab.value === "Profile") showBottom("Output");
    const path = relative(source.path);
    if (path) void openFile(path, { line, quietly: true });
  });
  let lastPaused = 0;
  effect(() => {
    const frame = session.frame.value;
    const path = frame && relative(frame.path);
    untracked(() => {
      if (path) void openFile(path, { line: frame.line, quietly: true });
      if (!frame || lastPaused === runNumber.value) return;
      lastPaused = runNumber.value;
      showSide("Debug");
      if (session.probes.value.length > 0) showViews("Probes");
    });
  });
  let probes = session.probes.value.length;
  session.probes.subscribe(({ length }) => {
    if (length > probes) showViews("Probes");
    probes = length;
  });
  void follow();
  setInterval(() => cutOff.value && online.value && follow(false), retryDelay);
  // After a long break, the server may not know yet that the old connection is gone.
  online.subscribe((isOnline) => isOnline && cutOff.value && follow());
}
