import { group, index, max, sort, sum } from "d3-array";
import { useMemo } from "preact/hooks";
import { Code } from "../../ui/Code";
import { Button, Empty } from "../../ui/controls";
import { type Column, DataTable } from "../../ui/DataTable";
import { duration, percent } from "../../ui/format";
import { useKeys } from "../../ui/hooks";
import type { Line, Place } from "../data";
import { Marks, markMeanings, Prose } from "../parts";
import { briefName, type Profile, type ViewProps } from "../profile";

/** A line of the file or, below one, a line of the advice on it. */
interface Row extends Place {
  text: string;
  figures?: Line;
  advice?: boolean;
}

/** Rows are equally high, so advice is broken into several. */
const adviceLine = /\S.{0,84}(?=\s|$)|\S+/g;

function rowsOf(profile: Profile, file: string): Row[] {
  const lines = profile.files.get(file) ?? [];
  const timed = index(lines, (line) => line.line);
  const advice = group(
    profile.rows(profile.data.advice).filter((item) => item.file === file),
    (item) => item.line,
  );
  const text = profile.text(file);
  const rows: Row[] = [
    ...text.map((text, i) => ({ file, line: i + 1, text, figures: timed.get(i + 1) })),
    ...lines
      .filter(({ line }) => text[line - 1] === undefined)
      .map((figures) => ({ file, line: figures.line, text: briefName(profile.function(figures.function)), figures })),
  ];
  return rows.flatMap((row) => {
    const notes = (advice.get(row.line) ?? []).flatMap(
      ({ text, cost }) => `${text} (${duration(cost)})`.match(adviceLine) ?? [],
    );
    return [row, ...notes.map((text) => ({ file, line: row.line, text, advice: true }))];
  });
}

export function Source({ profile }: ViewProps) {
  const files = useMemo(() => {
    const all = [...profile.files].map(([file, lines]) => ({
      file,
      time: sum(lines, (line) => line.time),
      library: Boolean(lines[0]?.library),
    }));
    return sort(
      all,
      (f) => f.library,
      (f) => -f.time,
    );
  }, [profile]);
  const file = profile.selection.value.place?.file ?? files[0]?.file ?? "";
  const rows = useMemo(() => rowsOf(profile, file), [profile, file]);
  const ranked = useMemo(() => hottestFirst(profile, file), [profile, file]);
  const rank = ranked.findIndex((line) => profile.isSelected(line));
  const goTo = (line?: Line) => line && profile.selectPlace(line);
  const [next, previous] = [() => goTo(ranked[rank + 1]), () => goTo(ranked[rank - 1])];
  useKeys({ n: next, p: previous });
  if (files.length === 0) {
    return <Empty title="This profile names no files">The Functions view lists what it has.</Empty>;
  }
  const options = (library: boolean) =>
    files
      .filter((f) => f.library === library)
      .map((f) => (
        <option key={f.file} value={f.file}>
          {percent(profile.fraction(f.time))} · {f.file}
        </option>
      ));
  const notes = [
    profile.text(file).length === 0 && "The text of this file was not found.",
    profile.data.flat && "Python's profiles time functions, not lines: each stands on its first line.",
    ranked.some((line) => line.onGPU) && `G: ${markMeanings.G}.`,
    ranked.some((line) => line.estimated) && `~: ${markMeanings["~"]}.`,
  ]
    .filter(Boolean)
    .join(" ");
  return (
    <>
      <div class="toolbar">
        <select
          aria-label="File"
          value={file}
          onChange={(event) => goTo(hottestFirst(profile, event.currentTarget.value)[0])}
        >
          {options(false)}
          {files.some((f) => f.library) && <optgroup label="Libraries">{options(true)}</optgroup>}
        </select>
        <span class="grow" />
        <Button disabled={rank <= 0} onClick={previous}>
          Hotter line
        </Button>
        <Button disabled={rank + 1 >= ranked.length} onClick={next}>
          Next hottest
        </Button>
      </div>
      <div class="source">
        <DataTable
          key={file}
          label="Source"
          rows={rows}
          rowHeight={21}
          columns={columnsOf(profile, rows, ranked[0]?.time ?? 0)}
          isSelected={(row) => profile.isSelected(row)}
          onSelect={(row) => profile.selectPlace(row)}
        />
      </div>
      {notes && <p class="note">{notes}</p>}
    </>
  );
}

const hottestFirst = (profile: Profile, file: string) => sort(profile.files.get(file) ?? [], (line) => -line.time);

const characterWidth = 7.3;

function columnsOf(profile: Profile, rows: Row[], hottest: number): Column<Row>[] {
  const figure = (title: string, width: number, cell: (line: Line) => string | false): Column<Row> => ({
    title,
    width,
    number: true,
    cell: ({ figures }) => figures && cell(figures),
  });
  const code = ({ file, text, figures, advice }: Row) => {
    if (advice)
      return (
        <span class="warning">
          <Prose text={text} />
        </span>
      );
    // The root spreads out the small shares, which most lines have.
    const heat = figures?.time ? Math.sqrt(figures.time / hottest) : 0;
    return (
      <span class="heat" style={{ "--heat": heat.toFixed(3), minWidth: `${width}px` }}>
        <Code file={file} text={text} />
      </span>
    );
  };
  const width = characterWidth * (max(rows, (row) => row.text.replaceAll("\t", "    ").length) ?? 0) + 32;
  return [
    {
      ...figure("With calls", 88, (line) => line.cumulative > line.time && profile.amount(line.cumulative)),
      hint: "With your own functions that the line calls",
    },
    {
      ...figure(profile.data.unit ? "Amount" : "Time", 76, (line) => line.time > 0 && profile.amount(line.time)),
      hint: "With the libraries and built-in functions that the line calls",
    },
    figure("Share", 62, (line) => line.time > 0 && percent(profile.fraction(line.time))),
    { title: "", width: 52, cell: (row) => <Marks line={row.figures} /> },
    { title: "Line", width: 54, number: true, cell: (row) => !row.advice && <span class="muted">{row.line}</span> },
    { title: "Source", cell: code },
  ];
}
