import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { onKeys, useSize } from "../../ui/hooks";
import { activePath, documentAt, openFile } from "../tabs";
import { chosenPath, create, listings, type Row, remove, rename, rows, toggleFolder } from "../tree";
import { FileIcon, Icon } from "../widgets/Icon";
import { type MenuItem, showMenu } from "../widgets/Menu";
import { parentOf } from "../workspace";

const rowHeight = 24;
const spareRows = 10;

function choose(path?: string): void {
  chosenPath.value = path;
}

function open(row: Row, quietly = false): void {
  choose(row.path);
  if (row.folder) toggleFolder(row.path);
  else void openFile(row.path, { quietly });
}

function menuFor(event: MouseEvent, row?: Row): void {
  choose(row?.path);
  const items: MenuItem[] = [
    { name: "New file…", run: () => create(false) },
    { name: "New folder…", run: () => create(true) },
  ];
  if (row) {
    items.push(
      { name: "Copy path", run: () => navigator.clipboard.writeText(row.path), apart: true },
      { name: "Rename or move…", keys: "F2", run: () => rename(row.path) },
      { name: "Delete…", keys: "Del", run: () => remove(row) },
    );
  }
  showMenu(event, items);
}

/** A tree of any size: only the rows in sight exist. */
export function FileTree() {
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [top, setTop] = useState(0);
  const all = rows.value;
  const at = useMemo(() => all.findIndex(({ path }) => path === chosenPath.value), [all, chosenPath.value]);
  const row = all[at];
  useLayoutEffect(() => choose(activePath.value), [activePath.value]);
  useLayoutEffect(() => {
    const { scrollTop = 0, clientHeight = 0 } = scroller.current ?? {};
    if (row)
      scroller.current?.scrollTo(0, Math.min(at * rowHeight, Math.max(scrollTop, (at + 1) * rowHeight - clientHeight)));
  }, [row?.path]);

  const go = (to: number) => () => choose(all[Math.max(0, Math.min(to, all.length - 1))]?.path);
  const page = Math.ceil(height / rowHeight);
  const keys = onKeys({
    ArrowDown: go(at + 1),
    ArrowUp: go(at - 1),
    PageDown: go(at + page),
    PageUp: go(at - page),
    Home: go(0),
    End: go(all.length),
    ...(row && {
      ArrowRight: () => (row.folder && !row.unfolded ? toggleFolder(row.path) : go(at + 1)()),
      ArrowLeft: () => (row.unfolded ? toggleFolder(row.path) : row.depth > 0 && choose(parentOf(row.path))),
      Enter: () => open(row),
      " ": () => open(row, true),
      F2: () => rename(row.path),
      Delete: () => remove(row),
    }),
  });
  const first = Math.max(0, Math.min(Math.floor(top / rowHeight), all.length - page) - spareRows);
  return (
    <div
      ref={scroller}
      class="file-tree"
      role="tree"
      aria-label="Files"
      aria-activedescendant={row && `file-${at}`}
      tabIndex={0}
      onKeyDown={keys}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)}
      onContextMenu={menuFor}
    >
      {all.length === 0 && listings.value.has(".") && <p class="hint">This folder is empty.</p>}
      <div style={{ height: `${all.length * rowHeight}px`, paddingTop: `${first * rowHeight}px` }}>
        {all.slice(first, first + page + 2 * spareRows).map((row, i) => (
          <button
            key={row.path}
            type="button"
            id={`file-${first + i}`}
            role="treeitem"
            tabIndex={-1}
            title={row.path}
            aria-level={row.depth + 1}
            aria-expanded={row.folder ? row.unfolded : undefined}
            aria-selected={first + i === at}
            style={{ "--depth": row.depth }}
            onMouseDown={(event) => {
              event.preventDefault(); // the tree keeps the keyboard, since a row goes when it is out of sight
              scroller.current?.focus();
            }}
            onClick={() => open(row)}
            onContextMenu={(event) => menuFor(event, row)}
          >
            {row.folder ? <Icon name="chevron" /> : <FileIcon path={row.path} />}
            <span class="cut grow">{row.name}</span>
            {documentAt(row.path)?.dirty.value && <span class="unsaved" />}
          </button>
        ))}
      </div>
    </div>
  );
}
