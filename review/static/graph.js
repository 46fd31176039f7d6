// A drawing of the scene graph, as it is around the frame that is shown.

import { fill, h, onResize, svg } from "./dom.js";
import { layOut } from "./graph_layout.js";
import { textWidth } from "./picture.js";
import { spoken } from "./words.js";

const MOST_NODES = 24;
const HALF_HEIGHT = 13;
const LINE = 16;
const BARE_TIER = 56;
const short = (text) => (text.length > 24 ? `${text.slice(0, 15)}…${text.slice(-8)}` : text);

export function graph(scene) {
  const [canvas, scope] = [h("div", { class: "drawing" }), h("span", { class: "muted" })];
  let drawn;

  /** The shot, or only the frame where the shot is crowded; and always the selection. */
  function inScope() {
    const shot = scene.film.shotOf(scene.frame);
    let entities = scene.shown.entities.filter((e) => e.runs.has(shot) || !e.boxes.length);
    const crowded = entities.length > MOST_NODES;
    if (crowded) entities = entities.filter((entity) => scene.boxOf(entity));
    const chosen = entities.slice(0, MOST_NODES);
    const part = chosen.length < entities.length && `, ${chosen.length} of ${entities.length}`;
    fill(scope, !scene.film.still && (crowded ? "this frame" : "this shot"), part);
    const links = scene.shown.relations.filter((link) => link.ends.includes(scene.entity));
    const near = links.flatMap((link) => link.ends).slice(0, MOST_NODES);
    return [...new Set([...chosen, ...scene.subjects, ...near])];
  }

  function draw(what) {
    const entities = inScope();
    const ids = new Set(entities);
    const links = scene.shown.relations.filter((link) => link.ends.every((end) => ids.has(end)));
    const holds = (link) => link.start <= scene.frame && scene.frame <= link.end;
    const state = JSON.stringify([entities.map(({ id }) => id), links.map(holds)]);
    if (what === "frame" && state === drawn) return;
    drawn = state;
    const nodes = new Map(
      entities.map((e) => [
        e,
        { entity: e, width: textWidth(short(e.name)) + 24, neighbours: new Set() },
      ]),
    );
    for (const [a, b] of links.map((link) => link.ends.map((end) => nodes.get(end)))) {
      if (a === b) continue;
      a.neighbours.add(b);
      b.neighbours.add(a);
    }
    const width = canvas.clientWidth;
    const pairs = Map.groupBy(links, (link) => JSON.stringify([link.subject, link.object].sort()));
    const labels = Math.max(2, ...[...pairs.values()].map((pair) => pair.length));
    const height = layOut([...nodes.values()], width, BARE_TIER + labels * LINE);
    const edges = [...pairs.values()].flatMap((pair) =>
      pair.map((link, at) =>
        edge(
          link,
          ...link.ends.map((end) => nodes.get(end)),
          at - (pair.length - 1) / 2,
          holds(link),
        ),
      ),
    );
    const parts = [
      edges.map(([line]) => line),
      edges.map(([, label]) => label),
      [...nodes.values()].map(node),
    ];
    const nothing = h("p", { class: "nothing" }, "Nothing here.");
    fill(canvas, entities.length ? svg("svg", { width, height }, parts) : nothing);
    if (what === "selection")
      canvas.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }

  function node({ entity, x, y, width }) {
    const at = scene.subjects.indexOf(entity);
    return svg(
      "g",
      {
        class: ["node", entity.status, at >= 0 && (scene.relation ? `role-${at}` : "selected")],
        transform: `translate(${x} ${y})`,
        "data-id": entity.id,
        onclick: () => scene.select(entity.existence.id),
      },
      svg("rect", {
        x: -width / 2,
        y: -HALF_HEIGHT,
        width,
        height: 2 * HALF_HEIGHT,
        rx: HALF_HEIGHT,
      }),
      svg("text", { y: 4 }, short(entity.name)),
    );
  }

  /** Edges of one pair fan out by `rank`, and those within a tier bow below it. */
  function edge(link, from, to, rank, holds) {
    const level = from.y === to.y;
    const down = level ? 1 : Math.sign(to.y - from.y);
    const start = [from.x + rank * 8, from.y + HALF_HEIGHT * down];
    const lean = Math.sign(from.x - to.x) * Math.min(Math.abs(from.x - to.x), to.width) * 0.25;
    const end = [to.x + lean + rank * 8, to.y + (HALF_HEIGHT + 1) * (level ? 1 : -down)];
    const middle = [(start[0] + end[0]) / 2, (start[1] + end[1]) / 2 + (level ? 14 : 0)];
    const bend = [middle[0] + rank * 30, middle[1] + (level ? 14 : 0)];
    const angle = (Math.atan2(end[1] - bend[1], end[0] - bend[0]) * 180) / Math.PI;
    const properties = {
      class: ["edge", link.claim.status, !holds && "faint", link === scene.relation && "selected"],
      onclick: () => scene.select(link.claim.id),
    };
    const text = short(spoken(link.claim.value));
    const width = textWidth(text) + 8;
    return [
      svg(
        "g",
        properties,
        svg("path", { d: `M${start} Q${bend} ${end}` }),
        svg("polygon", {
          points: "0,0 -8,-4 -8,4",
          transform: `translate(${end}) rotate(${angle})`,
        }),
      ),
      svg(
        "g",
        {
          ...properties,
          "data-id": link.id,
          transform: `translate(${middle[0]} ${middle[1] + rank * LINE})`,
        },
        svg("rect", { x: -width / 2, y: -LINE / 2, width, height: LINE, rx: 4 }),
        svg("text", { y: 4 }, text),
      ),
    ];
  }

  onResize(canvas, () => draw("data"));
  const head = h("div", { class: "head" }, h("h3", {}, "Scene graph"), scope);
  return { element: h("div", { class: "panel graph" }, head, canvas), draw };
}
