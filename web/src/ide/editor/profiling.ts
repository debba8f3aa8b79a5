// The gutter of the latest runs: the time of each line, and what the compiler says of it.
import type { Extension, Text } from "@codemirror/state";
import { Decoration, EditorView, gutter } from "@codemirror/view";
import { max } from "d3-array";
import type { Line } from "../../profile/data";
import { markMeanings } from "../../profile/parts";
import type { Profile } from "../../profile/profile";
import { showTip } from "../../ui/controls";
import { duration, percent } from "../../ui/format";
import { profile, profiledFile, remarks } from "../runner";
import { element, lineMarks, Marker } from "./marks";

interface Note {
  line: number;
  timing?: { profile: Profile; figures: Line };
  /** From 0 to 1, for the file's hottest line. */
  heat: number;
  remarks: string[];
  advice: string[];
}

/** Leaves out the lines that no longer read as when they were measured or compiled. */
function notesOf(edited: string, doc: Text): Note[] {
  const notes = new Map<number, Note>();
  const amend = (line: number, quoted: string, change: (note: Note) => unknown) => {
    if (line < 1 || line > doc.lines || !doc.line(line).text.trim().startsWith(quoted.trim())) return;
    if (!notes.has(line)) notes.set(line, { line, heat: 0, remarks: [], advice: [] });
    change(notes.get(line) as Note);
  };
  for (const { file, line, source, text } of remarks.value) {
    if (file === edited) amend(line, source, (note) => note.remarks.push(...text.split("\n")));
  }
  const measured = profile.value;
  const file = [...(measured?.files.keys() ?? [])].find((name) => profiledFile(name) === edited);
  if (!measured || !file) return [...notes.values()];

  const timed = (measured.files.get(file) ?? []).filter((line) => line.cumulative > 0 || line.time > 0);
  const hottest = max(timed, (line) => line.time) || 1;
  for (const figures of timed) {
    // The root spreads out the small shares, which most lines have.
    const measures = { timing: { profile: measured, figures }, heat: Math.sqrt(figures.time / hottest) };
    amend(figures.line, measured.quote(figures), (note) => Object.assign(note, measures));
  }
  for (const item of measured.rows(measured.data.advice)) {
    const text = `${item.text} (${duration(item.cost)})`;
    if (item.file === file) amend(item.line, measured.quote(item), (note) => note.advice.push(text));
  }
  return [...notes.values()];
}

function explained(shown: HTMLElement, lines: string[]): HTMLElement {
  shown.ariaLabel = lines.filter(Boolean).join("\n");
  shown.onmousemove = (event) => showTip(event, lines);
  shown.onmouseleave = () => showTip();
  return shown;
}

function drawTime(profile: Profile, line: Line, heat: number): HTMLElement {
  const { time, cumulative, onGPU, estimated } = line;
  const calls = cumulative > time;
  const shown = element(
    `line-time${heat < 0.1 && !calls ? " slight" : ""}${calls ? " calls" : ""}`,
    onGPU ? element("mark gpu", "G") : "",
    element("amount", `${estimated ? "~" : ""}${duration(Math.max(time, cumulative))}`),
    element("part", percent(profile.fraction(Math.max(time, cumulative)))),
  );
  shown.onclick = () => profile.selectPlace(line);
  return explained(shown, [
    `Line ${line.line}: ${profile.amountAndShare(time)}`,
    calls ? `With your own functions that it calls: ${profile.amountAndShare(cumulative)}` : "",
    onGPU ? `G: ${markMeanings.G}` : "",
    estimated ? `~: ${markMeanings["~"]}` : "",
  ]);
}

function drawNote({ timing, heat, remarks, advice }: Note): HTMLElement {
  const sign = element(`remark${advice.length > 0 ? " advised" : ""}`, advice.length > 0 ? "!" : "i");
  const title = advice.length > 0 ? "Advice" : "The compiler's remarks";
  return element(
    "line-note",
    timing ? drawTime(timing.profile, timing.figures, heat) : "",
    advice.length + remarks.length > 0 ? explained(sign, [title, ...advice, ...remarks]) : element("no-remark"),
  );
}

/** Takes the absolute name of the editor's file. */
export function profiling(file: string): Extension {
  const marks = lineMarks((doc) => notesOf(file, doc));
  const heat = ({ heat }: Note) =>
    Decoration.line({ class: "line-heat", attributes: { style: `--heat: ${heat.toFixed(3)}` } });
  return [
    marks.extension,
    gutter({
      class: "profile-gutter",
      markers: (view) => marks.ranges(view, (note) => new Marker(note, drawNote)),
    }),
    EditorView.editorAttributes.compute([marks.field], (state) => ({
      class: state.field(marks.field).some(({ item }) => item.timing) ? "profiled" : "",
    })),
    EditorView.decorations.of((view) => marks.ranges(view, heat)),
  ];
}
