// The memory's rows, indexed for drawing, with the edits that they do not hold yet laid over them.

import type { ClaimRow, EntityRow, Link, SceneRows } from "../api/types";
import type { Pending } from "../state/outbox";
import { spoken } from "../ui/words";

export interface Entity extends EntityRow {
  name: string;
  /** Its first and last frame with a box. Without any, those of the video. */
  start: number;
  end: number;
  /** All that speak of it. */
  claims: ClaimRow[];
}

export interface Relation extends Link {
  claim: ClaimRow;
}

export interface SceneGraph {
  claims: Map<string, ClaimRow>;
  entities: Map<string, Entity>;
  relations: Map<string, Relation>;
}

const byId = <Row extends { id: string }>(rows: Row[]) => new Map(rows.map((row) => [row.id, row]));

/** The rows of an earlier revision, brought up to date by those that have changed since. */
export function updated(known: SceneRows | null, changes: SceneRows): SceneRows {
  if (!known) return changes;
  const merged = <Row extends { id: string }>(old: Row[], fresh: Row[], gone: string[] = []) => {
    const rows = byId([...old, ...fresh]);
    for (const id of gone) rows.delete(id);
    return [...rows.values()];
  };
  return {
    ...changes,
    entities: merged(known.entities, changes.entities, changes.gone.entities),
    relations: merged(known.relations, changes.relations, changes.gone.relations),
    claims: merged(known.claims, changes.claims, changes.gone.claims),
  };
}

type Foreseen = Pick<Pending, "edit" | "adds">;

export function sceneGraph(rows: SceneRows | null, pending: Foreseen[], last: number): SceneGraph {
  const tables = {
    claims: byId(rows?.claims ?? []),
    entities: byId(rows?.entities ?? []),
    relations: byId(rows?.relations ?? []),
  };
  for (const edit of pending) foresee(tables, edit);
  const entities = byId(
    [...tables.entities.values()].map((row) => ({
      ...row,
      name: `${spoken(row.label)} ${row.id.trim() === row.id ? row.id : "(new)"}`,
      start: row.runs[0]?.[0] ?? 0,
      end: row.runs.at(-1)?.[1] ?? last,
      claims: [] as ClaimRow[],
    })),
  );
  const relations = new Map<string, Relation>();
  for (const claim of tables.claims.values()) {
    for (const subject of claim.subjects) entities.get(subject)?.claims.push(claim);
    const link = claim.type === "rel" && tables.relations.get(claim.about);
    if (link) relations.set(link.id, { ...link, claim });
  }
  return { claims: tables.claims, entities, relations };
}

interface Tables {
  claims: Map<string, ClaimRow>;
  entities: Map<string, EntityRow>;
  relations: Map<string, Link>;
}

/** Only what the edit itself says, so that the next edit builds on it. The rest is the server's. */
function foresee({ claims, entities, relations }: Tables, { edit, adds }: Foreseen) {
  const add = (
    row: Pick<ClaimRow, "type" | "about" | "value" | "subjects"> & Partial<ClaimRow>,
  ) => {
    const said = {
      statement: `${spoken(row.value)} (being saved)`,
      name: null,
      frames: null,
      sightings: [],
    };
    const state = { status: "accepted", locked: true, checking: false } as const;
    const claim = { id: adds.claim, corrects: adds.claim, ...said, ...state, ...row };
    claims.set(claim.id, claim);
  };
  switch (edit.op) {
    case "add_entity": {
      const [id, value, portrait] = [adds.about, edit.label, edit.boxes?.[0] ?? null];
      const runs = (edit.boxes ?? []).map(({ frame }): [number, number] => [frame, frame]);
      const existence = adds.claim;
      entities.set(id, {
        id,
        label: value,
        boxes: [],
        runs,
        portrait,
        status: "accepted",
        existence,
      });
      return add({ type: "exist", about: id, value, subjects: [id], corrects: adds.labelClaim });
    }
    case "add_attribute":
      return add({ type: "attr", about: edit.entity, value: edit.value, subjects: [edit.entity] });
    case "add_relation":
      return add({
        type: "rel",
        about: adds.about,
        value: edit.predicate,
        subjects: [edit.subject, edit.object],
      });
    case "set_span": {
      const link = relations.get(edit.relation);
      if (link) relations.set(link.id, { ...link, start: edit.start, end: edit.end });
      return;
    }
    case "lock":
    case "unlock":
    case "accept":
    case "reject":
    case "rewrite": {
      const claim = claims.get(edit.claim);
      if (claim) claims.set(claim.id, { ...claim, locked: edit.op !== "unlock" });
    }
  }
}
