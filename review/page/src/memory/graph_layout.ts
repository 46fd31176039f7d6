// Where the scene graph's nodes, edges and labels go. Dagre gives each label a place of its own.

import {
  type EdgeLabel,
  Graph,
  type GraphLabel,
  layout,
  type NodeLabel,
  type Point,
} from "@dagrejs/dagre";
import { textWidth } from "../ui/picture";

export const NODE_HEIGHT = 26;
export const LINE = 16;
const HEAD = 7;

export interface Wanted {
  nodes: { id: string; text: string }[];
  /** The relations of one subject and object share an edge, with one line of its label each. */
  edges: { from: string; to: string; lines: string[] }[];
}

export function layOut({ nodes, edges }: Wanted) {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", nodesep: 10, edgesep: 8, ranksep: 64, marginx: 8, marginy: 8 });
  // Dagre keeps its nodes in plain objects, where an id such as "constructor" is taken.
  const key = (id: string) => `n${id}`;
  for (const { id, text } of nodes)
    graph.setNode(key(id), { width: textWidth(text) + 24, height: NODE_HEIGHT });
  for (const { from, to, lines } of edges) {
    const width = Math.max(...lines.map(textWidth)) + 6;
    graph.setEdge(key(from), key(to), { width, height: lines.length * LINE, labelpos: "c" });
  }
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    node: (id: string) => graph.node(key(id)),
    edge: (from: string, to: string) =>
      route(graph.node(key(from)), graph.edge(key(from), key(to)), graph.node(key(to))),
  };
}

/** From the side of one node to the side of the other, and level through its label. */
function route(
  from: NodeLabel,
  { points = [], x = 0, y = 0, width = 0 }: EdgeLabel,
  to: NodeLabel,
) {
  const way = (to.x ?? 0) < (from.x ?? 0) ? -1 : 1;
  const side = (node: NodeLabel, sign: number) => ({
    x: (node.x ?? 0) + (sign * way * node.width) / 2,
    y: node.y ?? 0,
  });
  const [start, tip] = [side(from, 1), side(to, -1)];
  const [entry, exit] = [-1, 1].map((sign) => side({ x, y, width, height: 0 }, sign)) as [
    Point,
    Point,
  ];
  const base = { x: tip.x - way * HEAD, y: tip.y };
  const label = [entry, exit, { x: exit.x + way * HEAD, y }];
  const between = points.slice(1, -1).flatMap((point) => (point.x === x ? label : [point]));
  const curves = [...between, base].map((end, at) => {
    const last = between[at - 1] ?? start;
    const middle = (last.x + end.x) / 2;
    return `C${middle} ${last.y} ${middle} ${end.y} ${end.x} ${end.y}`;
  });
  // A head after the label too, since edges of both directions may meet at a node.
  const heads = [exit, base].map(
    ({ x, y }) => `M${x} ${y - HEAD / 2}l${way * HEAD} ${HEAD / 2}L${x} ${y + HEAD / 2}z`,
  );
  return { x, y, width, heads: heads.join(""), path: `M${start.x} ${start.y}${curves.join("")}` };
}
