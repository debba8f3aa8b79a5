const escaped = String.raw`"(?:[^"\\]|\\.)*"`;
const number = String.raw`\b\d[\d.]*(?:e[-+]?\d+)?`;
const grammar = (comment: string, string: string, keywords: string) =>
  new RegExp(
    `(?<comment>${comment}.*)|(?<keyword>\\b(?:${keywords.replaceAll(" ", "|")})\\b)|(?<string>${string})|(?<literal>${number})`,
    "g",
  );

const common = "if else for while break continue return import";
const ends = "end endfunction endif endfor endwhile endmatch endtype endtry";
const grammars: Record<string, RegExp> = {
  q: grammar(
    "%",
    `"[^"]*"`,
    `${common} ${ends} elseif function repeat until match try catch type __kernel__ __device__`,
  ),
  py: grammar(
    "#",
    escaped,
    `${common} elif def class lambda from as in is not and or with try except finally raise yield`,
  ),
  go: grammar("//", escaped, `${common} func package type struct var const range switch case default go defer select`),
};

/** One line of a file, coloured without regard to the lines around it. */
export function Code({ file, text }: { file: string; text: string }) {
  const tokens = grammars[file.match(/\.(q|py|go)$/)?.[1] ?? ""];
  const parts = [];
  let end = 0;
  for (const match of tokens ? text.matchAll(tokens) : []) {
    const kind = Object.entries(match.groups ?? {}).find(([, found]) => found)?.[0];
    parts.push(text.slice(end, match.index), <span class={kind}>{match[0]}</span>);
    end = match.index + match[0].length;
  }
  return (
    <code class="code">
      {parts}
      {text.slice(end)}
    </code>
  );
}
