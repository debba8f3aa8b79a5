import { select } from "d3-selection";
import { zoom, zoomIdentity } from "d3-zoom";
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

export interface Size {
  width: number;
  height: number;
}

export type Bindings = Record<string, () => void>;

/** Follows the inner size of an element. It is zero during the first render. */
export function useSize(ref: RefObject<Element | null>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = element;
      setSize((old) => (old.width === width && old.height === height ? old : { width, height }));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [ref]);
  return size;
}

/** Makes a handler that runs the binding of a key, and leaves the browser's own shortcuts alone. */
export const onKeys = (bindings: Bindings) => (event: KeyboardEvent) => {
  const action = bindings[event.key];
  if (action && !event.ctrlKey && !event.metaKey && !event.altKey && !event.defaultPrevented) {
    event.preventDefault();
    action();
  }
};

const textFields = "input:not([type=range], [type=checkbox]), select, textarea, dialog, [contenteditable]";

/** Binds keys on the whole page, but for text fields and dialogs, while a component is shown. */
export function useKeys(bindings: Bindings): void {
  const latest = useRef(bindings);
  latest.current = bindings;
  useLayoutEffect(() => {
    const handle = (event: KeyboardEvent) => {
      const typing = event.target instanceof Element && event.target.closest(textFields);
      if (!typing) onKeys(latest.current)(event);
    };
    addEventListener("keydown", handle);
    return () => removeEventListener("keydown", handle);
  }, []);
}

const keyStep = 80;

/** Lets the pointer and the keys pan and zoom an element. The caller draws by the transform. */
export function useZoom(ref: RefObject<HTMLElement | null>, least: number, most: number) {
  const [transform, setTransform] = useState(zoomIdentity);
  const behaviour = useMemo(() => zoom<HTMLElement, unknown>().scaleExtent([least, most]), [least, most]);
  const target = () => select(ref.current as HTMLElement);
  useLayoutEffect(() => {
    behaviour.clickDistance(3).on("zoom", (event) => setTransform(event.transform));
    if (ref.current) select(ref.current).call(behaviour).on("dblclick.zoom", null);
  }, [ref, behaviour]);
  const scaleBy = (factor: number) => behaviour.scaleBy(target(), factor);
  const pan = (x: number, y: number) => () =>
    behaviour.translateBy(target(), (x * keyStep) / transform.k, (y * keyStep) / transform.k);
  const keys: Bindings = {
    "+": () => scaleBy(1.5),
    "=": () => scaleBy(1.5),
    "-": () => scaleBy(1 / 1.5),
    ArrowLeft: pan(1, 0),
    ArrowRight: pan(-1, 0),
    ArrowUp: pan(0, 1),
    ArrowDown: pan(0, -1),
  };
  const moveTo = (x: number, y: number, scale: number) =>
    behaviour.transform(target(), zoomIdentity.translate(x, y).scale(scale));
  return { transform, behaviour, keys, scaleBy, moveTo };
}
