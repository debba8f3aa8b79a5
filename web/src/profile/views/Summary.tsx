import { sum } from "d3-array";
import { useMemo } from "preact/hooks";
import { Code } from "../../ui/Code";
import { DataTable } from "../../ui/DataTable";
import { count, counted, duration, percent, size } from "../../ui/format";
import type { Line } from "../data";
import { Card, figure, Marks, Prose, placeColumn, selectsPlaces, shareColumn } from "../parts";
import { briefName, type Profile, placeName, type ViewProps } from "../profile";
import { FunctionTable } from "./Functions";
import { KernelTable } from "./Kernels";

const mostRows = 10;
const mostKernels = 5;

const heaviest = <Row,>(rows: Row[], weight: (row: Row) => number, most: number) =>
  rows.toSorted((a, b) => weight(b) - weight(a)).slice(0, most);

export function Summary(props: ViewProps) {
  const { profile } = props;
  const { data } = profile;
  const lines = data.flat ? [] : profile.rows(data.hottestLines);
  const rest = data.total - sum(lines, (line) => line.time);
  const kernels = useMemo(
    () => heaviest(profile.rows(data.kernels), (kernel) => kernel.time, mostKernels),
    [profile, data],
  );
  const functions = useMemo(() => heaviest(profile.functions, (f) => f.own, mostRows), [profile]);
  return (
    <div class="cards">
      {data.ending && <p class="warning ending">The run ended early: {data.ending}</p>}
      <dl class="tiles">
        {totals(profile).map(([name, value, note]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
            <dd>{note}</dd>
          </div>
        ))}
      </dl>
      {profile.rows(data.advice).length > 0 && <AdviceList {...props} />}
      {lines.length > 0 && (
        <Card
          title="Hottest lines"
          note={
            profile.fraction(rest) >= 0.01
              ? `${profile.amountAndShare(rest)} is on other lines, or on none: see the functions below.`
              : undefined
          }
        >
          <DataTable
            label="Hottest lines"
            rows={lines}
            columns={[
              shareColumn<Line>(profile, "Share", (line) => line.time),
              figure<Line>(
                data.unit ? "Amount" : "Time",
                (line) => line.time,
                (time) => profile.amount(time),
              ),
              { title: "", width: 56, cell: (line) => <Marks line={line} /> },
              placeColumn,
              {
                title: "Source",
                cell: (line) => (
                  <Code file={line.file} text={profile.quote(line) || briefName(profile.function(line.function))} />
                ),
              },
            ]}
            {...selectsPlaces(props)}
          />
        </Card>
      )}
      {kernels.length > 0 && (
        <Card title="Longest kernels">
          <KernelTable {...props} rows={kernels} />
        </Card>
      )}
      <Card title="Hottest functions" note={data.flat ? "Python's profiles time functions, not lines." : undefined}>
        <FunctionTable {...props} rows={functions} sortBy="Own" />
      </Card>
    </div>
  );
}

function totals(profile: Profile): [name: string, value: string, note: string][] {
  const { data } = profile;
  const tiles: ReturnType<typeof totals> = [];
  const tile = <Row,>(
    name: string,
    rows: Row[],
    describe: (total: (of: (row: Row) => number) => number) => [string, string],
  ) => {
    if (rows.length > 0) tiles.push([name, ...describe((of) => sum(rows, of))]);
  };
  const functions = counted(profile.functions.length, "function");
  if (data.measure || data.unit) {
    tiles.push([profile.quantity, profile.amount(data.total), data.duration ? `in ${duration(data.duration)}` : ""]);
  } else {
    tiles.push(["Run", duration(Math.max(data.duration, data.total)), "by the clock"]);
  }
  tiles.push(
    data.uncounted
      ? ["Sampled", functions, "calls were not counted"]
      : ["Calls", count(sum(profile.functions, (f) => f.calls)), `of ${functions}`],
  );
  tile("Kernels", profile.rows(data.kernels), (total) => [
    duration(total((k) => k.time)),
    counted(
      total((k) => k.calls),
      "launch",
      "launches",
    ),
  ]);
  tile("Compiling", profile.rows(data.compilations), (total) => [
    duration(total((c) => c.time)),
    `${count(total((c) => c.misses))} of ${count(total((c) => c.requests))} not cached`,
  ]);
  tile("Allocated", profile.rows(data.allocations), (total) => [
    size(total((a) => a.bytes)),
    counted(
      total((a) => a.count),
      "array",
    ),
  ]);
  tile("Transfers", profile.rows(data.transfers), (total) => [
    duration(total((t) => t.time)),
    size(total((t) => t.bytes)),
  ]);
  return tiles;
}

function AdviceList({ profile, showSource }: ViewProps) {
  return (
    <Card title="Advice">
      <ul class="advice">
        {profile.rows(profile.data.advice).map((advice) => (
          <li key={placeName(advice) + advice.text}>
            <button
              type="button"
              onClick={() => {
                profile.selectPlace(advice);
                showSource();
              }}
            >
              <span class="cost">
                {percent(profile.fraction(advice.cost))}
                <span class="muted">{duration(advice.cost)}</span>
              </span>
              <span class="grow">
                <Prose text={advice.text} />
              </span>
              <span class="link">{placeName(advice)}</span>
            </button>
          </li>
        ))}
      </ul>
    </Card>
  );
}
