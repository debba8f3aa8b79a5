import type { EditorView } from "@codemirror/view";
import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { onKeys } from "../../ui/hooks";

interface HeadProps<Name extends string> {
  current: Signal<Name>;
  names: Name[];
  counts?: Partial<Record<Name, number>>;
  /** The tools at the right. */
  children?: ComponentChildren;
}

/** The top of a pane: a tab for each thing that it can show. */
export function PaneHead<Name extends string>({ current, names, counts, children }: HeadProps<Name>) {
  return (
    <div class="pane-head">
      <div class="tabs" role="tablist">
        {names.map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            aria-selected={name === current.value}
            onClick={() => {
              current.value = name;
            }}
          >
            {name}
            {counts?.[name] ? <span class="count">{counts[name]}</span> : null}
          </button>
        ))}
      </div>
      <span class="grow" />
      {children}
    </div>
  );
}

/** The edge of a pane, which the pointer and the arrow keys move. The size is a share of the window. */
export function Splitter({ size, edge }: { size: Signal<number>; edge: "left" | "right" | "top" }) {
  const [across, sign] = [edge !== "top", edge === "right" ? 1 : -1];
  const resize = (to: number) => {
    size.value = Math.max(0.1, Math.min(to, 0.75));
  };
  const drag = (down: PointerEvent) => {
    const [handle, from] = [down.currentTarget as HTMLElement, size.value];
    down.preventDefault();
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = ({ clientX, clientY }) =>
      resize(from + sign * (across ? (clientX - down.clientX) / innerWidth : (clientY - down.clientY) / innerHeight));
    handle.onlostpointercapture = () => {
      handle.onpointermove = null;
    };
  };
  const nudge = (by: number) => () => resize(size.value + sign * by * 0.02);
  return (
    <hr
      class={`splitter ${edge}`}
      aria-label="Size of the pane"
      aria-orientation={across ? "vertical" : "horizontal"}
      aria-valuenow={Math.round(100 * size.value)}
      tabIndex={0}
      onPointerDown={drag}
      onKeyDown={onKeys({ ArrowLeft: nudge(-1), ArrowUp: nudge(-1), ArrowRight: nudge(1), ArrowDown: nudge(1) })}
    />
  );
}

const scrolled = new WeakMap<EditorView, ReturnType<EditorView["scrollSnapshot"]>>();

/** Puts a CodeMirror view on the page. The view outlives this, and comes back scrolled as it was. */
export function Hosted({ view }: { view: EditorView }) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    host.current?.append(view.dom);
    view.dispatch({ effects: scrolled.get(view) });
    return () => {
      scrolled.set(view, view.scrollSnapshot());
      view.dom.remove();
    };
  }, [view]);
  return <div class="hosted" ref={host} />;
}
