import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import { greatest } from "d3-array";
import { shorten } from "../../ui/format";
import type { Size } from "../../ui/hooks";
import type { GraphData, GraphEdge, GraphNode } from "../data";
import { type Profile, placeName } from "../profile";

/** A node, by its centre. */
export interface Box extends Point, Size {
  node: GraphNode;
  lines: [name: string, place: string, figures: string];
}

export interface Arrow {
  edge: GraphEdge;
  points: Point[];
  label: Point & { text: string };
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
  graph.setGraph({ rankdir, nodesep: 12, edgesep: 8, ranksep: 22, marginx: 16, marginy: 16 });
  // The layout writes its positions into the objects that it is given.
  const boxes = profile.rows(data.nodes).map((node) => {
    const f = profile.function(node.function);
    const lines: Box["lines"] = [
      shorten(f.name, longestName),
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
    const route = { edge, text, width: 6.2 * text.length, height: 12, labelpos: "c" as const, points: [], x: 0, y: 0 };
    graph.setEdge(String(edge.caller), String(edge.callee), route, String(i));
    return route;
  });
  layout(graph, { useDynamic: false });
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes,
    arrows: routes.map(({ edge, points, text, x, y }) => ({ edge, points, label: { text, x, y } })),
  };
}
