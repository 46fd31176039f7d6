// A drawing of the scene graph, as it is around the frame that is shown.

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { classes, counted, spoken } from "../ui/words";
import { LINE, layOut, NODE_HEIGHT } from "./graph_layout";
import { isThere, type Scene } from "./scene";
import type { Entity, Relation } from "./scene_graph";

/** Past either of these a shot is crowded, and only the frame is drawn. */
const FEW = { entities: 24, relations: 12 };
/** Past so many pairs, edges would cross into a tangle, and only one object's are drawn. */
const MANY_PAIRS = 12;
const MOST_DRAWN = 80;

const short = (text: string) =>
  text.length > 24 ? `${text.slice(0, 15)}…${text.slice(-8)}` : text;
const holds = ({ start, end }: Relation, first: number, last = first) =>
  start <= last && first <= end;

const pairsOf = (relations: Relation[]) => [
  ...Map.groupBy(relations, (r) => JSON.stringify([r.subject, r.object])).values(),
];

function hubOf(relations: Relation[]) {
  const ends = Map.groupBy(
    relations.flatMap((r) => [r.subject, r.object]),
    String,
  );
  return [...ends.values()].sort((a, b) => b.length - a.length)[0]?.[0];
}

function inScope(scene: Scene) {
  const [shown, subjects, frame] = [scene.shown.value, scene.subjects.value, scene.frame.value];
  const within = (first: number, last: number) => ({
    entities: shown.entities.filter((e) => isThere(e, first, last) || !e.runs.length),
    relations: shown.relations.filter((relation) => holds(relation, first, last)),
  });
  const shot = within(...scene.film.shotAround(frame));
  const crowded = shot.entities.length > FEW.entities || shot.relations.length > FEW.relations;
  const { entities, relations } = crowded ? within(frame, frame) : shot;
  const focus = pairsOf(relations).length > MANY_PAIRS && (subjects[0]?.id ?? hubOf(relations));
  const near = relations.filter((r) => !focus || r.subject === focus || r.object === focus);
  const links = new Map(near.slice(0, MOST_DRAWN).map((relation) => [relation.id, relation]));
  if (scene.relation.value) links.set(scene.relation.value.id, scene.relation.value);
  const drawn = [...links.values()];
  const linked = scene.entitiesNamed(new Set(drawn.flatMap((r) => [r.subject, r.object])));
  const others = new Set([...entities.slice(0, MOST_DRAWN), ...subjects]);
  const scope = [
    !scene.film.still && (crowded ? "this frame" : "this shot"),
    links.size < relations.length &&
      `${links.size} of ${counted(relations.length, "relation")}${focus ? `, around ${focus}` : ""}`,
    entities.length > MOST_DRAWN && `${MOST_DRAWN} of ${entities.length} objects`,
  ];
  return {
    linked,
    relations: drawn,
    alone: [...others].filter((entity) => !linked.includes(entity)),
    scope: scope.filter(Boolean).join(", "),
  };
}

export function Graph({ scene }: { scene: Scene }) {
  const { linked, relations, alone, scope } = inScope(scene);
  const drawing = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const selected = drawing.current?.querySelector(".selected");
    selected?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [scene.claim.value?.id]);
  return (
    <div class="panel graph">
      <div class="head">
        <h3>Scene graph</h3>
        <span class="muted">{scope}</span>
      </div>
      <div class="drawing" ref={drawing}>
        {linked.length > 0 && <Linked scene={scene} entities={linked} relations={relations} />}
        {alone.length > 0 && (
          <div class="alone">
            {alone.map((entity) => (
              <span key={entity.id} {...nodeOf(scene, entity)}>
                {short(entity.name)}
              </span>
            ))}
          </div>
        )}
        {!linked.length && !alone.length && <p class="nothing">Nothing here.</p>}
      </div>
    </div>
  );
}

function nodeOf(scene: Scene, entity: Entity) {
  const role = scene.subjects.value.indexOf(entity);
  const chosen = role >= 0 && (scene.relation.value ? `role-${role}` : "selected");
  return {
    class: classes("node", entity.status, chosen),
    "data-id": entity.id,
    onPointerDown: () => scene.select(entity.existence),
  };
}

function Linked(props: { scene: Scene; entities: Entity[]; relations: Relation[] }) {
  const { scene, entities, relations } = props;
  const pairs = pairsOf(relations);
  const wanted = {
    nodes: entities.map(({ id, name }) => ({ id, text: short(name) })),
    edges: pairs.map((pair) => ({
      from: pair[0]?.subject ?? "",
      to: pair[0]?.object ?? "",
      lines: pair.map(({ claim }) => short(spoken(claim.value))),
    })),
  };
  const placed = useMemo(() => layOut(wanted), [JSON.stringify(wanted)]);
  const edges = wanted.edges.map(({ from, to, lines }, at) => {
    return { key: `${from} ${to}`, pair: pairs[at] ?? [], lines, ...placed.edge(from, to) };
  });
  const tone = (relation?: Relation) =>
    relation &&
    classes(
      relation.claim.status,
      !holds(relation, scene.frame.value) && "faint",
      relation === scene.relation.value && "selected",
    );
  const foremost = (pair: Relation[]) =>
    pair.find((r) => r === scene.relation.value) ??
    pair.find((r) => holds(r, scene.frame.value)) ??
    pair[0];
  return (
    <svg
      viewBox={`0 0 ${placed.width} ${placed.height}`}
      style={{ "--width": `${placed.width}px` }}
      role="img"
      aria-label="The scene graph"
    >
      {edges.map(({ key, pair, path, heads }) => (
        <g key={key} class={classes("edge", tone(foremost(pair)))}>
          <path d={path} />
          <path class="heads" d={heads} />
        </g>
      ))}
      {edges.flatMap(({ pair, lines, x, y, width }) =>
        pair.map((relation, at) => (
          <g
            key={relation.id}
            class={classes("edge", tone(relation))}
            data-id={relation.id}
            transform={`translate(${x} ${y + (at - (pair.length - 1) / 2) * LINE})`}
            onPointerDown={() => scene.select(relation.claim.id)}
          >
            <title>{relation.claim.statement}</title>
            <rect x={-width / 2} y={-LINE / 2} width={width} height={LINE} />
            <text y={4}>{lines[at]}</text>
          </g>
        )),
      )}
      {entities.map((entity) => {
        const { x, y, width } = placed.node(entity.id);
        const half = NODE_HEIGHT / 2;
        return (
          <g key={entity.id} transform={`translate(${x} ${y})`} {...nodeOf(scene, entity)}>
            <rect x={-width / 2} y={-half} width={width} height={NODE_HEIGHT} rx={half} />
            <text y={4}>{short(entity.name)}</text>
          </g>
        );
      })}
    </svg>
  );
}
