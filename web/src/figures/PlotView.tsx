import { tickStep, ticks } from "d3-array";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { shorten } from "../ui/format";
import { theme } from "../ui/theme";
import { useWatch } from "./hub";
import { colourOn } from "./paint";
import { save, Tool, TraceLayer, useLegend, type ViewProps, ZoomTools } from "./parts";
import type { Pair } from "./scene";
import { clamp, devicePixels, type Move, useStage } from "./stage";

/** The room around the axes. That on the left follows the labels. */
const [top, right, bottom] = [10, 18, 24];
const digitWidth = 7;

/** Returns round values in a range, about count of them, with labels that differ. */
function marks([low, high]: Pair, count: number): [value: number, label: string][] {
  const size = Math.max(-low, high);
  const power = Math.floor(Math.log10(tickStep(low, high, count)));
  const label = (x: number) => {
    if (x === 0) return "0";
    if (size < 1e6 && size >= 1e-3) return x.toFixed(clamp(-power, 0, 20));
    return Number(x.toPrecision(14)).toExponential().replace("+", "");
  };
  return ticks(low, high, count).map((x) => [x, label(x).replace("-", "−")]);
}

const widest = (labels: [number, string][]) => digitWidth * Math.max(1, ...labels.map(([, label]) => label.length));

/** Returns the limits after a move of an axis that runs from one place to another. They stay where labels can resolve them. */
function moved(limits: Pair, [from, to]: Pair, factor: number, shift: number): Pair {
  const valueAt = (place: number) =>
    limits[0] + (((place - shift) / factor - from) / (to - from)) * (limits[1] - limits[0]);
  const [low, high] = [valueAt(from), valueAt(to)];
  const size = Math.max(-low, high);
  return size < 1e100 && high - low > Math.max(size * 1e-9, 1e-99) ? [low, high] : limits;
}

/** Shows series on axes. It has only the points that fall on different pixels. */
export function PlotView({ hub, figure }: ViewProps) {
  const link = hub.link(figure.link);
  const legend = useLegend(figure);
  const element = useRef<HTMLDivElement>(null);
  const own = useRef({ x: [0, 1] as Pair, y: [0, 1] as Pair });

  // A gesture that starts on the labels of an axis moves that axis alone.
  const move = ({ factor, shift, from }: Move) => {
    const { x, y } = link.limits.value ?? own.current;
    link.limits.value = {
      x: from && from[0] < left ? x : moved(x, [left, left + width], factor, shift[0]),
      y: from && from[1] > top + height ? y : moved(y, [top + height, top], factor, shift[1]),
    };
  };
  const fit = () => {
    link.limits.value = undefined;
  };
  const view = { figure: figure.id, ...link.limits.value, hidden: legend.hidden };
  const download = (kind: "png" | "svg") => () => save(hub, figure, kind, view);
  const stage = useStage(element, move, { 0: fit, s: download("png"), S: download("svg") });

  // Until the user zooms, the margin only grows, so that the axes of an animation stand still.
  const [left, setLeft] = useState(40);
  const height = Math.max(1, stage.height - top - bottom);
  const width = Math.max(1, stage.width - left - right);
  const size: Pair = [devicePixels(width), devicePixels(height)];
  const traces = useWatch(hub, "traces", stage.shown && { ...view, size });
  if (traces && !link.limits.value) own.current = { x: traces.x, y: [traces.y[1], traces.y[0]] };

  const { x, y } = link.limits.value ?? own.current;
  const yMarks = marks(y, clamp(height / 55, 2, 10));
  const xMarks = marks(x, clamp(width / (widest(marks(x, 8)) + 50), 2, 12));
  const needed = widest(yMarks) + 16;
  useLayoutEffect(() => setLeft(link.limits.value ? Math.max(40, needed) : Math.max(left, needed)), [needed]);
  const place = (atX: number, atY: number): Pair => [
    ((atX - x[0]) / (x[1] - x[0])) * width,
    ((y[1] - atY) / (y[1] - y[0])) * height,
  ];

  const [hoverX, hoverY] = stage.hover ? [stage.hover[0] - left, stage.hover[1] - top] : [-1, -1];
  const inside = hoverX >= 0 && hoverY >= 0 && hoverX <= width && hoverY <= height && hub.connection.value === "open";
  const found = useWatch(
    hub,
    "nearest",
    inside && { ...view, size: [Math.round(width), Math.round(height)], point: [hoverX, hoverY] },
  );
  const near = inside && found && found.series >= 0 ? found : undefined;
  const [nearX, nearY] = near ? place(...near.at) : [];
  const dark = theme.value === "dark";

  return (
    <>
      <div class="fig-body">
        {figure.yLabel && <p class="fig-y-label cut">{figure.yLabel}</p>}
        <div
          ref={element}
          class="fig-stage"
          role="img"
          aria-label={figure.title || "Plot"}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys that zoom and pan
          tabIndex={0}
          onDblClick={fit}
        >
          {traces && (
            <svg class="fig-axes" aria-hidden="true">
              <g transform={`translate(${left} ${top})`}>
                {xMarks.map(([value, label]) => (
                  <g key={label} class="fig-x-mark" transform={`translate(${place(value, 0)[0]})`}>
                    <line y2={height} />
                    <text y={height + 16}>{label}</text>
                  </g>
                ))}
                {yMarks.map(([value, label]) => (
                  <g key={label} class="fig-y-mark" transform={`translate(0 ${place(0, value)[1]})`}>
                    <line x2={width} />
                    <text x="-8" y="4">
                      {label}
                    </text>
                  </g>
                ))}
                <path d={`M0 0V${height}H${width}`} />
              </g>
            </svg>
          )}
          <div class="fig-area" style={{ inset: `${top}px ${right}px ${bottom}px ${left}px` }}>
            {traces && <TraceLayer traces={traces} place={place} dark={dark} />}
            {near && (
              <i
                class="fig-near"
                style={{ left: `${nearX}px`, top: `${nearY}px`, color: colourOn(near.colour, dark) }}
              />
            )}
          </div>
        </div>
        {legend.element}
      </div>
      {figure.xLabel && <p class="fig-x-label cut">{figure.xLabel}</p>}
      <div class="fig-bar">
        <output class="fig-reading cut grow" aria-label="Value" aria-live="off">
          {near && (
            <>
              {shorten(figure.legend?.[near.series]?.name ?? "", 24)}[{near.index}] x <strong>{near.text[0]}</strong> y{" "}
              <strong>{near.text[1]}</strong>
            </>
          )}
        </output>
        <div class="fig-tools">
          <ZoomTools zoomBy={stage.zoomBy} fit={fit} />
          <Tool label="Save as PNG" shortcut="s" onClick={download("png")}>
            PNG
          </Tool>
          <Tool label="Save as SVG" shortcut="S" onClick={download("svg")}>
            SVG
          </Tool>
        </div>
      </div>
    </>
  );
}
