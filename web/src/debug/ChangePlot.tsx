import { extent, least, ticks } from "d3-array";
import { line } from "d3-shape";
import { useRef } from "preact/hooks";
import { useSize } from "../ui/hooks";

/** A round, and its value. */
export type Point = [round: number, value: number];

interface Props {
  points: Point[];
  rounds: number;
  /** The one that is shown. */
  round: number;
  /** Says that the values are changes of an array, which have a logarithmic axis, and not those of a number. */
  isChange: boolean;
  onRound: (round: number) => void;
}

const margin = { left: 46, right: 12, top: 6, bottom: 20 };
/** Below so many powers of ten under the largest change there is only rounding. */
const mostDecades = 7;

const short = (value: number): string => {
  const rounded = Number(value.toPrecision(4));
  return rounded !== 0 && (Math.abs(rounded) < 1e-3 || Math.abs(rounded) >= 1e6)
    ? rounded.toExponential()
    : `${rounded}`;
};

/** Returns where a value lies on the vertical axis, from 0 to 1, and the values to label. */
function axisOf(values: number[], isChange: boolean): { share: (value: number) => number; marks: number[] } {
  const scale = isChange ? Math.log10 : Number;
  let [low = 0, high = 0] = extent(values.map(scale).filter(Number.isFinite));
  if (isChange) [low, high] = [Math.floor(Math.max(low, high - mostDecades)), Math.ceil(high)];
  if (low === high) [low, high] = [low - 1, high + 1];
  const marks = ticks(low, high, 3);
  return {
    // Any smaller change lies on the floor.
    share: (value) => Math.max(0, (scale(value) - low) / (high - low)),
    marks: isChange ? marks.filter(Number.isInteger).map((power) => 10 ** power) : marks,
  };
}

/** Plots a recording over its rounds. Dragging in it scrubs. */
export function ChangePlot({ points, rounds, round, isChange, onRound }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(box);
  const [span, floor] = [width - margin.left - margin.right, height - margin.bottom];
  const { share, marks } = axisOf(
    points.map(([, value]) => value),
    isChange,
  );
  const x = (at: number) => margin.left + (span * (at - 1)) / Math.max(rounds - 1, 1);
  const y = (value: number) => floor - (floor - margin.top) * share(value);
  const shown = round >= (points[0]?.[0] ?? 0) ? least(points, ([at]) => Math.abs(at - round)) : undefined;
  const scrub = (event: PointerEvent & { currentTarget: Element }) => {
    if (event.buttons !== 1) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const across = event.clientX - event.currentTarget.getBoundingClientRect().left - margin.left;
    onRound(Math.round(1 + ((rounds - 1) * across) / span));
  };
  const title = isChange ? "Change from the iteration before (root mean square)" : "Value in each iteration";
  return (
    <figure class="debug-plot">
      <figcaption>
        <span class="cut muted grow">{title}</span>
        {isChange && shown && <output>{short(shown[1])}</output>}
      </figcaption>
      <div ref={box}>
        <svg width={width} height={height} role="img" aria-label={title} onPointerDown={scrub} onPointerMove={scrub}>
          {marks.map((mark) => (
            <g key={mark} transform={`translate(0 ${y(mark)})`}>
              <line x1={margin.left} x2={margin.left + span} />
              <text x={margin.left - 6} dy="0.32em" text-anchor="end">
                {short(mark)}
              </text>
            </g>
          ))}
          {ticks(1, rounds, Math.max(span / 70, 1))
            .filter(Number.isInteger)
            .map((mark) => (
              <text key={mark} x={x(mark)} y={height - 5} text-anchor="middle">
                {short(mark)}
              </text>
            ))}
          <path d={line()(points.map(([at, value]) => [x(at), y(value)])) ?? ""} />
          <line class="debug-cursor" x1={x(round)} x2={x(round)} y1={margin.top} y2={floor} />
          {shown && <circle cx={x(shown[0])} cy={y(shown[1])} r={3.5} />}
        </svg>
      </div>
    </figure>
  );
}
