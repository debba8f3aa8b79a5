// Colours, indentation and folding for Quasar. They look at lines alone; the language server does the parsing.
import { foldService, getIndentUnit, indentService, StreamLanguage, type StringStream } from "@codemirror/language";
import type { Extension, Text } from "@codemirror/state";

const opener = /^(?:function|if|for|while|repeat|match|try|class)$/;
const closer = /^(?:end(?:function|if|for|while|match|type|try)?|until)$/;
const divider = /^(?:else|elseif|catch)$/;
const keyword =
  /^(?:with|break|continue|return|import|reduction|where|syncthreads|type|mutable|dynamic|print|__kernel__|__device__)$/;
const constant = /^(?:true|false|null|nullptr)$/;
const typeName = /^(?:u?int\d*|c?scalar|string|object|[ic]?(?:vec|mat|cube)[\dx]*|cell(?:vec|mat|cube))$/;

const comment = /%.*/;
const text = /\$?"(?:[^"]|"")*"?/;
const attribute = /\{!(?:"[^"]*"|[^}])*\}?|#pragma[^%]*/;
const name = /[A-Za-z_]\w*/;
const anchored = (pattern: RegExp) => new RegExp(`^(?:${pattern.source})`);

const tokens: [RegExp, string][] = [
  [anchored(comment), "comment"],
  [anchored(text), "string"],
  [anchored(attribute), "meta"],
  [/^(?:\d+(?:\.(?![.*/^])\d*)?|\.\d+)(?:e[-+]\d+)?[a-z\d]*/i, "number"],
  [/^(?:\.\.\.?|[-+*/^=<>!&|?~]+)/, "operator"],
];
const anchoredName = anchored(name);

function token(stream: StringStream): string | null {
  if (stream.eatSpace()) return null;
  for (const [pattern, style] of tokens) if (stream.match(pattern)) return style;
  if (!stream.match(anchoredName)) {
    stream.next();
    return null;
  }
  const word = stream.current();
  if ([opener, closer, divider, keyword].some((words) => words.test(word))) return "keyword";
  if (constant.test(word)) return "atom";
  if (stream.peek() === "(") return "variableName.function";
  return typeName.test(word) ? "typeName" : "variableName";
}

export const quasarLanguage = StreamLanguage.define({
  name: "quasar",
  token,
  languageData: {
    commentTokens: { line: "%" },
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
    indentOnInput: /^\s*(?:end\w*|else\w*|catch\w*|until\w*)$/,
  },
});

const wordsAndProse = new RegExp([comment, text, attribute, name].map(({ source }) => source).join("|"), "g");

/** How many more blocks and brackets are open after a line than before it. */
function balance(line: string): number {
  let depth = 0;
  const rest = line.replace(wordsAndProse, (word) => {
    depth += Number(opener.test(word)) - Number(closer.test(word));
    return "";
  });
  return depth + rest.replace(/[^([]/g, "").length - rest.replace(/[^)\]]/g, "").length;
}

/** A search for the other end of a block gives up after this many lines. */
const reach = 2000;

/** The nearest line, in a direction, that ends the block that a line is in. */
function blockEnd(doc: Text, from: number, step: 1 | -1): number | undefined {
  let depth = 0;
  for (let at = from + step; at >= 1 && at <= doc.lines && Math.abs(at - from) < reach; at += step) {
    depth += step * balance(doc.line(at).text);
    if (depth < 0) return at;
  }
  return undefined;
}

/** A line goes one step deeper than the one that opens its block, unless it ends or divides that. */
const indentation = indentService.of((context, position) => {
  const { doc } = context.state;
  const line = doc.lineAt(position);
  const breaks = context.simulatedBreak === position;
  const first = context.textAfterPos(position).match(/^\s*(\w+|[)\]])/)?.[1] ?? "";
  const opensHere = breaks && balance(line.text.slice(0, position - line.from)) > 0;
  const closesHere = breaks && balance(line.text.slice(0, position - line.from)) < 0;
  const start = opensHere ? line.number : blockEnd(doc, line.number + Number(closesHere), -1);
  if (start === undefined) return null;
  const level = closer.test(first) || divider.test(first) || /[)\]]/.test(first);
  return context.lineIndent(doc.line(start).from, -1) + (level ? 0 : getIndentUnit(context.state));
});

const folding = foldService.of(({ doc }, from, to) => {
  const line = doc.lineAt(from);
  const last = balance(line.text) > 0 ? blockEnd(doc, line.number, 1) : undefined;
  return last && last > line.number + 1 ? { from: to, to: doc.line(last - 1).to } : null;
});

export const quasar: Extension = [quasarLanguage, indentation, folding];
