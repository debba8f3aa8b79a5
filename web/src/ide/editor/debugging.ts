// The debugger in the editor: breakpoints, the current line, values on hover, and the menu on a name.
import { syntaxTree } from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import {
  type BlockInfo,
  closeHoverTooltips,
  Decoration,
  EditorView,
  gutter,
  hasHoverTooltips,
  hoverTooltip,
  lineNumbers,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import { hoverCard } from "../../debug/panels";
import type { Breakpoint } from "../../debug/session";
import { shorten } from "../../ui/format";
import { showSide } from "../layout";
import { failure, paused, session } from "../runner";
import { askText } from "../widgets/dialogs";
import { type MenuItem, showMenu } from "../widgets/Menu";
import { goToDefinition } from "./language";
import { element, lineMarks, Marker } from "./marks";

const breakpointsIn = (file: string) => session.breakpoints.value.filter(({ path }) => path === file);

export const conditionHint = "i == 8, or in a kernel pos == [3, 4]";

/** Sets a breakpoint, or changes the condition of one. */
export function setCondition(file: string, line: number, condition: string): void {
  const others = breakpointsIn(file).filter((other) => other.line !== line);
  session.setBreakpoints(file, [...others, { line, condition: condition || undefined }]);
}

export async function editCondition(file: string, line: number): Promise<void> {
  const old = breakpointsIn(file).find((breakpoint) => breakpoint.line === line)?.condition ?? "";
  const condition = await askText(`Stop on line ${line} when`, "Set", old, undefined, conditionHint);
  if (condition !== undefined) setCondition(file, line, condition);
}

function breakpointItems(file: string, line: number): MenuItem[] {
  const has = breakpointsIn(file).some((breakpoint) => breakpoint.line === line);
  return [
    { name: has ? "Remove breakpoint" : "Add breakpoint", keys: "F9", run: () => session.toggleBreakpoint(file, line) },
    {
      name: has ? "Edit condition…" : "Add conditional breakpoint…",
      keys: "Shift+F9",
      run: () => editCondition(file, line),
    },
  ];
}

function drawBreakpoint({ condition, problem }: Breakpoint): HTMLElement {
  const dot = element(`breakpoint${condition ? " conditional" : ""}${problem ? " unplaced" : ""}`);
  dot.role = "img";
  dot.title = problem ?? (condition ? `Breakpoint when ${condition}` : "Breakpoint");
  return dot;
}

function breakpoints(file: string): Extension {
  const marks = lineMarks(() => breakpointsIn(file));
  const lineOf = (view: EditorView, block: BlockInfo) => view.state.doc.lineAt(block.from).number;
  const domEventHandlers = {
    click(view: EditorView, block: BlockInfo) {
      session.toggleBreakpoint(file, lineOf(view, block));
      return true;
    },
    contextmenu(view: EditorView, block: BlockInfo, event: Event) {
      showMenu(event as MouseEvent, breakpointItems(file, lineOf(view, block)));
      return true;
    },
  };
  const followEdits = ({ docChanged, state }: ViewUpdate) => {
    if (!docChanged) return;
    const placed = state.field(marks.field).map(({ from, item }) => ({ ...item, line: state.doc.lineAt(from).number }));
    const lines = (list: Breakpoint[]) => list.map(({ line }) => line).join();
    if (lines(placed) === lines(breakpointsIn(file))) return;
    session.setBreakpoints(file, [...new Map(placed.map((one) => [one.line, one])).values()]);
  };
  const markers = (view: EditorView) => marks.ranges(view, (item) => new Marker(item, drawBreakpoint));
  return [
    marks.extension,
    gutter({ class: "breakpoint-gutter", markers, domEventHandlers, renderEmptyElements: true }),
    lineNumbers({ domEventHandlers }),
    EditorView.updateListener.of(followEdits),
  ];
}

interface Highlight {
  line: number;
  style: string;
  message?: string;
}

/** Marks the line where the program stands, or, until the next edit, where it has failed. */
function currentLine(file: string): Extension {
  const marks = lineMarks((): Highlight[] => {
    const [frame, stop, failed] = [session.frame.value, session.stop.value, failure.value];
    if (frame?.path !== file)
      return failed?.file === file ? [{ ...failed, style: "failed", message: failed.text }] : [];
    if (session.selected.value > 0) return [{ line: frame.line, style: "calling" }];
    return [{ line: frame.line, style: stop?.reason === "exception" ? "failed" : "paused", message: stop?.text }];
  });
  const draw = ({ style, message }: Highlight) =>
    Decoration.line({ class: `line-${style}`, attributes: message ? { "data-message": shorten(message, 200) } : {} });
  const forgetFailure = ({ docChanged }: ViewUpdate) => {
    if (docChanged && failure.value?.file === file) failure.value = undefined;
  };
  return [
    marks.extension,
    EditorView.decorations.of((view) => marks.ranges(view, draw)),
    EditorView.updateListener.of(forgetFailure),
  ];
}

/** The selection if it holds a position, or else the variable there, with the objects that it is a field of. */
function expressionAt(state: EditorState, position: number): { from: number; to: number; text: string } | undefined {
  const { from, to, empty } = state.selection.main;
  const line = state.doc.lineAt(position);
  if (!empty && from <= position && position <= to) {
    return from >= line.from && to <= line.to ? { from, to, text: state.sliceDoc(from, to) } : undefined;
  }
  const word = state.wordAt(position);
  if (!word || !syntaxTree(state).resolveInner(word.from, 1).name.startsWith("variableName")) return undefined;
  const owners =
    state.sliceDoc(Math.max(line.from, word.from - 200), word.from).match(/(?:[A-Za-z_]\w*\.)*$/)?.[0] ?? "";
  return { from: word.from - owners.length, to: word.to, text: owners + state.sliceDoc(word.from, word.to) };
}

/** A value is shown only for as long as it holds. */
const closesStaleValues = () =>
  ViewPlugin.define((view) => ({
    destroy: session.revision.subscribe(() =>
      queueMicrotask(() => hasHoverTooltips(view.state) && view.dispatch({ effects: closeHoverTooltips })),
    ),
  }));

const valueOnHover = () =>
  hoverTooltip(async ({ state }, position) => {
    const found = paused.value ? expressionAt(state, position) : undefined;
    const dom = found && (await hoverCard(session, found.text));
    return found && dom ? { pos: found.from, end: found.to, above: true, create: () => ({ dom }) } : null;
  });

/** Anywhere but on a name, and with Shift, the browser's own menu opens. */
const menuOnNames = (file: string) =>
  EditorView.domEventHandlers({
    contextmenu(event, view) {
      const position = view.posAtCoords(event) ?? view.state.selection.main.head;
      const found = expressionAt(view.state, position);
      if (!found || event.shiftKey) return false;
      const [name, line] = [shorten(found.text, 24), view.state.doc.lineAt(position).number];
      const watch = () => {
        session.addWatch(found.text);
        showSide("Debug");
      };
      showMenu(event, [
        { name: `Add watch on ${name}`, run: watch },
        { name: `Probe ${name} at each stop`, run: () => session.addProbe(found.text) },
        { name: `Record ${name} in every iteration`, run: () => session.record(found.text, file, line) },
        { name: "Go to definition", keys: "F12", run: () => goToDefinition(view, position), apart: true },
        { name: "Copy", run: () => navigator.clipboard.writeText(found.text) },
        ...breakpointItems(file, line).map((item, i) => ({ ...item, apart: i === 0 })),
      ]);
      return true;
    },
  });

/** Takes the absolute name of the editor's file. */
export const debugging = (file: string): Extension => [
  breakpoints(file),
  currentLine(file),
  valueOnHover(),
  closesStaleValues(),
  menuOnNames(file),
];
