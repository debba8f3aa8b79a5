import { pointer, select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Bindings, onKeys, useSize } from "../ui/hooks";
import type { Pair } from "./scene";

/** Takes what was at a place p in the stage to p * factor + shift. */
export interface Move {
  factor: number;
  shift: Pair;
  /** Where a gesture of the pointer began. */
  from?: Pair;
}

const zoomAbout = ([x, y]: Pair, factor: number): Move => ({ factor, shift: [x - x * factor, y - y * factor] });

const keyStep = 80;
const keyZoom = Math.SQRT2;

function scrolls(element: Element | null): boolean {
  if (!element) return false;
  const overflows = element.scrollHeight > element.clientHeight + 1 && getComputedStyle(element).overflowY === "auto";
  return overflows || scrolls(element.parentElement);
}

/** Follows the element in which a figure is drawn, and turns dragging, the wheel and keys into moves. */
export function useStage(ref: RefObject<HTMLElement | null>, onMove: (move: Move) => void, moreKeys: Bindings) {
  const size = useSize(ref);
  const [inSight, setInSight] = useState(false);
  const [hover, setHover] = useState<Pair>();
  const zoomBy = (factor: number) => onMove(zoomAbout([size.width / 2, size.height / 2], factor));
  const pan = (x: number, y: number) => () => onMove({ factor: 1, shift: [x * keyStep, y * keyStep] });
  const keys: Bindings = {
    "+": () => zoomBy(keyZoom),
    "=": () => zoomBy(keyZoom),
    "-": () => zoomBy(1 / keyZoom),
    ArrowLeft: pan(1, 0),
    ArrowRight: pan(-1, 0),
    ArrowUp: pan(0, 1),
    ArrowDown: pan(0, -1),
    ...moreKeys,
  };
  const latest = useRef({ onMove, keys });
  latest.current = { onMove, keys };

  useLayoutEffect(() => {
    const stage = ref.current as HTMLElement;
    let [before, from] = [zoomIdentity, [0, 0] as Pair];
    const gestures = zoom<HTMLElement, unknown>()
      .clickDistance(3)
      // Where there is more to scroll to, the wheel is the page's until the figure has been clicked.
      .filter((event) =>
        event.type === "wheel"
          ? event.ctrlKey || stage === document.activeElement || !scrolls(stage.parentElement)
          : !event.button,
      )
      .on("start", ({ transform, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>) => {
        [before, from] = [transform, pointer(sourceEvent.touches?.[0] ?? sourceEvent, stage)];
      })
      .on("zoom", ({ transform }: D3ZoomEvent<HTMLElement, unknown>) => {
        const factor = transform.k / before.k;
        const shift: Pair = [transform.x - before.x * factor, transform.y - before.y * factor];
        before = transform;
        latest.current.onMove({ factor, shift, from });
      })
      // Only the steps count, and a transform that kept growing would lose their digits.
      .on("end", () => select(stage).property("__zoom", zoomIdentity));
    select(stage).call(gestures).on("dblclick.zoom", null);
    stage.onpointermove = (event) => setHover(pointer(event, stage));
    stage.onpointerleave = () => setHover(undefined);

    // Keys go to the figure under the pointer, or else to the one with the focus.
    const onKey = (event: KeyboardEvent) => {
      const focused = document.activeElement;
      const free = focused === document.body || focused?.matches(".fig-stage, .fig-bar button");
      if (stage === ((free && document.querySelector(".fig-stage:hover")) || focused))
        onKeys(latest.current.keys)(event);
    };
    addEventListener("keydown", onKey, true);
    const sight = new IntersectionObserver((entries) => setInSight(Boolean(entries.at(-1)?.isIntersecting)), {
      rootMargin: "200px",
    });
    sight.observe(stage);
    return () => {
      removeEventListener("keydown", onKey, true);
      sight.disconnect();
    };
  }, []);
  return { ...size, shown: inSight && size.width > 0 && size.height > 0, hover, zoomBy };
}

/** Returns the device pixels in a length, at least one. */
export const devicePixels = (length: number) => Math.max(1, Math.round(length * devicePixelRatio));

export const clamp = (x: number, low: number, high: number) => Math.max(low, Math.min(x, high));
