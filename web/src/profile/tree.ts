import type { FunctionRow, TreeRow } from "./data";

/** A function as reached through one chain of callers. The root stands for the whole run, and has none. */
export interface TreeNode extends Omit<TreeRow, "parent" | "function"> {
  function?: FunctionRow;
  parent?: TreeNode;
  /** The heaviest first. */
  children: TreeNode[];
}

export function buildTree(rows: TreeRow[], functions: FunctionRow[]): TreeNode {
  const root: TreeNode = { calls: 0, own: 0, cumulative: 0, estimated: false, children: [] };
  const nodes: TreeNode[] = [];
  for (const { calls, own, cumulative, estimated, ...row } of rows) {
    const parent = nodes[row.parent] ?? root;
    const node = { calls, own, cumulative, estimated, function: functions[row.function], parent, children: [] };
    nodes.push(node);
    parent.children.push(node);
    if (parent === root) root.cumulative += cumulative;
  }
  return root;
}

/** The chain from the root down to a node. */
export function pathTo(node: TreeNode): TreeNode[] {
  const path = [];
  for (let at: TreeNode | undefined = node; at; at = at.parent) path.push(at);
  return path.reverse();
}

/** Where a node is drawn, in fractions of the node in focus. A cell without one stands for siblings too thin to draw. */
export interface Cell {
  node?: TreeNode;
  /** How many nodes the cell stands for. */
  count: number;
  depth: number;
  start: number;
  width: number;
}

/** Lays out what is below a node, down to a depth and a least width. */
export function partition(focus: TreeNode, deepest: number, thinnest: number): Cell[] {
  const cells: Cell[] = [{ node: focus, count: 1, depth: 0, start: 0, width: 1 }];
  for (const cell of cells) {
    if (!cell.node || cell.depth === deepest) continue;
    const depth = cell.depth + 1;
    const rest = { count: 0, depth, start: cell.start, width: 0 };
    for (const node of cell.node.children) {
      const width = node.cumulative / focus.cumulative;
      if (width >= thinnest) {
        cells.push({ node, count: 1, depth, start: rest.start, width });
        rest.start += width;
      } else {
        rest.count++;
        rest.width += width;
      }
    }
    if (rest.width >= thinnest) cells.push(rest);
  }
  return cells;
}
