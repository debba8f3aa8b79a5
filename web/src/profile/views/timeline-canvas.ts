import { bisector, tickStep, ticks } from "d3-array";
import { count, shorten } from "../../ui/format";
import type { Span } from "../data";

export const axisHeight = 28;
export const trackHeight = 34;

/** The colours of the kinds of work. They suit both themes, and dark text. */
export const kindColours = new Map([
  ["kernel", "#f59e5b"],
  ["host", "#f2cf66"],
  ["interpreter", "#8db8f2"],
  ["compile", "#bfa3ee"],
  ["transfer", "#6fd0b0"],
]);

/** The stretch of the run that is in sight. */
export interface Stretch {
  start: number;
  pixelsPerNanosecond: number;
  width: number;
}

const byEnd = bisector((span: Span) => span.start + span.length);

/** The span under a pixel. Short spans are drawn wider than they are, so a near miss counts. */
export function spanAt(spans: Span[], stretch: Stretch, x: number): Span | undefined {
  const time = stretch.start + x / stretch.pixelsPerNanosecond;
  const near = (slack: number) => {
    const span = spans[byEnd.left(spans, time - slack)];
    return span && span.start <= time + slack ? span : undefined;
  };
  return near(0) ?? near(2 / stretch.pixelsPerNanosecond);
}

export function drawTimeline(
  canvas: HTMLCanvasElement,
  tracks: Span[][],
  stretch: Stretch,
  isSelected: (span: Span) => boolean,
): void {
  const height = axisHeight + tracks.length * trackHeight;
  canvas.width = stretch.width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  if (!pen) return;
  // The style sheet passes the theme's colours in properties that a canvas has no other use for.
  const style = getComputedStyle(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${style.fontFamily}`;
  pen.textBaseline = "middle";
  const xOf = (time: number) => (time - stretch.start) * stretch.pixelsPerNanosecond;
  const end = stretch.start + stretch.width / stretch.pixelsPerNanosecond;

  const marks = stretch.width / 130;
  const step = tickStep(stretch.start, end, marks);
  for (const time of ticks(stretch.start, end, marks)) {
    pen.fillStyle = style.borderTopColor;
    pen.fillRect(Math.round(xOf(time)), 6, 1, height);
    pen.fillStyle = style.color;
    pen.fillText(tickLabel(time, step), xOf(time) + 5, axisHeight / 2);
  }

  tracks.forEach((spans, track) => {
    const top = axisHeight + track * trackHeight + 3;
    let [painted, underlined] = [-1, -1];
    for (let i = byEnd.left(spans, stretch.start); i < spans.length; i++) {
      const span = spans[i] as Span;
      if (span.start > end) break;
      const left = Math.max(0, Math.floor(xOf(span.start)));
      const right = Math.max(left + 1, Math.min(stretch.width, Math.floor(xOf(span.start + span.length))));
      const width = right - left > 3 ? right - left - 1 : right - left;
      if (right > underlined && isSelected(span)) {
        pen.fillStyle = style.caretColor;
        pen.fillRect(left, top + trackHeight - 9, width, 3);
        underlined = right;
      }
      if (right <= painted) continue;
      painted = right;
      pen.fillStyle = kindColours.get(span.kind) ?? "#b0b7c3";
      pen.fillRect(left, top, width, trackHeight - 10);
      if (width > 30) {
        const room = Math.floor((width - 10) / 6.2);
        pen.fillStyle = "#1d232c";
        pen.fillText(shorten(span.name, room), left + 5, top + 12, width - 8);
      }
    }
  });
}

/** Spells a time with the digits that tell it from the next tick. */
function tickLabel(time: number, step: number): string {
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(step * 10) / 3)));
  return `${count(time / 1000 ** power)} ${["ns", "µs", "ms", "s"][power]}`;
}
