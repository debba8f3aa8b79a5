import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { answerOf, Hint, type PanelProps } from "./parts";
import type { Entry, Session } from "./session";

const mostEntries = 200;
const mostPrinted = 1 << 16;

/** Runs an entry, and keeps it with what it prints and gives. */
async function enter(session: Session, text: string): Promise<void> {
  let entry: Entry = { text, printed: "" };
  const amend = (change: Partial<Entry>) => {
    const old = entry;
    entry = { ...old, ...change };
    session.entries.value = session.entries.value.map((each) => (each === old ? entry : each));
  };
  session.entries.value = [...session.entries.value.slice(1 - mostEntries), entry];
  const unlisten = session.on("output", ({ output }: { output: string }) =>
    amend({ printed: (entry.printed + output).slice(-mostPrinted) }),
  );
  const { body, problem } = await answerOf(session.evaluate(text, "repl"));
  unlisten();
  amend({ result: body?.value ?? "", problem });
}

/** Extends the word before the cursor as far as all its completions agree, and returns them. */
async function complete(session: Session, field: HTMLTextAreaElement): Promise<string[]> {
  const [text, end] = [field.value, field.selectionStart];
  const asked = { text, column: end + 1, frameId: session.frame.value?.id };
  const { body } = await answerOf(
    session.request<{ targets: { label: string; length?: number }[] }>("completions", asked),
  );
  const labels = body?.targets.map(({ label }) => label) ?? [];
  if (labels.length === 0 || field.value !== text) return [];
  const common = labels.reduce((start, label) => {
    while (!label.startsWith(start)) start = start.slice(0, -1);
    return start;
  });
  field.setRangeText(common, end - (body?.targets[0]?.length ?? 0), end, "end");
  return labels.length > 1 ? labels : [];
}

/** Runs statements in the chosen call of the paused program. */
export function Console({ session }: PanelProps) {
  const [entries, frame] = [session.entries.value, session.frame.value];
  const [choices, setChoices] = useState<string[]>([]);
  const log = useRef<HTMLDivElement>(null);
  const stepsBack = useRef(0);
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), [entries, choices]);
  const isBusy = entries.length > 0 && entries.at(-1)?.result === undefined;

  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) => {
    const { key, shiftKey, currentTarget: field } = event;
    const back = { ArrowUp: 1, ArrowDown: -1 }[key];
    setChoices([]);
    if (key === "Enter" && !shiftKey) {
      if (frame && !isBusy && field.value.trim()) {
        void enter(session, field.value);
        [field.value, stepsBack.current] = ["", 0];
      }
    } else if (key === "Tab" && !shiftKey && /\S$/.test(field.value.slice(0, field.selectionStart))) {
      void complete(session, field).then(setChoices);
    } else if (
      back &&
      !(back > 0 ? field.value.slice(0, field.selectionStart) : field.value.slice(field.selectionEnd)).includes("\n")
    ) {
      stepsBack.current = Math.max(0, Math.min(stepsBack.current + back, entries.length));
      field.value = entries[entries.length - stepsBack.current]?.text ?? "";
    } else {
      return;
    }
    event.preventDefault();
  };

  return (
    <div class="debug-console">
      <div ref={log} role="log" aria-label="Console">
        {entries.length === 0 && (
          <Hint>
            While a program is paused, run any statement here: look at a variable, change it, or show it with imshow.
          </Hint>
        )}
        {entries.map(({ text, printed, result, problem }, index) => (
          <div key={index}>
            <pre class="debug-typed">{text}</pre>
            {printed && <pre>{printed}</pre>}
            {result && <pre>{result}</pre>}
            {problem && <pre class="debug-error">{problem}</pre>}
          </div>
        ))}
        {choices.length > 0 && <pre class="muted">{choices.slice(0, 100).join("  ")}</pre>}
      </div>
      <div class="debug-prompt">
        <textarea
          rows={1}
          aria-label="Statement"
          placeholder={frame ? `In ${frame.name}. Tab completes, and Shift+Enter adds a line` : "No program is paused"}
          spellcheck={false}
          onKeyDown={onKeyDown}
        />
        {isBusy && (
          <button type="button" class="button" onClick={session.pause}>
            Interrupt
          </button>
        )}
      </div>
    </div>
  );
}
