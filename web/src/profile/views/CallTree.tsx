// The icicle and the sunburst draw the same tree, and share its zoom and its keys.
import { max } from "d3-array";
import { arc } from "d3-shape";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { Button, Empty, showTip, Tip } from "../../ui/controls";
import { counted, percent, shorten } from "../../ui/format";
import { onKeys, type Size, useKeys, useSize } from "../../ui/hooks";
import type { CallViewProps } from "../parts";
import { briefName, type Profile } from "../profile";
import { type Cell, partition, pathTo, type TreeNode } from "../tree";

const nameOf = (node: TreeNode) => (node.function ? briefName(node.function) : "Whole run");
const labelOf = (cell: Cell) => (cell.node ? nameOf(cell.node) : counted(cell.count, "small call"));

function zoomTo(profile: Profile, node?: TreeNode): void {
  if (!node?.cumulative) return;
  showTip();
  profile.focus.value = node;
  if (node.function) profile.selectFunction(node.function);
}

/** The colour and the behaviour of a cell. Each function has its own shade: warm for the user's, cool for others. */
function cellProps(profile: Profile, cell: Cell, target = cell.node) {
  const { node } = cell;
  const f = node?.function;
  const shade = [...(f?.name ?? "")].reduce((hash, character) => (hash * 31 + character.charCodeAt(0)) % 997, 7) / 997;
  const kind = !f ? "plain" : f.library || !f.file ? "library" : "own";
  const tip = () =>
    node && f ? [...profile.describe(f, node), node.estimated ? "Estimated from direct callers" : ""] : [labelOf(cell)];
  return {
    class: `cell ${kind} ${node?.estimated ? "estimated" : ""} ${f && f === profile.selection.value.function ? "selected" : ""}`,
    style: { "--shade": shade.toFixed(2) },
    "aria-label": labelOf(cell),
    onClick: () => zoomTo(profile, target),
    onPointerMove: (event: PointerEvent) => showTip(event, tip()),
    onPointerLeave: () => showTip(),
  };
}

const mostCrumbs = 5;

function Frame({
  profile,
  tree,
  draw,
}: {
  profile: Profile;
  tree: TreeNode;
  draw: (focus: TreeNode, size: Size) => ComponentChildren;
}) {
  const area = useRef<HTMLDivElement>(null);
  const size = useSize(area);
  const focus = profile.focus.value ?? tree;
  const reset = () => zoomTo(profile, tree);
  useKeys({ 0: reset, Escape: reset });
  if (tree.cumulative === 0) {
    return <Empty title="The run was too short to time">The Functions view has its calls.</Empty>;
  }
  const siblings = focus.parent?.children ?? [];
  const keys = onKeys({
    ArrowUp: () => zoomTo(profile, focus.parent),
    ArrowDown: () => zoomTo(profile, focus.children[0]),
    ArrowLeft: () => zoomTo(profile, siblings[siblings.indexOf(focus) - 1]),
    ArrowRight: () => zoomTo(profile, siblings[siblings.indexOf(focus) + 1]),
  });
  const path = pathTo(focus);
  return (
    <>
      <div class="toolbar">
        <nav class="crumbs grow" aria-label="Callers of the zoomed function">
          {path.length > mostCrumbs && <span>…</span>}
          {path.slice(-mostCrumbs).map((node) => (
            <button key={node} type="button" class="cut" onClick={() => zoomTo(profile, node)}>
              {nameOf(node)}
            </button>
          ))}
        </nav>
        <Button disabled={!focus.parent} onClick={reset}>
          Reset zoom
        </Button>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: an application takes the keyboard */}
      <div class="chart" ref={area} role="application" aria-label="Call tree" tabIndex={0} onKeyDown={keys}>
        {size.width > 0 && draw(focus, size)}
      </div>
      <p class="note">
        Click to zoom. Your functions are warm; libraries and built-in ones are cool.
        {profile.data.flat && " Python keeps only direct callers, so the fainter cells are estimates."}
      </p>
      <Tip />
    </>
  );
}

const [rowHeight, margin, icicleDepth, narrowestLabel] = [26, 16, 100, 34];

