import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Session } from "./session";

export interface PanelProps {
  session: Session;
}

export interface Answer<Body> {
  body?: Body;
  problem?: string;
}

/** Turns a request that may fail into its answer. */
export const answerOf = <Body,>(request: Promise<Body>): Promise<Answer<Body>> =>
  request.then(
    (body) => ({ body }),
    (error: Error) => ({ problem: error.message }),
  );

/**
 * Asks the paused program, again whenever it or the inputs change. While the program runs the last answer stays, so
 * that a step does not make the panel flicker.
 */
export function usePaused<Body>(session: Session, ask: () => Promise<Body>, inputs: unknown[] = []): Answer<Body> {
  const [answer, setAnswer] = useState<Answer<Body>>({});
  const [frame, revision] = [session.frame.value, session.revision.value];
  useEffect(() => {
    if (!frame) return;
    void answerOf(ask()).then((fresh) => {
      if (revision === session.revision.peek() && frame === session.frame.peek()) setAnswer(fresh);
    });
  }, [frame, revision, ...inputs]);
  return answer;
}

/** Stands in an empty panel. */
export function Hint({ children }: { children: ComponentChildren }) {
  return <p class="debug-hint">{children}</p>;
}

const signs = {
  chevron: <path d="m6 4 4 4-4 4" />,
  close: <path d="m4.5 4.5 7 7m0-7-7 7" />,
  watch: (
    <path d="M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8zM8 9.5a1.5 1.5 0 1 0 0-3 1.5 1.5 0 0 0 0 3z" />
  ),
  probe: <path d="M8 12.5a4.5 4.5 0 1 0 0-9 4.5 4.5 0 0 0 0 9z" />,
  play: <path d="M5 3.5v9L12.5 8z" />,
  pause: <path d="M5.5 3.5v9m5-9v9" />,
};

export function Sign({ name }: { name: keyof typeof signs }) {
  return (
    <svg class={`debug-sign debug-sign-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      {signs[name]}
    </svg>
  );
}

interface ActionProps {
  sign: keyof typeof signs;
  label: string;
  pressed?: boolean;
  onClick: () => void;
}

/** A button that shows only a sign. */
export function Action({ sign, label, pressed, onClick }: ActionProps) {
  return (
    <button
      type="button"
      class="debug-action"
      aria-label={label}
      aria-pressed={pressed}
      title={label}
      onClick={onClick}
    >
      <Sign name={sign} />
    </button>
  );
}

/** A field that hands over its text on Enter, and is then empty again. */
export function Adder({ label, onAdd }: { label: string; onAdd: (text: string) => void }) {
  const onKeyDown = ({ key, currentTarget }: KeyboardEvent & { currentTarget: HTMLInputElement }) => {
    if (key !== "Enter" || !currentTarget.value.trim()) return;
    onAdd(currentTarget.value.trim());
    currentTarget.value = "";
  };
  return <input class="debug-adder" aria-label={label} placeholder={label} spellcheck={false} onKeyDown={onKeyDown} />;
}
