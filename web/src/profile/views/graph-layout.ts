import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import { greatest } from "d3-array";
import { shorten } from "../../ui/format";
import type { Size } from "../../ui/hooks";
import type { GraphData, GraphEdge, GraphNode } from "../data";
import { briefName, type Profile, placeName } from "../profile";

/** A node, by its centre. */
export interface Box extends Point, Size {
  node: GraphNode;
  lines: [name: string, place: string, figures: string];
}

export interface Arrow {
  edge: GraphEdge;
  points: Point[];
  label?: Point & { text: string };
}

export interface Drawing extends Size {
  boxes: Box[];
  arrows: Arrow[];
}

const longestName = 32;
/** Up to this many nodes, laying a graph out twice is not felt. */
const fewNodes = 50;

export const scaleToFit = (drawing: Size, room: Size) =>
  Math.min(room.width / drawing.width, room.height / drawing.height);

/** Lays a graph out downwards or to the right, whichever fills the room better. */
export function layOut(profile: Profile, data: GraphData, room: Size): Drawing {
  const directions = profile.rows(data.nodes).length <= fewNodes ? (["TB", "LR"] as const) : (["LR"] as const);
  const drawings = directions.map((direction) => layOutTowards(profile, data, direction));
  return greatest(drawings, (drawing) => Math.min(1, scaleToFit(drawing, room))) as Drawing;
}

function layOutTowards(profile: Profile, data: GraphData, rankdir: "TB" | "LR"): Drawing {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  // The greedy rule breaks each cycle at a light edge, so that time flows one way.
  graph.setGraph({ rankdir, acyclicer: "greedy", nodesep: 18, edgesep: 8, ranksep: 30, marginx: 20, marginy: 20 });
  // The layout writes its positions into the objects that it is given.
  const boxes = profile.rows(data.nodes).map((node) => {
    const f = profile.function(node.function);
    const lines: Box["lines"] = [
      shorten(briefName(f), longestName),
      shorten(placeName(f), longestName),
      profile.amountAndShare(node.cumulative),
    ];
    const width = 20 + Math.max(7.6 * lines[0].length, 6.2 * lines[1].length, 6.2 * lines[2].length);
    const box = { node, lines, width, height: f.file ? 56 : 42, x: 0, y: 0 };
    graph.setNode(String(node.function), box);
    return box;
  });
  const routes = profile.rows(data.edges).map((edge, i) => {
    const text = profile.amount(edge.cumulative);
    const weight = 1 + Math.round(50 * Math.min(1, profile.fraction(edge.cumulative)));
    const route = {
      edge,
      text,
      weight,
      width: 6.2 * text.length,
      height: 12,
      labelpos: "c" as const,
      points: [],
      x: 0,
      y: 0,
    };
    if (edge.caller !== edge.callee) graph.setEdge(String(edge.caller), String(edge.callee), route, String(i));
    return route;
  });
  layout(graph, { useDynamic: false });

  const boxOf = (f: number) => boxes.find((box) => box.node.function === f) as Box;
  const arrows = routes.map(({ edge, points, text, x, y }): Arrow => {
    const [from, to] = [boxOf(edge.caller), boxOf(edge.callee)];
    if (from === to) return { edge, points: loop(from) };
    const bends: Point[] = points.slice(1, -1);
    const [start, end] = [port(from, bends[0] ?? to, rankdir), port(to, bends.at(-1) ?? from, rankdir)];
    return { edge, points: [...start, ...bends, ...end.reverse()], label: { text, x, y } };
  });
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, boxes, arrows };
}

/** The first two points of an edge. It leaves a box squarely, and so does not cut through the boxes beside it. */
function port(box: Box, towards: Point, rankdir: "TB" | "LR"): Point[] {
  const [along, across, length, breadth] =
    rankdir === "TB" ? (["y", "x", box.height, box.width] as const) : (["x", "y", box.width, box.height] as const);
  const side = Math.sign(towards[along] - box[along]);
  const shift = (breadth / 2 - 10) * Math.tanh((towards[across] - box[across]) / (2 * breadth));
  return [0, 14].map((out) => {
    const point = { x: box.x, y: box.y };
    point[along] += side * (length / 2 + out);
    point[across] += shift;
    return point;
  });
}

/** Recursion goes around a box's upper right corner. */
function loop(box: Box): Point[] {
  const offsets = [
    [-14, 0],
    [-14, -15],
    [16, -15],
    [16, 12],
    [0, 12],
  ] as const;
  return offsets.map(([x, y]) => ({ x: box.x + box.width / 2 + x, y: box.y - box.height / 2 + y }));
}
