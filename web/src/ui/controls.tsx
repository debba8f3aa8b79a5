import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { onKeys, useKeys } from "./hooks";
import { theme, toggleTheme } from "./theme";

/** Stands where there is nothing to show, and says why. */
export function Empty({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <div class="empty" role="status">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Damaged() {
  return (
    <Empty title="This page is damaged">Its data was cut short or changed. Have Blazar serve or save it again.</Empty>
  );
}

/** Keeps a fault in one part of the page from blanking the rest. */
export function Boundary({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary(console.error);
  return error ? <Empty title="This view failed">That is a fault in Blazar: {String(error)}</Empty> : children;
}

interface TabsProps {
  names: string[];
  current: string;
  onChoose: (name: string) => void;
}

/** A row of tabs, which the digit keys choose too. */
export function Tabs({ names, current, onChoose }: TabsProps) {
  const list = useRef<HTMLDivElement>(null);
  useKeys(Object.fromEntries(names.map((name, i) => [i + 1, () => onChoose(name)])));
  const step = (by: number) => () => {
    const tab = list.current?.querySelectorAll("button")[(names.indexOf(current) + by + names.length) % names.length];
    tab?.focus();
    tab?.click();
  };
  return (
    <div class="tabs" role="tablist" ref={list} onKeyDown={onKeys({ ArrowLeft: step(-1), ArrowRight: step(1) })}>
      {names.map((name, i) => (
        <button
          key={name}
          type="button"
          role="tab"
          title={`Key ${i + 1}`}
          aria-selected={name === current}
          tabIndex={name === current ? 0 : -1}
          onClick={() => onChoose(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

interface ButtonProps {
  onClick: () => void;
  /** Names a button whose content is only a sign. */
  label?: string;
  disabled?: boolean;
  children: ComponentChildren;
}

export function Button({ label, ...rest }: ButtonProps) {
  return <button type="button" class="button" aria-label={label} title={label} {...rest} />;
}

export function ZoomButtons({ scaleBy, fit }: { scaleBy: (factor: number) => void; fit: () => void }) {
  return (
    <>
      <Button label="Zoom out" onClick={() => scaleBy(0.5)}>
        −
      </Button>
      <Button label="Zoom in" onClick={() => scaleBy(2)}>
        +
      </Button>
      <Button onClick={fit}>Fit</Button>
    </>
  );
}

export function ThemeButton() {
  useKeys({ t: toggleTheme });
  return (
    <Button label={theme.value === "dark" ? "Light theme" : "Dark theme"} onClick={toggleTheme}>
      <svg width="14" height="14" viewBox="0 0 14 14" aria-hidden="true">
        <circle cx="7" cy="7" r="6" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M7 1a6 6 0 0 1 0 12z" fill="currentColor" />
      </svg>
    </Button>
  );
}

/** A button that opens a list of keys and what they do. */
export function HelpButton({ keys }: { keys: [keys: string, meaning: string][] }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const open = () => dialog.current?.showModal();
  useKeys({ "?": open });
  return (
    <>
      <Button label="Keyboard" onClick={open}>
        ?
      </Button>
      <dialog ref={dialog} aria-label="Keyboard">
        <h2>Keyboard</h2>
        <dl>
          {keys.map(([names, meaning]) => (
            <div key={names}>
              <dt>
                {names.split(" ").map((name) => (
                  <kbd key={name}>{name}</kbd>
                ))}
              </dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
        <Button onClick={() => dialog.current?.close()}>Close</Button>
      </dialog>
    </>
  );
}

const tip = signal<{ x: number; y: number; lines: string[] }>();

/** Shows lines beside the pointer, the first as a heading. Without lines it shows nothing. */
export function showTip(event?: MouseEvent, lines?: string[]): void {
  tip.value = event && lines && { x: event.clientX, y: event.clientY, lines: lines.filter(Boolean) };
}

/** Draws what showTip was given, for as long as the view that holds it is shown. */
export function Tip() {
  useLayoutEffect(() => showTip, []);
  if (!tip.value) return null;
  const { x, y, lines } = tip.value;
  const away = (at: number, room: number) => (at > room / 2 ? "calc(-100% - 12px)" : "14px");
  const translate = `${away(x, innerWidth)} ${away(y, innerHeight)}`;
  return (
    <div class="tip" role="tooltip" style={{ left: `${x}px`, top: `${y}px`, translate }}>
      {lines.map((line) => (
        <div key={line}>{line}</div>
      ))}
    </div>
  );
}
