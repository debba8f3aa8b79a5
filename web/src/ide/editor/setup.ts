import {
  acceptCompletion,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import {
  bracketMatching,
  foldGutter,
  foldKeymap,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import {
  drawSelection,
  dropCursor,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  tooltips,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { signal } from "@preact/signals";
import { absolute, isProgram } from "../workspace";
import { debugging } from "./debugging";
import { languageServer } from "./language";
import { element } from "./marks";
import { profiling } from "./profiling";
import { quasar } from "./quasar";

/** Changes when the cursor of any editor has moved. */
export const cursorMoves = signal(0);

/** editor.css has the colours. */
const colours = HighlightStyle.define([
  { tag: tags.comment, class: "q-comment" },
  { tag: tags.keyword, class: "q-keyword" },
  { tag: tags.string, class: "q-string" },
  { tag: [tags.number, tags.atom], class: "q-literal" },
  { tag: tags.typeName, class: "q-type" },
  { tag: tags.function(tags.variableName), class: "q-call" },
  { tag: tags.meta, class: "q-attribute" },
]);

/** Indents as the file's first indented line does. */
const indentation = indentUnit.compute(["doc"], ({ doc }) => {
  const first = doc.sliceString(0, 4000).match(/^(\t| {2}| {4})\S/m)?.[1];
  return first ?? "    ";
});

/** What every view of text has, the program's output too. */
export const reading: Extension = [
  highlightSpecialChars(),
  drawSelection(),
  search({ top: true }),
  keymap.of([...defaultKeymap, ...searchKeymap]),
];

const editing: Extension = [
  keymap.of([...closeBracketsKeymap, ...historyKeymap, { key: "Tab", run: acceptCompletion }, indentWithTab]),
  reading,
  history(),
  indentation,
  dropCursor(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSelectionMatches({ minSelectionLength: 2 }),
  EditorState.allowMultipleSelections.of(true),
  tooltips({ tooltipSpace: () => ({ top: 48, left: 4, bottom: innerHeight - 28, right: innerWidth - 4 }) }),
  EditorView.updateListener.of(({ selectionSet, docChanged }) => (selectionSet || docChanged) && cursorMoves.value++),
];

/** Enter starts a new line after a name that is complete already, such as `end`. */
function closeIfComplete(view: EditorView): boolean {
  const { state } = view;
  const word = state.wordAt(state.selection.main.head);
  if (word && selectedCompletion(state)?.label === state.sliceDoc(word.from, word.to)) closeCompletion(view);
  return false;
}

const programming: Extension = [
  Prec.highest(keymap.of([{ key: "Enter", run: closeIfComplete }])),
  quasar,
  syntaxHighlighting(colours),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  foldGutter({ markerDOM: (open) => element(open ? "fold open" : "fold") }),
  keymap.of([...foldKeymap, ...lintKeymap]),
];

/** The extensions of the editor of a file. */
export function editorFor(path: string): Extension {
  const file = absolute(path);
  return [
    EditorView.contentAttributes.of({ "aria-label": path }),
    isProgram(path) ? [debugging(file), profiling(file), programming, languageServer(path)] : lineNumbers(),
    editing,
  ];
}
