import type { ComponentChildren } from "preact";
import { Stack, Variables, Watches } from "../../debug/panels";
import { Boundary } from "../../ui/controls";
import { baseName } from "../../ui/format";
import { commands } from "../commands";
import { conditionHint, setCondition } from "../editor/debugging";
import { sideTab, sizes } from "../layout";
import { session } from "../runner";
import { openAbsolute } from "../tabs";
import { Icon, Tool } from "../widgets/Icon";
import { PaneHead, Splitter } from "../widgets/Pane";
import { FileTree } from "./FileTree";
import { CommandTool } from "./Toolbar";

function Breakpoints() {
  const all = session.breakpoints.value.toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  if (all.length === 0) return <p class="hint">Click a line's number, or press F9, to stop there.</p>;
  return (
    <ul class="breakpoints">
      {all.map(({ path, line, condition, problem }) => (
        <li key={`${path}:${line}`}>
          <button type="button" class="cut" title={path} onClick={() => openAbsolute(path, { line })}>
            {baseName(path)}:{line}
          </button>
          <input
            class="condition"
            aria-label={`Condition on line ${line}`}
            placeholder="Condition"
            title={`For example ${conditionHint}`}
            spellcheck={false}
            defaultValue={condition}
            key={condition}
            onChange={(event) => setCondition(path, line, event.currentTarget.value.trim())}
          />
          <Tool icon="close" label="Remove the breakpoint" onClick={() => session.toggleBreakpoint(path, line)} />
          {problem && <p>{problem}</p>}
        </li>
      ))}
    </ul>
  );
}

function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <details open aria-label={title}>
      <summary>
        <Icon name="chevron" />
        {title}
      </summary>
      <Boundary>{children}</Boundary>
    </details>
  );
}

function Debug() {
  return (
    <div class="sections">
      <Section title="Watches">
        <Watches session={session} />
      </Section>
      <Section title="Variables">
        <Variables session={session} />
      </Section>
      <Section title="Call stack">
        <Stack session={session} />
      </Section>
      <Section title="Breakpoints">
        <Breakpoints />
      </Section>
    </div>
  );
}

export function Side() {
  return (
    <aside class="pane side" aria-label="Files and debugger" style={{ "--size": sizes.side.value }}>
      <PaneHead current={sideTab} names={["Files", "Debug"]}>
        {sideTab.value === "Files" && (
          <>
            <CommandTool command={commands.open} icon="search" />
            <CommandTool command={commands.newFile} icon="newFile" />
            <CommandTool command={commands.newFolder} icon="newFolder" />
          </>
        )}
      </PaneHead>
      {sideTab.value === "Files" ? <FileTree /> : <Debug />}
      <Splitter size={sizes.side} edge="right" />
    </aside>
  );
}
