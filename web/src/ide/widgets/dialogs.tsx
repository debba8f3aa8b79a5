// Questions that wait for an answer, and messages that do not.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Tool } from "./Icon";

const dialog = signal<ComponentChildren>();
const notice = signal<string>();
const noticeTime = 9000;
let noticeTimer: ReturnType<typeof setTimeout> | undefined;

/** Shows a message, or that of an error, for a while. */
export function report(problem: unknown): void {
  notice.value = typeof problem === "string" ? problem : (problem as Error).message;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(dismiss, noticeTime);
}

function dismiss(): void {
  notice.value = undefined;
}

type Finish<Answer> = (answer?: Answer) => void;

interface ModalProps {
  label: string;
  style: string;
  onClose: () => void;
  children: ComponentChildren;
}

function Modal({ label, style, onClose, children }: ModalProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => element.current?.showModal(), []);
  return (
    <dialog ref={element} class={style} aria-label={label} closedby="any" onClose={onClose}>
      {children}
    </dialog>
  );
}

/** Shows a dialog until its content finishes it, or Escape does without an answer. */
export function showDialog<Answer>(
  label: string,
  style: string,
  content: (finish: Finish<Answer>) => ComponentChildren,
): Promise<Answer | undefined> {
  return new Promise((resolve) => {
    const finish: Finish<Answer> = (answer) => {
      if (dialog.value === modal) {
        document.querySelector<HTMLDialogElement>(".overlays dialog")?.close(); // which gives the keyboard back
        dialog.value = undefined;
      }
      resolve(answer);
    };
    const modal = (
      <Modal key={{}} label={label} style={style} onClose={() => finish()}>
        {content(finish)}
      </Modal>
    );
    dialog.value = modal;
  });
}

const losesWork = (choice: string) => choice === "Delete" || choice === "Discard";

/** Offers choices beside Cancel. The first is the default. */
export function choose<Choice extends string>(
  title: string,
  text: string,
  choices: Choice[],
): Promise<Choice | undefined> {
  return showDialog<Choice>(title, "question", (finish) => (
    <>
      <h2>{title}</h2>
      <p>{text}</p>
      <div class="choices">
        {choices.map((choice, i) => (
          <button
            key={choice}
            type="button"
            class={`button ${losesWork(choice) ? "danger" : i === 0 ? "primary" : ""}`}
            onClick={() => finish(choice)}
          >
            {choice}
          </button>
        ))}
        <button type="button" class="button" onClick={() => finish()}>
          Cancel
        </button>
      </div>
    </>
  ));
}

interface TextQuestion {
  title: string;
  verb: string;
  initial: string;
  act?: (text: string) => Promise<unknown>;
  hint?: string;
  finish: Finish<string>;
}

function TextForm({ title, verb, initial, act, hint, finish }: TextQuestion) {
  const input = useRef<HTMLInputElement>(null);
  const [problem, setProblem] = useState("");
  // Of a path, only the name without its extension is selected.
  useLayoutEffect(() => {
    const [from, dot] = act ? [initial.lastIndexOf("/") + 1, initial.lastIndexOf(".")] : [0, 0];
    input.current?.setSelectionRange(from, dot > from ? dot : initial.length);
  }, []);
  const submit = async (event: Event) => {
    event.preventDefault();
    const text = input.current?.value.trim() ?? "";
    try {
      await act?.(text);
      finish(text);
    } catch (error) {
      setProblem((error as Error).message);
    }
  };
  return (
    <form onSubmit={submit}>
      <h2>{title}</h2>
      <input
        ref={input}
        aria-label={title}
        defaultValue={initial}
        placeholder={hint}
        required={!!act}
        spellcheck={false}
      />
      {problem && <p role="alert">{problem}</p>}
      <div class="choices">
        <button type="submit" class="button primary">
          {verb}
        </button>
        <button type="button" class="button" onClick={() => finish()}>
          Cancel
        </button>
      </div>
    </form>
  );
}

/** Asks for a line of text. With act it is a path, and the dialog stays open until act has succeeded on it. */
export function askText(
  title: string,
  verb: string,
  initial: string,
  act?: TextQuestion["act"],
  hint?: string,
): Promise<string | undefined> {
  return showDialog<string>(title, "question", (finish) => (
    <TextForm {...{ title, verb, initial, act, hint, finish }} />
  ));
}

export function Dialogs() {
  return (
    <div class="overlays">
      {dialog.value}
      {notice.value && (
        <div class="notice" role="alert">
          <span>{notice.value}</span>
          <Tool icon="close" label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