export function Icicle({ profile, tree }: CallViewProps) {
  const draw = (focus: TreeNode, size: Size) => {
    const width = size.width - 2 * margin;
    const callers = pathTo(focus).slice(-1 - mostCrumbs, -1);
    const cells = [
      ...callers.map((node, i) => ({ node, count: 1, depth: i - callers.length, start: 0, width: 1 })),
      ...partition(focus, icicleDepth, 3 / width),
    ];
    const top = (depth: number) => margin + (depth + callers.length) * rowHeight;
    return (
      <svg
        class="icicle"
        role="img"
        aria-label="Icicle"
        width={size.width}
        height={top(1 + (max(cells, (cell) => cell.depth) ?? 0)) + margin}
      >
        {cells.map((cell) => {
          const amount = profile.amount(cell.node?.cumulative ?? Math.round(cell.width * focus.cumulative));
          const room = Math.floor((cell.width * width - 9) / 7);
          const label = labelOf(cell);
          return (
            <g
              key={`${cell.depth} ${cell.start}`}
              {...cellProps(profile, cell)}
              opacity={cell.depth < 0 ? 0.55 : 1}
              transform={`translate(${margin + cell.start * width} ${top(cell.depth)})`}
            >
              <rect width={cell.width * width - 1} height={rowHeight - 1} rx={3} />
              {cell.width * width > narrowestLabel && (
                <text x={7} y={rowHeight / 2}>
                  {shorten(label, room)}
                  {label.length + amount.length + 2 < room && <tspan dx={8}>{amount}</tspan>}
                </text>
              )}
            </g>
          );
        })}
      </svg>
    );
  };
  return <Frame profile={profile} tree={tree} draw={draw} />;
}

const sunburstDepth = 8;
const sector = arc().cornerRadius(2);

export function Sunburst({ profile, tree }: CallViewProps) {
  const draw = (focus: TreeNode, { width, height }: Size) => {
    const radius = Math.max(Math.min(width, height) / 2 - margin, 100);
    const [centre, ...cells] = partition(focus, sunburstDepth, 1 / radius) as [Cell, ...Cell[]];
    const hole = radius / 4;
    const ring = (radius - hole) / Math.max(cells.at(-1)?.depth ?? 0, 2);
    return (
      <svg
        class="sunburst"
        role="img"
        aria-label="Sunburst"
        width={width}
        height={height}
        viewBox={`${-width / 2} ${-height / 2} ${width} ${height}`}
      >
        <g {...cellProps(profile, centre, focus.parent)}>
          <circle r={hole - 1} />
          <text y={-9}>{shorten(nameOf(focus), Math.floor(hole / 4))}</text>
          <text y={9}>
            <tspan>
              {profile.amount(focus.cumulative)} · {percent(profile.fraction(focus.cumulative))}
            </tspan>
          </text>
        </g>
        {cells.map((cell) => {
          const innerRadius = hole + (cell.depth - 1) * ring;
          const [startAngle, endAngle] = [2 * Math.PI * cell.start, 2 * Math.PI * (cell.start + cell.width)];
          return (
            <g key={`${cell.depth} ${cell.start}`} {...cellProps(profile, cell)}>
              <path d={sector({ innerRadius, outerRadius: innerRadius + ring, startAngle, endAngle }) ?? ""} />
              <SectorLabel cell={cell} radius={innerRadius + ring / 2} ring={ring} />
            </g>
          );
        })}
      </svg>
    );
  };
  return <Frame profile={profile} tree={tree} draw={draw} />;
}

/** Writes along the ring or across it, whichever has more room, and never upside down. */
function SectorLabel({ cell, radius, ring }: { cell: Cell; radius: number; ring: number }) {
  const along = Math.min(2 * Math.PI * radius * cell.width, 2 * Math.sqrt(Math.max(0, radius * (ring - 14))));
  const room = Math.floor((Math.max(along, ring) - 8) / 7);
  if (Math.min(along, ring) < 14 || room < 4) return null;
  const angle = 360 * (cell.start + cell.width / 2);
  const turn = along > ring ? (angle > 90 && angle < 270 ? 180 : 0) : angle < 180 ? -90 : 90;
  return (
    <text transform={`rotate(${angle}) translate(0 ${-radius}) rotate(${turn})`}>{shorten(labelOf(cell), room)}</text>
  );
}
