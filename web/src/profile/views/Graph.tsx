import type { Point } from "@dagrejs/dagre";
import { curveBasis, line } from "d3-shape";
import { render } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Button, showTip, Tip, ZoomButtons } from "../../ui/controls";
import { count, counted, percent } from "../../ui/format";
import { onKeys, useSize, useZoom } from "../../ui/hooks";
import { type Theme, theme } from "../../ui/theme";
import type { FunctionRow, GraphData } from "../data";
import type { CallViewProps } from "../parts";
import type { Profile } from "../profile";
import { type Arrow, type Box, type Drawing, layOut, scaleToFit } from "./graph-layout";

/** Below this scale the names cannot be read, so a larger graph opens on a part of itself. */
const readableScale = 0.7;
/** A graph of fewer nodes says little. The next level of detail, if there is one, opens instead. */
const fewestNodes = 5;

const nodeCount = (graph: GraphData) => graph.nodes.function.length;

export function Graph({ profile, graphs }: CallViewProps) {
  const levels = graphs.filter(
    (graph, i, all) => all.findIndex((other) => nodeCount(other) === nodeCount(graph)) === i,
  );
  const [level, setLevel] = useState(() =>
    Math.max(
      0,
      levels.findIndex((graph) => nodeCount(graph) >= fewestNodes),
    ),
  );
  const graph = levels[level] as GraphData;
  const area = useRef<HTMLDivElement>(null);
  const room = useSize(area);
  const { transform, keys, scaleBy, moveTo } = useZoom(area, 0.02, 4);
  const selected = profile.selection.value.function;
  // Resizing the window must not rearrange the graph.
  const drawing = useMemo(() => room.width > 0 && layOut(profile, graph, room), [profile, graph, room.width > 0]);
  const selectedBox = drawing
    ? drawing.boxes.find((box) => profile.function(box.node.function) === selected)
    : undefined;

  const frame = (leastScale: number, centre?: Point) => {
    if (!drawing) return;
    const scale = Math.max(leastScale, Math.min(1.15, scaleToFit(drawing, room)));
    const offset = (space: number, extent: number, at = 0) =>
      extent * scale <= space
        ? (space - extent * scale) / 2
        : Math.max(space - extent * scale, Math.min(0, space / 2 - at * scale));
    moveTo(offset(room.width, drawing.width, centre?.x), offset(room.height, drawing.height, centre?.y), scale);
  };
  // Only a new drawing undoes the user's zoom.
  useLayoutEffect(() => frame(readableScale, selectedBox ?? (drawing ? drawing.boxes[0] : undefined)), [drawing]);
  // Only a new selection is brought into sight.
  useLayoutEffect(() => {
    const [x, y] = selectedBox ? transform.apply([selectedBox.x, selectedBox.y]) : [0, 0];
    if (x < 0 || y < 0 || x > room.width || y > room.height) frame(transform.k, selectedBox);
  }, [selected]);

  const legend = `${count(nodeCount(graph))} of ${counted(profile.functions.length, "function")}, with ${percent(profile.fraction(graph.shown))} of the ${profile.quantity} as their own.`;
  return (
    <>
      <div class="toolbar">
        <select
          aria-label="Detail"
          value={level}
          disabled={levels.length < 2}
          onChange={(event) => setLevel(Number(event.currentTarget.value))}
        >
          {levels.map((graph, i) => (
            <option key={nodeCount(graph)} value={i}>
              {counted(nodeCount(graph), "function")}
            </option>
          ))}
        </select>
        <span class="muted cut grow">
          {drawing && selected && !selectedBox && "The selected function is not among them."}
        </span>
        <ZoomButtons scaleBy={scaleBy} fit={() => frame(0)} />
        <Button onClick={() => drawing && save(profile, drawing)}>Export SVG</Button>
      </div>
      <div
        class="chart pans"
        ref={area}
        role="application"
        aria-label="Call graph"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: an application takes the keyboard
        tabIndex={0}
        onKeyDown={onKeys({ ...keys, 0: () => frame(0) })}
      >
        <svg width={room.width} height={room.height} role="img" aria-label="Functions and their calls">
          <g transform={transform.toString()}>
            {useMemo(
              () => drawing && <Picture profile={profile} drawing={drawing} theme={theme.value} selected={selected} />,
              [profile, drawing, theme.value, selected],
            )}
          </g>
        </svg>
      </div>
      <p class="note">
        {legend} Dashed calls pass through functions that are left out{profile.data.flat && ", and are estimates"}.
      </p>
      <Tip />
    </>
  );
}

