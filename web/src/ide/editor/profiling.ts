// The latest profile in the gutter: the time of each line, and what the compiler says of it.
import type { Extension, Text } from "@codemirror/state";
import { Decoration, EditorView, gutter } from "@codemirror/view";
import { group, max } from "d3-array";
import type { Line } from "../../profile/data";
import { markMeanings } from "../../profile/parts";
import type { Profile } from "../../profile/profile";
import { showTip } from "../../ui/controls";
import { duration, percent } from "../../ui/format";
import { profile, profiledFile, remarks } from "../runner";
import { element, lineMarks, Marker } from "./marks";

interface Note {
  line: number;
  profile: Profile;
  figures?: Line;
  /** From 0 to 1, for the file's hottest line. */
  heat: number;
  remarks: string[];
  advice: string[];
}

/** Leaves out the lines that no longer read as when they were measured. */
function notesOf(edited: string, doc: Text): Note[] {
  const measured = profile.value;
  const file = [...(measured?.files.keys() ?? [])].find((name) => profiledFile(name) === edited);
  if (!measured || !file) return [];
  const byLine = <Item extends { file: string; line: number }>(items: Item[]) =>
    group(
      items.filter((item) => item.file === file || item.file === edited),
      (item) => item.line,
    );
  const timed = (measured.files.get(file) ?? []).filter((line) => line.cumulative > 0 || line.time > 0);
  const [figures, said, advised] = [byLine(timed), byLine(remarks.value), byLine(measured.rows(measured.data.advice))];
  const hottest = max(timed, (line) => line.time) || 1;
  const unchanged = (line: number) =>
    line >= 1 && line <= doc.lines && doc.line(line).text.trim().startsWith(measured.quote({ file, line }));
  return [...new Set([...figures.keys(), ...said.keys(), ...advised.keys()])].filter(unchanged).map((line) => ({
    line,
    profile: measured,
    figures: figures.get(line)?.[0],
    // The root spreads out the small shares, which most lines have.
    heat: Math.sqrt((figures.get(line)?.[0]?.time ?? 0) / hottest),
    remarks: said.get(line)?.flatMap(({ text }) => text.split("\n")) ?? [],
    advice: advised.get(line)?.map(({ text, cost }) => `${text} (${duration(cost)})`) ?? [],
  }));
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

function drawNote({ profile, figures, heat, remarks, advice }: Note): HTMLElement {
  const sign = element(`remark${advice.length > 0 ? " advised" : ""}`, advice.length > 0 ? "!" : "i");
  const title = advice.length > 0 ? "Advice" : "The compiler's remarks";
  return element(
    "line-note",
    figures ? drawTime(profile, figures, heat) : element("line-time"),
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
      markers: (view) => marks.ranges(view.state, (note) => new Marker(note, drawNote)),
    }),
    EditorView.editorAttributes.compute([marks.field], (state) => ({
      class: state.field(marks.field).length > 0 ? "profiled" : "",
    })),
    EditorView.decorations.compute([marks.field], (state) => marks.ranges(state, heat)),
  ];
}
