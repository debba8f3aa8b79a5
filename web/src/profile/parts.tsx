// The cells and columns that several views have.
import type { ComponentChildren, FunctionComponent } from "preact";
import { Code } from "../ui/Code";
import { Damaged, Empty } from "../ui/controls";
import type { Column } from "../ui/DataTable";
import { percent } from "../ui/format";
import type { Line, Place } from "./data";
import { type CallViews, type Profile, placeName, type ViewProps } from "./profile";

export function Share({ fraction }: { fraction: number }) {
  return (
    <span class="share">
      <span class="bar">
        <span style={{ width: percent(Math.min(fraction, 1)) }} />
      </span>
      {percent(fraction)}
    </span>
  );
}

export const markMeanings = {
  G: "ran on a GPU",
  "~": "an estimated share of a loop that was timed as a whole",
};

export function Marks({ line }: { line?: Line }) {
  return (
    <>
      {line?.onGPU && (
        <abbr class="mark gpu" title={markMeanings.G}>
          G
        </abbr>
      )}
      {line?.estimated && (
        <abbr class="mark" title={markMeanings["~"]}>
          ~
        </abbr>
      )}
    </>
  );
}

/** Advice, in which backticks enclose code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`]*)`/).map((part, i) => (i % 2 ? <code>{part}</code> : part))}</>;
}

export function Card({ title, note, children }: { title: string; note?: string; children: ComponentChildren }) {
  return (
    <section class="card">
      <h2>{title}</h2>
      {children}
      {note && <p class="note">{note}</p>}
    </section>
  );
}

export function figure<Row>(
  title: string,
  key: (row: Row) => number,
  spell: (value: number) => ComponentChildren,
  width = 84,
): Column<Row> {
  return { title, width, number: true, key, cell: (row) => spell(key(row)) };
}

export function shareColumn<Row>(profile: Profile, title: string, key: (row: Row) => number): Column<Row> {
  return figure(title, key, (value) => <Share fraction={profile.fraction(value)} />, 132);
}

export const placeColumn: Column<Place> = {
  title: "Line",
  width: 150,
  key: (place) => `${place.file}:${String(place.line).padStart(10)}`,
  cell: (place) => (
    <span class="muted" title={place.file}>
      {placeName(place)}
    </span>
  ),
};

export function quoteColumn(profile: Profile): Column<Place> {
  return { title: "Source", cell: (place) => <Code file={place.file} text={profile.quote(place)} /> };
}

/** Links a table whose rows are lines to the selection. */
export const selectsPlaces = ({ profile, showSource }: ViewProps) => ({
  isSelected: (place: Place) => profile.isSelected(place),
  onSelect: (place: Place) => profile.selectPlace(place),
  onOpen: showSource,
});

export type CallViewProps = CallViews & { profile: Profile };

/** Makes a view wait for the tree and the graphs. */
export const withCalls =
  (View: FunctionComponent<CallViewProps>) =>
  ({ profile }: ViewProps) => {
    const { calls } = profile;
    if (!calls) return <Empty title="Working out the calls">A large profile takes a few seconds.</Empty>;
    return calls === "damaged" ? <Damaged /> : <View profile={profile} {...calls} />;
  };