// The picture carries its own colours, so that it looks the same in a file.
const palettes = {
  light: { ground: "#ffffff", text: "#1d232c", muted: "#525c6a", accent: "#2563d9" },
  dark: { ground: "#1b1e24", text: "#e3e6ec", muted: "#b4bcc8", accent: "#79a8ff" },
};

/** Runs from grey through amber to red. The root spreads out the small shares, which most functions have. */
function heatColour(fraction: number): string {
  const heat = Math.sqrt(Math.min(fraction, 1));
  return `hsl(${Math.round(48 - 40 * heat)}, ${Math.round(Math.min(85, 260 * heat))}%, 54%)`;
}

const curve = line<Point>(
  (point) => point.x,
  (point) => point.y,
).curve(curveBasis);

interface PictureProps {
  profile: Profile;
  drawing: Drawing;
  theme: Theme;
  selected?: FunctionRow;
}

function Picture({ profile, drawing, theme, selected }: PictureProps) {
  const palette = palettes[theme];
  const arrow = ({ edge, points, label }: Arrow) => {
    const fraction = Math.min(1, profile.fraction(edge.cumulative));
    const touched = [edge.caller, edge.callee].some((end) => profile.function(end) === selected);
    const colour = touched ? palette.accent : heatColour(fraction);
    const [before, end] = points.slice(-2) as [Point, Point];
    const angle = Math.atan2(end.y - before.y, end.x - before.x);
    const base = { x: end.x - 6 * Math.cos(angle), y: end.y - 6 * Math.sin(angle) };
    return (
      <g>
        <path
          d={curve([...points.slice(0, -1), base]) ?? ""}
          fill="none"
          stroke={colour}
          stroke-width={1 + 2.5 * Math.sqrt(fraction)}
          stroke-dasharray={edge.bridge ? "5 4" : undefined}
        />
        <path
          d="M0 0l-8 -4.5v9z"
          fill={colour}
          transform={`translate(${end.x} ${end.y}) rotate(${(180 * angle) / Math.PI})`}
        />
        {label && (
          <text
            x={label.x}
            y={label.y + 4}
            fill={palette.muted}
            stroke={palette.ground}
            stroke-width={5}
            stroke-linejoin="round"
            paint-order="stroke"
          >
            {label.text}
          </text>
        )}
      </g>
    );
  };
  const box = ({ node, lines: [name, place, figures], x, y, width, height }: Box) => {
    const f = profile.function(node.function);
    const colour = heatColour(profile.fraction(node.cumulative));
    const pointer = {
      onClick: () => profile.selectFunction(f),
      onPointerMove: (event: PointerEvent) => showTip(event, profile.describe(f, node)),
      onPointerLeave: () => showTip(),
    };
    return (
      <g class={f === selected ? "node selected" : "node"} transform={`translate(${x} ${y - height / 2})`} {...pointer}>
        <rect
          x={-width / 2}
          width={width}
          height={height}
          rx={7}
          fill={colour}
          fill-opacity={0.18}
          stroke={f === selected ? palette.accent : colour}
          stroke-width={f === selected ? 2.5 : 1}
        />
        <text y={18} fill={palette.text} font-size={13} font-weight={600}>
          {name}
        </text>
        <text y={33} fill={palette.muted}>
          {place}
        </text>
        <text y={height - 9} fill={palette.text}>
          {figures}
        </text>
      </g>
    );
  };
  return (
    <g font-family="Inter, system-ui, sans-serif" font-size={11} text-anchor="middle">
      <rect width={drawing.width} height={drawing.height} fill={palette.ground} />
      {drawing.arrows.map(arrow)}
      {drawing.boxes.map(box)}
    </g>
  );
}

function save(profile: Profile, drawing: Drawing): void {
  const holder = document.createElement("div");
  const { width, height } = drawing;
  render(
    <svg width={width} height={height} viewBox={`0 0 ${width} ${height}`}>
      <title>Call graph</title>
      <Picture profile={profile} drawing={drawing} theme="light" />
    </svg>,
    holder,
  );
  const link = document.createElement("a");
  link.href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(holder.firstChild as Node))}`;
  link.download = "call-graph.svg";
  link.click();
}
