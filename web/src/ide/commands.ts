// Everything that the user can ask for by a button, a key or the list of commands.
import { gotoLine, openSearchPanel } from "@codemirror/search";
import type { EditorView } from "@codemirror/view";
import { editCondition } from "./editor/debugging";
import { goToDefinition } from "./editor/language";
import { changeTheme, showBottom, togglePane } from "./layout";
import { showKeys } from "./panes/Keys";
import { showPalette } from "./panes/Palette";
import { busy, clearProfile, detached, paused, profile, program, remarks, session, start, stop } from "./runner";
import { activeDocument, activePath, closeTab, saveAll, saveCopy, stepTab } from "./tabs";
import { create, rename } from "./tree";
import { absolute, isProgram } from "./workspace";

export interface Command {
  name: string;
  run: () => unknown;
  /** Ctrl stands for ⌘ too. */
  keys?: string;
  /** Whether it can be done now. */
  when?: () => unknown;
}

const onMac = /Mac|iPhone|iPad/.test(navigator.platform);
export const spellKeys = (keys = ""): string => (onMac ? keys.replace("Ctrl+", "⌘") : keys);

const canStart = () => program.value;
const isPaused = () => paused.value;
const hasTab = () => activePath.value;

const inEditor = (run: (view: EditorView) => unknown) => ({
  when: () => activeDocument.value,
  run: () => activeDocument.value && run(activeDocument.value.view),
});

const atCursor = (run: (file: string, line: number) => unknown) => ({
  ...inEditor(({ state }) => run(absolute(activePath.value ?? ""), state.doc.lineAt(state.selection.main.head).number)),
  when: () => activeDocument.value && isProgram(activePath.value ?? ""),
});

/** Of two commands with the same keys, the first that can be done is meant. */
export const commands = {
  run: { name: "Run", keys: "Ctrl+Enter", when: canStart, run: () => start("run") },
  continue: { name: "Continue", keys: "F5", when: isPaused, run: () => session.continue() },
  debug: { name: "Debug", keys: "F5", when: () => canStart() && !busy.value, run: () => start("debug") },
  profile: { name: "Profile", keys: "Ctrl+Shift+Enter", when: canStart, run: () => start("profile") },
  stop: { name: "Stop", keys: "Shift+F5", when: () => busy.value || detached.value, run: () => stop() },
  pause: {
    name: "Pause",
    keys: "F6",
    when: () => session.debugging.value && session.state.value === "running",
    run: () => session.pause(),
  },
  over: { name: "Step over", keys: "F10", when: isPaused, run: () => session.next() },
  into: { name: "Step in", keys: "F11", when: isPaused, run: () => session.stepIn() },
  out: { name: "Step out", keys: "Shift+F11", when: isPaused, run: () => session.stepOut() },
  breakpoint: {
    name: "Add or remove a breakpoint",
    keys: "F9",
    ...atCursor((file, line) => session.toggleBreakpoint(file, line)),
  },
  condition: { name: "Set a conditional breakpoint", keys: "Shift+F9", ...atCursor(editCondition) },
  clearProfile: {
    name: "Clear the profile",
    when: () => profile.value || remarks.value.length,
    run: () => clearProfile(),
  },
  open: { name: "Open a file", keys: "Ctrl+P", run: () => showPalette("") },
  palette: { name: "List the commands", keys: "F1", run: () => showPalette(">") },
  newFile: { name: "New file", keys: "Alt+N", run: () => create(false) },
  newFolder: { name: "New folder", run: () => create(true) },
  save: { name: "Save", keys: "Ctrl+S", ...inEditor(() => activeDocument.value?.save()) },
  saveAll: { name: "Save all", keys: "Ctrl+Shift+S", run: () => saveAll() },
  saveCopy: { name: "Save a copy", ...inEditor(() => activeDocument.value && saveCopy(activeDocument.value)) },
  revert: {
    name: "Drop unsaved changes",
    when: () => activeDocument.value?.dirty.value,
    run: () => activeDocument.value?.revert(),
  },
  rename: { name: "Rename or move this file", when: hasTab, run: () => rename(activePath.value ?? "") },
  close: { name: "Close the tab", keys: "Alt+W", when: hasTab, run: () => closeTab(activePath.value ?? "") },
  nextTab: { name: "Next tab", keys: "Alt+PageDown", when: hasTab, run: () => stepTab(1) },
  previousTab: { name: "Previous tab", keys: "Alt+PageUp", when: hasTab, run: () => stepTab(-1) },
  find: { name: "Find and replace", ...inEditor(openSearchPanel) },
  line: { name: "Go to a line", keys: "Ctrl+L", ...inEditor(gotoLine) },
  definition: { name: "Go to definition", keys: "F12", ...inEditor(goToDefinition) },
  problems: { name: "Show the problems", run: () => showBottom("Problems") },
  side: { name: "Show or hide the side pane", keys: "Ctrl+B", run: () => togglePane("side") },
  bottom: { name: "Show or hide the output", keys: "Ctrl+J", run: () => togglePane("bottom") },
  views: { name: "Show or hide the figures", run: () => togglePane("views") },
  theme: { name: "Change the theme", run: () => changeTheme() },
  keys: { name: "Keyboard", run: () => showKeys() },
} satisfies Record<string, Command>;

export const allCommands = (): Command[] => Object.values(commands);
export const isPossible = (command: Command): boolean => !command.when || Boolean(command.when());

/** Takes the keys before the editor and the browser do, also when they cannot act: F5 must never reload by chance. */
export function bindKeys(): void {
  const handle = (event: KeyboardEvent) => {
    const { ctrlKey, metaKey, altKey, shiftKey, key = "" } = event;
    const held = [(onMac ? metaKey : ctrlKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift"];
    const keys = [...held.filter(Boolean), key.length === 1 ? key.toUpperCase() : key].join("+");
    const meant = allCommands().filter((command) => command.keys === keys);
    if (meant.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    if (!document.querySelector("dialog[open]")) meant.find(isPossible)?.run();
  };
  addEventListener("keydown", handle, { capture: true });
}
