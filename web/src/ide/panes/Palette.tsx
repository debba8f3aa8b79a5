// Opens a file, or after ">" runs a command, by a few letters of its name.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { baseName } from "../../ui/format";
import { onKeys } from "../../ui/hooks";
import { api } from "../api";
import { allCommands, isPossible, spellKeys } from "../commands";
import { openFile, tabs } from "../tabs";
import { report, showDialog } from "../widgets/dialogs";
import { parentOf } from "../workspace";

interface Choice {
  name: string;
  note: string;
  run: () => unknown;
}

const mostShown = 50;

/** The best matches: names that start with the query, then hold it, then paths that hold all its words. */
function best(paths: string[], query: string): string[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const ranks: string[][] = [[], [], []];
  for (const path of paths) {
    const lower = path.toLowerCase();
    if (!words.every((word) => lower.includes(word))) continue;
    const at = baseName(lower).indexOf(words[0] ?? "");
    const rank = ranks[at === 0 ? 0 : at > 0 ? 1 : 2] as string[];
    if (rank.length < mostShown) rank.push(path);
    if (ranks[0]?.length === mostShown) break;
  }
  return ranks.flat().slice(0, mostShown);
}

function choicesFor(query: string, paths: string[]): Choice[] {
  if (query.startsWith(">")) {
    const possible = new Map(
      allCommands()
        .filter(isPossible)
        .map((command) => [command.name, command]),
    );
    return best([...possible.keys()], query.slice(1)).map((name) => ({
      name,
      note: spellKeys(possible.get(name)?.keys),
      run: () => possible.get(name)?.run(),
    }));
  }
  return best(paths, query).map((path) => ({
    name: baseName(path),
    note: path.includes("/") ? parentOf(path) : "",
    run: () => openFile(path),
  }));
}

function Palette({ initial, finish }: { initial: string; finish: (choice?: Choice) => void }) {
  const [query, setQuery] = useState(initial);
  const [index, setIndex] = useState<{ paths: string[]; partial: boolean }>();
  const [at, setAt] = useState(0);
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const ofFiles = !query.startsWith(">");
  useEffect(() => void (ofFiles && !index && api.files().then(setIndex, report)), [ofFiles]);
  useLayoutEffect(() => input.current?.setSelectionRange(initial.length, initial.length), []);
  useLayoutEffect(() => void list.current?.children[at]?.scrollIntoView({ block: "nearest" }), [at]);
  const paths = useMemo(() => [...new Set([...tabs.value, ...(index?.paths ?? [])])], [index]);
  const choices = useMemo(() => choicesFor(query, paths), [query, paths]);
  const step = (by: number) => () => setAt((at + by + choices.length) % (choices.length || 1));
  return (
    <>
      <input
        ref={input}
        aria-label="Name of a file, or > and a command"
        placeholder="Name of a file, or > and a command"
        spellcheck={false}
        value={query}
        onInput={(event) => {
          setQuery(event.currentTarget.value);
          setAt(0);
        }}
        onKeyDown={onKeys({ ArrowDown: step(1), ArrowUp: step(-1), Enter: () => choices[at] && finish(choices[at]) })}
      />
      <div ref={list} role="listbox">
        {choices.map((choice, i) => (
          <button
            key={`${choice.note}/${choice.name}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={i === at}
            onClick={() => finish(choice)}
          >
            <span class="cut">{choice.name}</span>
            <span class="cut muted">{choice.note}</span>
          </button>
        ))}
      </div>
      {choices.length === 0 && <p class="muted">{ofFiles && !index ? "Reading the folder…" : "Nothing matches."}</p>}
      {ofFiles && index?.partial && <p class="muted">The folder is so large that its deepest files are left out.</p>}
    </>
  );
}

export async function showPalette(initial: string): Promise<void> {
  const choice = await showDialog<Choice>("Go to", "palette", (finish) => (
    <Palette initial={initial} finish={finish} />
  ));
  choice?.run();
}
