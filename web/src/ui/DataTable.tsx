import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { onKeys, useSize } from "./hooks";

export interface Column<Row> {
  title: string;
  hint?: string;
  /** In pixels. Columns without one share what is left. */
  width?: number;
  /** A number is set to the right, and sorts the largest first. */
  number?: boolean;
  cell: (row: Row) => ComponentChildren;
  /** Makes the column sortable. */
  key?: (row: Row) => number | string;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  /** The title of the column to sort by at first. */
  sortBy?: string;
  rowHeight?: number;
  isSelected: (row: Row) => boolean;
  onSelect: (row: Row) => void;
  /** Follows a double click or Enter. */
  onOpen?: () => void;
}

const headHeight = 32;
const spareRows = 8;
const leastFreeWidth = 110;

/** A table of any length: only the rows in sight exist. It keeps the selected row in sight. */
export function DataTable<Row>(props: Props<Row>) {
  const { label, columns, rowHeight = 30, isSelected, onSelect, onOpen } = props;
  const [order, setOrder] = useState({ title: props.sortBy, descending: true });
  const sortedBy = columns.find((column) => column.title === order.title);
  // The columns are new in each render, but sort as before.
  const rows = useMemo(() => sorted(props.rows, sortedBy?.key, order.descending), [props.rows, order]);

  // Several rows may stand for one selection. The keys move on from the one that was chosen here.
  const [chosen, setChosen] = useState<Row>();
  const chosenAt = chosen !== undefined && isSelected(chosen) ? rows.indexOf(chosen) : -1;
  const cursor = chosenAt >= 0 ? chosenAt : rows.findIndex(isSelected);
  const choose = (index: number) => {
    const row = rows[Math.max(0, Math.min(index, rows.length - 1))];
    if (row === undefined) return;
    setChosen(row);
    onSelect(row);
  };

  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [top, setTop] = useState(0);
  const scrollTo = (to: number) => {
    scroller.current?.scrollTo({ top: to });
    setTop(scroller.current?.scrollTop ?? 0);
  };
  // A new order starts at the top, wherever the selection is.
  useLayoutEffect(() => {
    const room = (scroller.current?.clientHeight ?? 0) - headHeight - rowHeight;
    const [from, at] = [scroller.current?.scrollTop ?? 0, cursor * rowHeight];
    if (cursor < 0 || (from <= at && at <= from + room)) return;
    scrollTo(chosenAt >= 0 ? Math.min(at, Math.max(from, at - room)) : at - room / 2);
  }, [rows[cursor]]);

  const page = Math.ceil(height / rowHeight);
  const first = Math.max(0, Math.min(Math.floor(top / rowHeight), rows.length - page) - spareRows);
  const shown = rows.slice(first, first + page + 2 * spareRows);
  const keys = onKeys({
    ArrowDown: () => choose(cursor + 1),
    ArrowUp: () => choose(cursor - 1),
    PageDown: () => choose(cursor + page - 2),
    PageUp: () => choose(cursor - page + 2),
    Home: () => choose(0),
    End: () => choose(rows.length),
    Enter: () => onOpen?.(),
  });
  const sort = (column: Column<Row>) => {
    setOrder({ title: column.title, descending: column === sortedBy ? !order.descending : Boolean(column.number) });
    scrollTo(0);
  };
  const gap = (count: number) => count > 0 && <tr class="gap" style={{ height: `${count * rowHeight}px` }} />;
  const minWidth = `${columns.reduce((sum, column) => sum + (column.width ?? leastFreeWidth), 0)}px`;
  return (
    <div class="table" ref={scroller} onScroll={(event) => setTop(event.currentTarget.scrollTop)}>
      <table
        // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA's pattern for rows that can be chosen
        role="grid"
        aria-label={label}
        aria-rowcount={rows.length + 1}
        tabIndex={0}
        style={{ minWidth }}
        onKeyDown={(event) => event.target === event.currentTarget && keys(event)}
      >
        <thead>
          <tr style={{ height: `${headHeight}px` }}>
            {columns.map((column) => (
              <th
                key={column.title}
                title={column.hint}
                class={column.number ? "number" : undefined}
                style={{ width: column.width && `${column.width}px` }}
                aria-sort={column === sortedBy ? (order.descending ? "descending" : "ascending") : undefined}
              >
                {column.key ? (
                  <button type="button" onClick={() => sort(column)}>
                    {column.title}
                  </button>
                ) : (
                  column.title
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {gap(first)}
          {shown.map((row, i) => (
            <tr
              key={first + i}
              style={{ height: `${rowHeight}px` }}
              aria-rowindex={first + i + 2}
              aria-selected={first + i === cursor}
              onClick={() => choose(first + i)}
              onDblClick={onOpen}
            >
              {columns.map((column) => (
                <td key={column.title} class={column.number ? "number" : undefined}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
          {gap(rows.length - first - shown.length)}
        </tbody>
      </table>
    </div>
  );
}

function sorted<Row>(rows: Row[], key: Column<Row>["key"], descending: boolean): Row[] {
  if (!key) return rows;
  const sign = descending ? -1 : 1;
  return rows
    .map((row) => ({ row, key: key(row) }))
    .sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : 0))
    .map(({ row }) => row);
}
