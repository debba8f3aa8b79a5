import { counted } from "../../ui/format";
import { commands } from "../commands";
import { problems } from "../editor/language";
import { cursorMoves } from "../editor/setup";
import { detached, lastProgram, session, stopping } from "../runner";
import { activeDocument } from "../tabs";

const interrupted = 130;

/** What the latest run is doing, and the class that colours that. */
function describeRun(): [text: string, style: string] {
  const [state, status, name] = [session.state.value, session.exitCode.value, lastProgram.value];
  if (stopping.value) return [`Stopping ${name}…`, "running"];
  if (state === "running") return [`Running ${name}`, "running"];
  if (state === "paused")
    return [`Paused in ${session.frame.value?.name}, on line ${session.frame.value?.line}`, "paused"];
  if (detached.value) return [`Not following ${name}`, ""];
  if (state === "idle") return ["Ready", ""];
  if (status === 0) return [`${name} has finished`, "finished"];
  return status === interrupted ? [`${name} was stopped`, ""] : [`${name} has failed`, "failed"];
}

function Cursor() {
  const document = activeDocument.value;
  if (!document || cursorMoves.value < 0) return null;
  const { doc, selection } = document.view.state;
  const line = doc.lineAt(selection.main.head);
  return (
    <>
      <button type="button" onClick={commands.line.run}>
        Line {line.number}, column {selection.main.head - line.from + 1}
      </button>
      <span title="Saving keeps these">{document.format.value}</span>
    </>
  );
}

export function StatusBar() {
  const [text, style] = describeRun();
  const errors = problems.value.filter(({ severity }) => severity === "error").length;
  const warnings = problems.value.length - errors;
  const counts = [errors > 0 && counted(errors, "error"), warnings > 0 && counted(warnings, "warning")].filter(Boolean);
  return (
    <footer class="status-bar">
      <span class={`run-state cut ${style}`} role="status" aria-label="Program">
        {text}
      </span>
      {counts.length > 0 && (
        <button type="button" class={`severity ${errors > 0 ? "error" : "warning"}`} onClick={commands.problems.run}>
          {counts.join(", ")}
        </button>
      )}
      <span class="grow" />
      <Cursor />
    </footer>
  );
}
