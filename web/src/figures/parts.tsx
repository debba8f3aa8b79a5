import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { theme } from "../ui/theme";
import type { Hub } from "./hub";
import { colourOn, markers, paintTraces } from "./paint";
import type { Answer, FigurePart, Pair, Question, Style } from "./scene";

export interface ViewProps {
  hub: Hub;
  figure: FigurePart;
}

const icons = {
  in: "M8 3.5v9M3.5 8h9",
  out: "M3.5 8h9",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  levels: "M3 13V9M6.3 13V3M9.7 13V6M13 13v-3",
  save: "M8 2.5V10M5 7.5 8 10.5l3-3M3 13.5h10",
  enlarge: "M9.5 2.5h4v4M13.5 2.5 9 7M6.5 13.5h-4v-4M2.5 13.5 7 9",
  restore: "M13 7H9V3M9 7l4.5-4.5M3 9h4v4M7 9l-4.5 4.5",
  close: "M4 4l8 8M12 4l-8 8",
};

function Icon({ name }: { name: keyof typeof icons }) {
  return (
    <svg width="16" height="16" viewBox="0 0 16 16" aria-hidden="true">
      <path d={icons[name]} />
    </svg>
  );
}

interface ToolProps {
  label: string;
  icon?: keyof typeof icons;
  shortcut?: string;
  pressed?: boolean;
  onClick: () => void;
  children?: ComponentChildren;
}

/** A quiet button. */
export function Tool({ label, icon, shortcut, pressed, onClick, children }: ToolProps) {
  const title = shortcut ? `${label} (${shortcut})` : label;
  return (
    <button type="button" class="fig-tool" aria-label={label} aria-pressed={pressed} title={title} onClick={onClick}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function ZoomTools(props: { zoomBy: (factor: number) => void; fit: () => void; children?: ComponentChildren }) {
  return (
    <>
      <Tool label="Zoom out" icon="out" shortcut="-" onClick={() => props.zoomBy(0.5)} />
      {props.children}
      <Tool label="Zoom in" icon="in" shortcut="+" onClick={() => props.zoomBy(2)} />
      <Tool label="Show everything" icon="fit" shortcut="0" onClick={props.fit} />
    </>
  );
}

/** Has the browser download a figure. The program makes the file, so it must still be there. */
export function save(hub: Hub, figure: FigurePart, kind: "png" | "svg", view: Question): void {
  if (hub.connection.value !== "open") return;
  const name = figure.title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || figure.id.split("#")[0];
  const link = document.createElement("a");
  Object.assign(link, { href: hub.exportAddress(kind, view), download: `${name?.slice(0, 80)}.${kind}` }).click();
}

/** Spells a number in a few digits, but keeps all those before the point. */
export const brief = (x: number, digits = 5) =>
  String(Math.abs(x) >= 1e4 && Math.abs(x) < 1e15 ? Math.round(x) : Number(x.toPrecision(digits)));

interface NumberProps {
  label: string;
  text: string;
  onEnter: (value: number) => void;
  id?: string;
  min?: number;
  max?: number;
  step?: number;
}

/** A number that takes effect when it is entered. What is being typed stays, whatever else changes meanwhile. */
export function NumberBox({ label, text, onEnter, step, ...rest }: NumberProps) {
  const [typed, setTyped] = useState<string>();
  return (
    <input
      type="number"
      class={step ? "fig-number" : "fig-number fig-plain"}
      aria-label={label}
      step={step ?? "any"}
      value={typed ?? text}
      onInput={(event) => setTyped(event.currentTarget.value)}
      onBlur={() => setTyped(undefined)}
      onChange={({ currentTarget }) => {
        if (Number.isFinite(currentTarget.valueAsNumber)) onEnter(currentTarget.valueAsNumber);
        setTyped(undefined);
      }}
      {...rest}
    />
  );
}

interface SliderProps {
  label: string;
  limits: Pair;
  value: number;
  step?: number;
  id?: string;
  onSlide: (value: number) => void;
}

export function Slider({ label, limits: [min, max], step, onSlide, ...rest }: SliderProps) {
  return (
    <input
      type="range"
      class="fig-slider"
      aria-label={label}
      min={min}
      max={max}
      step={step ?? "any"}
      onInput={(event) => onSlide(event.currentTarget.valueAsNumber)}
      {...rest}
    />
  );
}

/** Puts a canvas with a size in pixels where two corners say, which costs no drawing. */
export function stretch([width, height]: Pair, [left, top]: Pair, [right, bottom]: Pair) {
  const snap = (x: number) => Math.round(x * devicePixelRatio) / devicePixelRatio;
  // A canvas that was made for this view is off by rounding alone, and is not resampled for that.
  const scale = (length: number, pixels: number) =>
    Math.abs(length * devicePixelRatio - pixels) <= 0.5 ? 1 / devicePixelRatio : length / pixels;
  const [across, down] = [scale(Math.max(1, right - left), width), scale(Math.max(1, bottom - top), height)];
  return { transform: `matrix(${across},0,0,${down},${snap(left)},${snap(top)})` };
}

interface TraceProps {
  traces: Answer<"traces">;
  /** Gives the place in the stage of a point. */
  place: (x: number, y: number) => Pair;
  dark: boolean;
}

/** Draws series. Until those of a new view have come, it stretches the last ones. */
export function TraceLayer({ traces, place, dark }: TraceProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => paintTraces(canvas.current as HTMLCanvasElement, traces, dark), [traces, dark]);
  const { size, x, y } = traces;
  return <canvas ref={canvas} class="fig-traces" style={stretch(size, place(x[0], y[0]), place(x[1], y[1]))} />;
}

function Swatch({ style }: { style: Style }) {
  const [marker, filled] = markers[style.marker ?? ""] ?? [];
  const colour = colourOn(style.colour, theme.value === "dark");
  return (
    <svg width="24" height="12" viewBox="-12 -6 24 12" aria-hidden="true" stroke={colour} fill="none">
      {style.line && <path d="M-12 0H12" stroke-width="2" stroke-dasharray={style.dashes?.join(" ")} />}
      {marker && <path d={marker} fill={filled ? colour : "none"} />}
    </svg>
  );
}

/** Returns the series that the user has hidden, and the legend in which to do so. */
export function useLegend({ legend }: FigurePart) {
  const [chosen, setChosen] = useState<number[]>([]);
  const hidden = chosen.filter((series) => legend?.[series]);
  const toggle = (series: number) =>
    setChosen(hidden.includes(series) ? hidden.filter((other) => other !== series) : [...hidden, series]);
  const element = legend && (
    <ul class="fig-legend" aria-label="Legend">
      {legend.map(({ name, style }, series) => (
        <li key={series}>
          <button
            type="button"
            aria-pressed={!hidden.includes(series)}
            title="Show or hide"
            onClick={() => toggle(series)}
          >
            <Swatch style={style} />
            <span class="cut">{name}</span>
          </button>
        </li>
      ))}
    </ul>
  );
  return { hidden, element };
}
