import { useMemo, useRef, useState } from "preact/hooks";
import { Empty } from "../../ui/controls";
import { type Column, DataTable } from "../../ui/DataTable";
import { count, counted } from "../../ui/format";
import { onKeys } from "../../ui/hooks";
import type { FunctionRow } from "../data";
import { figure, placeColumn, shareColumn } from "../parts";
import { briefName, callsOf, type ViewProps } from "../profile";

export function Functions(props: ViewProps) {
  const all = props.profile.functions;
  const [search, setSearch] = useState("");
  const toolbar = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => {
    const words = search.toLowerCase().split(/\s+/);
    return all.filter((f) => {
      const text = `${f.name} ${f.file}:${f.line}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
  }, [all, search]);
  const leave = () => toolbar.current?.parentElement?.querySelector("table")?.focus({ preventScroll: true });
  return (
    <>
      <div class="toolbar" ref={toolbar}>
        <input
          type="search"
          aria-label="Search functions"
          placeholder="Search names and files"
          size={34}
          spellcheck={false}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
          onKeyDown={onKeys({ ArrowDown: leave, Enter: leave })}
        />
        <span class="muted">
          {rows.length < all.length && `${count(rows.length)} of `}
          {counted(all.length, "function")}
        </span>
      </div>
      <FunctionTable {...props} rows={rows} sortBy="Total" />
      {rows.length === 0 && <Empty title="No function matches">Each word must be part of a name or a file.</Empty>}
    </>
  );
}

/** cProfile's six columns. */
export function FunctionTable({
  profile,
  showSource,
  rows,
  sortBy,
}: ViewProps & { rows: FunctionRow[]; sortBy: string }) {
  const amount = (title: string, hint: string, key: (f: FunctionRow) => number): Column<FunctionRow> => ({
    ...figure(title, key, (value) => profile.amount(value), 88),
    hint,
  });
  const ifCounted = (column: Column<FunctionRow>) => (profile.data.uncounted ? [] : [column]);
  const columns: Column<FunctionRow>[] = [
    {
      title: "Function",
      key: (f) => briefName(f).toLowerCase(),
      cell: (f) => <span title={f.name}>{briefName(f)}</span>,
    },
    placeColumn,
    ...ifCounted({
      title: "Calls",
      hint: "ncalls: all calls, then those that were not recursive",
      width: 110,
      number: true,
      key: (f) => f.calls,
      cell: callsOf,
    }),
    amount("Own", "tottime: without the functions that it calls", (f) => f.own),
    ...ifCounted(amount("Own/call", "The mean of all calls", (f) => f.own / Math.max(f.calls, 1))),
    amount("Total", "cumtime: with the functions that it calls", (f) => f.cumulative),
    ...ifCounted(
      amount(
        "Total/call",
        "The mean of the calls that were not recursive",
        (f) => f.cumulative / Math.max(f.primitive, 1),
      ),
    ),
    sortBy === "Own"
      ? shareColumn(profile, "Own share", (f) => f.own)
      : shareColumn(profile, "Total share", (f) => f.cumulative),
  ];
  const selected = profile.selection.value.function;
  return (
    <DataTable
      label="Functions"
      rows={rows}
      columns={columns}
      sortBy={sortBy}
      isSelected={(f) => f === selected}
      onSelect={(f) => profile.selectFunction(f)}
      onOpen={showSource}
    />
  );
}
