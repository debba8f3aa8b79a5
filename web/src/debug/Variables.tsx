import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count } from "../ui/format";
import { Action, Adder, Hint, type PanelProps, Sign, usePaused } from "./parts";
import type { Session, Shown } from "./session";

interface Variable extends Shown {
  name: string;
  evaluateName: string;
}

/** How many elements come at a time, and the most that the adapter gives. */
const page = 100;
const mostElements = 1000;

const partsOf = async (session: Session, variablesReference: number, count?: number): Promise<Variable[]> =>
  (await session.request<{ variables: Variable[] }>("variables", { variablesReference, count })).variables;

/** The variables of the chosen call. */
export function Variables({ session }: PanelProps) {
  const { body: scopes, problem } = usePaused(session, async () => {
    const { id, name: owner } = session.frame.value ?? {};
    const { scopes } = await session.request<{ scopes: Variable[] }>("scopes", { frameId: id });
    return Promise.all(
      scopes.map(async (s) => ({ owner, name: s.name, all: await partsOf(session, s.variablesReference) })),
    );
  });
  if (!session.isLive || !scopes) return <Hint>{problem ?? "They show here while a program is paused."}</Hint>;
  return (
    <div class="debug-tree" inert={!session.frame.value}>
      {scopes.map(({ owner, name, all }, index) => (
        <section key={`${owner} ${name}`} aria-label={name}>
          {index > 0 && <h3>{name}</h3>}
          {all.length === 0 && <Hint>This call has no variables yet.</Hint>}
          <Rows session={session} variables={all} depth={0} />
        </section>
      ))}
    </div>
  );
}

interface RowsProps extends PanelProps {
  variables: Variable[];
  depth: number;
  /** How many there are, and what fetches a number of them, if not all are at hand. */
  total?: number;
  onMore?: (wanted: number) => void;
}

function Rows({ session, variables, depth, total = 0, onMore }: RowsProps) {
  const [wanted, setWanted] = useState(page);
  const rest = Math.max(total, variables.length) - wanted;
  const isAtLimit = wanted >= Math.max(mostElements, variables.length);
  const more = () => {
    setWanted(wanted + page);
    onMore?.(wanted + page);
  };
  return (
    <>
      <ul>
        {variables.slice(0, wanted).map((variable) => (
          <Row key={variable.name} session={session} variable={variable} depth={depth}>
            <Action
              sign="watch"
              label={`Watch ${variable.evaluateName}`}
              onClick={() => session.addWatch(variable.evaluateName)}
            />
          </Row>
        ))}
      </ul>
      {rest > 0 && (
        <button type="button" class="debug-more" style={{ "--depth": depth }} disabled={isAtLimit} onClick={more}>
          {count(rest)} more{isAtLimit && ": watch a slice to see them"}
        </button>
      )}
    </>
  );
}

/** Expressions that are evaluated at each stop. */
export function Watches({ session }: PanelProps) {
  return (
    <div class="debug-tree">
      <ul>
        {session.watches.value.map((expression) => (
          <Watch key={expression} session={session} expression={expression} />
        ))}
      </ul>
      <Adder label="Add a watch" onAdd={(text) => session.addWatch(text)} />
    </div>
  );
}

function Watch({ session, expression }: PanelProps & { expression: string }) {
  const answer = usePaused(session, () => session.evaluate(expression, "watch"));
  const { body, problem } = session.isLive ? answer : { body: undefined, problem: undefined };
  const variable = { value: "", variablesReference: 0, ...body, name: expression, evaluateName: expression };
  return (
    <Row session={session} variable={variable} depth={0} problem={problem} source={body}>
      <Action
        sign="close"
        label={`Remove the watch on ${expression}`}
        onClick={() => session.removeWatch(expression)}
      />
    </Row>
  );
}

interface RowProps extends PanelProps {
  variable: Variable;
  depth: number;
  problem?: string;
  /** What the variable was made from, if that is not the variable itself. */
  source?: object;
  /** More actions. */
  children: ComponentChildren;
}

function Row({ session, variable, depth, problem, source = variable, children }: RowProps) {
  const [isOpen, setOpen] = useState(false);
  const { name, evaluateName, variablesReference, type } = variable;
  const isProbed = session.probes.value.includes(evaluateName);
  const toggleProbe = () => (isProbed ? session.removeProbe(evaluateName) : session.addProbe(evaluateName));
  return (
    <li>
      <div class="debug-row" style={{ "--depth": depth }}>
        <button
          type="button"
          class="debug-name"
          title={type ? `${name} : ${type}` : name}
          aria-expanded={variablesReference ? isOpen : undefined}
          disabled={!variablesReference}
          onClick={() => setOpen(!isOpen)}
        >
          <Sign name="chevron" />
          <code class="cut">{name}</code>
        </button>
        {problem ? (
          <span class="debug-value cut muted" title={problem}>
            {problem}
          </span>
        ) : (
          <Value session={session} variable={variable} source={source} />
        )}
        {children}
        <Action sign="probe" label={`Probe ${evaluateName}`} pressed={isProbed} onClick={toggleProbe} />
      </div>
      {isOpen && variablesReference > 0 && (
        <Parts session={session} whole={variable} source={source} depth={depth + 1} />
      )}
    </li>
  );
}

/** A value, which stands out if it differs from the one before. A double click edits it. */
function Value({ session, variable, source }: PanelProps & { variable: Variable; source: object }) {
  const [editing, setEditing] = useState<{ problem?: string }>();
  const before = useRef("");
  const hasChanged = useMemo(() => {
    const old = before.current;
    before.current = variable.value;
    return old !== "" && old !== variable.value;
  }, [source]);
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.select(), [editing]);
  if (!editing) {
    const edit = () => setEditing(session.frame.value && {});
    return (
      <button
        type="button"
        class={`debug-value cut ${hasChanged ? "changed" : ""} ${variable.value.startsWith("<") ? "muted" : ""}`}
        title={`${variable.value}\nDouble-click to change it`}
        onDblClick={edit}
        onClick={({ detail }) => detail === 0 && edit()}
      >
        {variable.value}
      </button>
    );
  }
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key === "Escape") setEditing(undefined);
    if (key !== "Enter") return;
    session.assign(variable.evaluateName, field.current?.value ?? "").then(
      () => setEditing(undefined),
      (error: Error) => setEditing({ problem: error.message }),
    );
  };
  return (
    <>
      <input
        ref={field}
        class="debug-value"
        aria-label={`New value of ${variable.evaluateName}`}
        spellcheck={false}
        defaultValue={variable.value}
        onKeyDown={onKeyDown}
        onBlur={() => setEditing(undefined)}
      />
      {editing.problem && <p class="debug-error">{editing.problem}</p>}
    </>
  );
}

function Parts({ session, whole, source, depth }: PanelProps & { whole: Variable; source: object; depth: number }) {
  const [wanted, setWanted] = useState(page);
  const [parts, setParts] = useState<Variable[]>([]);
  // A reference holds for one stop, so this follows the answer that has brought it.
  useLayoutEffect(() => {
    let isCurrent = true;
    partsOf(session, whole.variablesReference, wanted).then(
      (fresh) => isCurrent && setParts(fresh),
      () => {}, // the program has gone on
    );
    return () => {
      isCurrent = false;
    };
  }, [source, wanted]);
  return <Rows session={session} variables={parts} depth={depth} total={whole.indexedVariables} onMore={setWanted} />;
}
