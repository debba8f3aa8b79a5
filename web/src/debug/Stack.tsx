import { baseName, counted } from "../ui/format";
import { Hint, type PanelProps } from "./parts";

/** The active calls. The chosen one is what the other panels refer to. */
export function Stack({ session }: PanelProps) {
  const [frames, stop] = [session.frames.value, session.stop.value];
  if (frames.length === 0) return <Hint>{session.isLive ? "The program is running." : "No program is paused."}</Hint>;
  const skipped = (index: number) => (frames[index]?.id ?? 0) - (frames[index - 1]?.id ?? 0) - 1;
  return (
    <>
      {stop?.text && (
        <p class="debug-error" role="alert">
          {stop.text}
        </p>
      )}
      <ul class="debug-stack">
        {frames.map(({ id, name, path, line }, index) => (
          <li key={id}>
            {skipped(index) > 0 && <Hint>{counted(skipped(index), "call")} between</Hint>}
            <button
              type="button"
              title={`${name}, in ${path}`}
              aria-current={index === session.selected.value}
              onClick={() => {
                session.selected.value = index;
              }}
            >
              <code class="cut grow">{name}</code>
              <span class="muted">
                {baseName(path)}:{line}
              </span>
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}
