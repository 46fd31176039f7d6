// Where the nodes of the scene graph go. The same graph always gets the same places.

const ROW = 34;
const BELOW_A_GROUP = 62;
const GAP = 10;
const LINKED_WIDTH = 118;

/**
 * Nodes are { width, neighbours }, and get an x and a y. Linked ones stand in tiers by their
 * distance from the best linked of their group; those alone fill rows below. Gives the height.
 */
export function layOut(nodes, width, tierHeight) {
  const placed = new Set();
  const linked = nodes.filter((node) => node.neighbours.size);
  let y = ROW / 2 + 4;
  for (const root of linked.sort((a, b) => b.neighbours.size - a.neighbours.size)) {
    if (placed.has(root)) continue;
    const tiers = tiersFrom(root, placed);
    // Half of a hub's neighbours go above it, which keeps its edges apart.
    const leaves = tiers[1].filter((node) => node.neighbours.size === 1);
    const above = tiers[1].length > 2 ? leaves.slice(0, tiers[1].length >> 1) : [];
    tiers[1] = tiers[1].filter((node) => !above.includes(node));
    for (const tier of [above, ...tiers]) {
      for (const row of rowsOf(tier, width, LINKED_WIDTH)) {
        row.forEach((node, at) => Object.assign(node, { x: (width * (at + 0.5)) / row.length, y }));
        y += tierHeight;
      }
    }
    y += BELOW_A_GROUP - tierHeight;
  }
  for (const row of rowsOf(
    nodes.filter((node) => !placed.has(node)),
    width,
    0,
  )) {
    let x = (width - row.reduce((sum, node) => sum + node.width + GAP, -GAP)) / 2;
    for (const node of row) {
      Object.assign(node, { x: x + node.width / 2, y });
      x += node.width + GAP;
    }
    y += ROW;
  }
  return y - ROW / 2;
}

function tiersFrom(root, placed) {
  const tiers = [];
  for (let tier = [root]; tier.length;) {
    tier.forEach((node) => placed.add(node));
    tiers.push(tier);
    tier = [...new Set(tier.flatMap((node) => [...node.neighbours]))].filter((n) => !placed.has(n));
  }
  return tiers;
}

function rowsOf(nodes, width, least) {
  const rows = [];
  let used = Infinity;
  for (const node of nodes) {
    const room = Math.max(node.width + GAP, least);
    if (used + room > width) {
      rows.push([]);
      used = 0;
    }
    rows.at(-1).push(node);
    used += room;
  }
  return rows;
}
