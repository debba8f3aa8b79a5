// What the program prints. It is shown in a CodeMirror view, which draws only the lines in sight and can search them.
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { commands, spellKeys } from "../commands";
import { reading } from "../editor/setup";
import { busy, lastProgram, type Printed, runNumber, session } from "../runner";
import { openAbsolute } from "../tabs";
import { Hosted } from "../widgets/Pane";
import { parentOf, resolve } from "../workspace";

/** The most characters that are kept. The oldest go first. */
const mostKept = 1 << 20;
const omission = "[earlier output is left out]\n";

const colour = StateEffect.define<{ from: number; to: number; category: string }>();
const colours = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { changes, effects }) =>
    marks.map(changes).update({
      add: effects
        .filter((effect) => effect.is(colour))
        .map(({ value }) => Decoration.mark({ class: `printed-${value.category}` }).range(value.from, value.to)),
    }),
  provide: (field) => EditorView.decorations.from(field),
});

/** A place starts a line, and then its file may have blanks, or is one word. */
const places = new MatchDecorator({
  regexp: /(^[^\s:][^:]{0,300}?\.q|(?<=[\s(])[^\s:(]{1,300}\.q):(\d+)(?::(\d+))?/gi,
  decoration: ([, file = "", line = "", column = "1"]) =>
    Decoration.mark({ class: "place", attributes: { "data-file": file, "data-line": line, "data-column": column } }),
});

const links = ViewPlugin.define(
  (view) => ({
    marks: places.createDeco(view),
    update(update: ViewUpdate) {
      // updateDeco would not move the marks for a change above the lines in sight.
      if (update.docChanged || update.viewportChanged) this.marks = places.createDeco(update.view);
    },
  }),
  {
    decorations: ({ marks }) => marks,
    eventHandlers: {
      click({ target }) {
        const { file, line, column } = (target as Element).closest<HTMLElement>(".place")?.dataset ?? {};
        if (file)
          openAbsolute(resolve(parentOf(lastProgram.value), file), { line: Number(line), column: Number(column) });
      },
    },
  },
);

const blank = () =>
  EditorState.create({
    extensions: [
      reading,
      colours,
      links,
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ "aria-label": "Output" }),
    ],
  });

let view: EditorView;
const isEmpty = signal(true);

export function clearOutput(): void {
  view.setState(blank());
  isEmpty.value = true;
}

const toEnd = (length: number) => EditorView.scrollIntoView(length, { y: "end", yMargin: 8 });

function print({ category, output }: Printed): void {
  const text = view.state.toText(output);
  if (text.length === 0) return;
  const { doc } = view.state;
  const { scrollTop, scrollHeight, clientHeight } = view.scrollDOM;
  const follows = scrollHeight - scrollTop - clientHeight < 60 || following;
  const effects: StateEffect<unknown>[] = [];
  if (category !== "stdout") effects.push(colour.of({ from: doc.length, to: doc.length + text.length, category }));
  view.dispatch({ changes: { from: doc.length, insert: text }, effects });
  const excess = view.state.doc.length - mostKept;
  if (excess > 0) {
    const { to } = view.state.doc.lineAt(excess);
    view.dispatch({ changes: { from: 0, to: to - excess < 1000 ? to + 1 : excess, insert: omission } });
  }
  if (follows) followEnd();
  isEmpty.value = false;
}

/** Set while a scroll to the end has yet to be drawn, so that it is not taken for the user's scrolling away. */
let following = false;

function followEnd(): void {
  following = true;
  view.dispatch({ effects: toEnd(view.state.doc.line(view.state.doc.lines).from) });
  requestAnimationFrame(() => {
    following = false;
  });
}

export function collectOutput(): void {
  view = new EditorView({ state: blank() });
  session.on("output", print);
  runNumber.subscribe(clearOutput);
}

export function Output() {
  // A view that comes back on the page is first scrolled as it was.
  useLayoutEffect(followEnd, [isEmpty.value]);
  if (!isEmpty.value) return <Hosted view={view} />;
  const idle = `What a program prints appears here. Run one with ${spellKeys(commands.run.keys)}.`;
  return <p class="hint">{busy.value ? "Nothing is printed yet." : runNumber.value > 0 ? "No output." : idle}</p>;
}
