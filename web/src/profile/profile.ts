import { type Signal, signal } from "@preact/signals";
import { greatest, group, index } from "d3-array";
import { baseName, count, counted, duration, percent, printable, size } from "../ui/format";
import {
  type Calls,
  type Columns,
  type Data,
  type Figures,
  type FunctionRow,
  type GraphData,
  type Line,
  type Place,
  rowsOf,
} from "./data";
import { buildTree, type TreeNode } from "./tree";

/** What all views highlight: a line, and the function that it is in. */
export interface Selection {
  function?: FunctionRow;
  place?: Place;
}

export interface CallViews {
  tree: TreeNode;
  graphs: GraphData[];
}

export const samePlace = (a: Place, b?: Place) => a.file === b?.file && a.line === b.line;

/** No screen is wider, and generated files have lines of megabytes. */
const widestLine = 400;

/** One profile, with the state that its views share. A list is unpacked when a view first asks for it. */
export class Profile {
  readonly functions: FunctionRow[];
  readonly files: Map<string, Line[]>;
  readonly selection: Signal<Selection> = signal({});
  /** The node that the icicle and the sunburst are zoomed to. */
  readonly focus = signal<TreeNode>();
  readonly #unpacked = new Map<object, unknown[]>();
  readonly #texts = new Map<string, string[]>();
  readonly #sources: Map<string, { text: string }>;
  readonly #calls = signal<CallViews | "damaged">();
  #asked = false;

  constructor(
    readonly data: Data,
    private readonly readCalls: () => Promise<Calls>,
  ) {
    this.functions = this.rows(data.functions);
    for (const f of this.functions) f.name = printable(f.name);
    this.files = group(this.rows(data.lines), (line) => line.file);
    this.#sources = index(this.rows(data.sources), (source) => source.file);
    const line = this.rows(data.hottestLines)[0];
    const hottest = greatest(this.functions, (f) => f.own);
    if (line && !data.flat) this.selectPlace(line);
    else if (hottest) this.selectFunction(hottest);
  }

  rows<Row>(columns: Columns<Row>): Row[] {
    if (!this.#unpacked.has(columns)) this.#unpacked.set(columns, rowsOf(columns));
    return this.#unpacked.get(columns) as Row[];
  }

  /** The tree and the graphs, once they have arrived. They are read when a view first asks for them. */
  get calls(): CallViews | "damaged" | undefined {
    if (!this.#asked) {
      this.#asked = true;
      this.readCalls()
        .then(({ tree, graphs }) => ({ tree: buildTree(rowsOf(tree), this.functions), graphs }))
        .catch(() => "damaged" as const)
        .then((calls) => {
          this.#calls.value = calls;
        });
    }
    return this.#calls.value;
  }

  /** Whether Python's or Go's profiler made it, so that it knows nothing of kernels and threads. */
  get foreign(): boolean {
    return this.data.flat || this.data.uncounted;
  }

  function(at: number): FunctionRow {
    return this.functions[at] as FunctionRow;
  }

  line(place: Place): Line | undefined {
    return this.files.get(place.file)?.find((line) => line.line === place.line);
  }

  /** The lines of a file: none if its text is not known. */
  text(file: string): string[] {
    let lines = this.#texts.get(file);
    if (!lines) {
      const text = this.#sources.get(file)?.text.trimEnd();
      lines = text ? text.split(/\r?\n/).map((line) => line.slice(0, widestLine)) : [];
      this.#texts.set(file, lines);
    }
    return lines;
  }

  quote(place: Place): string {
    return this.text(place.file)[place.line - 1]?.trim() ?? "";
  }

  /** Selects a function, at its hottest line. */
  selectFunction(f: FunctionRow): void {
    const lines = this.files.get(f.file)?.filter((line) => this.function(line.function) === f) ?? [];
    this.selection.value = { function: f, place: greatest(lines, (line) => line.time) ?? (f.file ? f : undefined) };
  }

  /**
   * Selects a line. One without figures is taken to be in the function that starts last before it. So is the line that
   * defines a function, unless most of its time is spent outside that.
   */
  selectPlace(place: Place): void {
    if (!place.file) return;
    const line = this.line(place);
    const before = this.functions.filter((f) => f.file === place.file && f.line <= place.line);
    const last = greatest(before, (a, b) => a.line - b.line || a.own - b.own);
    const inLast = !line || (last?.line === line.line && 2 * last.cumulative >= line.time);
    this.selection.value = { function: inLast ? last : this.function(line.function), place };
  }

  isSelected(place: Place): boolean {
    return samePlace(place, this.selection.value.place);
  }

  /** Whether work that starts at a place, such as a kernel, is the selected line's or the selected function's. */
  coversSelection(place: Place): boolean {
    return this.isSelected(place) || (place.file !== "" && samePlace(place, this.selection.value.function));
  }

  /** Names what the profile measures. */
  get quantity(): string {
    const { measure, unit } = this.data;
    return unit ? measure || unit : `${measure} time`.trim();
  }

  /** Spells a time, or whatever else the profile measures. */
  amount(value: number): string {
    const { unit } = this.data;
    return unit === "" ? duration(value) : unit === "bytes" ? size(value) : count(value);
  }

  fraction(value: number): number {
    return this.data.total > 0 ? value / this.data.total : 0;
  }

  amountAndShare(value: number): string {
    return `${this.amount(value)} (${percent(this.fraction(value))})`;
  }

  /** The lines of a tooltip for a function, with its figures in some context. */
  describe(f: FunctionRow, figures: Omit<Figures, "primitive">): string[] {
    return [
      f.name,
      placeName(f),
      `Total ${this.amountAndShare(figures.cumulative)}`,
      `Own ${this.amountAndShare(figures.own)}`,
      this.data.uncounted ? "" : counted(figures.calls, "call"),
    ];
  }
}

export const placeName = (place: Place) => (place.file ? `${printable(baseName(place.file))}:${place.line}` : "");

/** Drops what makes the names of Python's built-in functions and of Go's look alike in a small space. */
export const briefName = ({ name }: FunctionRow) =>
  name
    .replace(/^<built-in method (?:builtins\.)?(.*)>$/, "$1")
    .replace(/^<method '(\w+)' of '([\w.]+)' objects>$/, "$2.$1")
    .replace(/\[go\.shape\..*\]/, "[…]")
    .replace(/^[\w.-]+\/(?:[\w.-]+\/)*(?=\w+\.)/, "");

/** Spells calls as cProfile does: where they differ, all of them and then the primitive ones. */
export const callsOf = ({ calls, primitive }: Figures) =>
  calls === primitive ? count(calls) : `${count(calls)}/${count(primitive)}`;

/** What every view takes. */
export interface ViewProps {
  profile: Profile;
  /** Goes to the selected line in its file. */
  showSource: () => void;
}
