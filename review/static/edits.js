// What a person can do to the selection. The inspector's buttons and the keys both come from here.

import { confirmed, form, pick } from "./dialogs.js";
import { thumbnail } from "./picture.js";
import { clock, spoken } from "./words.js";

const choose = (title, names) => pick(title, names, { extensible: true });

export async function askForValue({ ontology }, claim) {
  const [title, values] = {
    label: [`What is ${claim.about}?`, ontology.labels],
    attr: [`The ${spoken(claim.name ?? "")} of ${claim.about}`, ontology.attributes[claim.name]],
    rel: ["Which relation is it?", ontology.predicates],
  }[claim.type];
  const first = (claim.candidates ?? []).filter((value) => values.includes(value));
  const choice = await choose(title, [...new Set([...first, ...values])]);
  return choice && { op: "rewrite", claim: claim.id, value: choice.value, new: choice.new };
}

/** Each action is { group, key, label, enabled, run }. */
export function actionsFor(session, scene, editor) {
  const { claim, entity, relation, frame, film, revision } = scene;
  const live =
    claim && (claim.type === "exist" || scene.subjects.every((e) => e.status !== "rejected"));
  const present = entity && entity.status !== "rejected";

  /** `make` gives the edit, after asking whatever it needs. A new claim becomes the selection. */
  const action = (group, key, label, enabled, make) => ({
    group,
    key,
    label,
    enabled: Boolean(enabled),
    async run() {
      const edit = enabled && (await make());
      const receipt = edit && (await session.edit(edit, revision));
      if (receipt && edit.op.startsWith("add_")) scene.select(receipt.step.claim);
      if (receipt && edit.op === "merge") scene.select(scene.entities.get(edit.into).existence.id);
    },
  });

  function pickEntity(title, rank) {
    const others = [...scene.entities.values()].filter(
      (e) => e !== entity && e.status !== "rejected",
    );
    const distance = (other) => Math.max(other.start - entity.end, entity.start - other.end, 0);
    others.sort((a, b) => rank(a) - rank(b) || distance(a) - distance(b));
    const options = others.map((other) => {
      const [at, ...box] = other.boxes[other.boxes.length >> 1] ?? [];
      const hint = film.still ? "" : clock(film.timeOf(other.start));
      const picture = () => box.length > 0 && thumbnail(film, at, [box]);
      return { value: other, label: other.name, hint, picture };
    });
    return pick(title, options).then((choice) => choice?.value);
  }

  async function addEntity() {
    const box = await editor.draw("Drag a box around the new object");
    const at = scene.frame;
    const choice = box && (await choose("What is it?", session.ontology.labels));
    const boxes = [{ frame: at, box }];
    return choice && { op: "add_entity", label: choice.value, new: choice.new, boxes };
  }

  async function setBox() {
    const box = await editor.draw(`Drag a box around ${entity.name}`, scene.boxOf(entity)?.box);
    return box && { op: "set_box", entity: entity.id, frame: scene.frame, box };
  }

  async function addAttribute() {
    const { attributes } = session.ontology;
    const name = await choose(`Which attribute of ${entity.name}?`, Object.keys(attributes));
    const title = name && `The ${spoken(name.value)} of ${entity.name}`;
    const value = name && (await choose(title, name.new ? [] : attributes[name.value]));
    const said = value && { name: name.value, value: value.value, new: value.new };
    return said && { op: "add_attribute", entity: entity.id, ...said };
  }

  async function addRelation() {
    const predicate = await choose(`${entity.name} …`, session.ontology.predicates);
    const title = predicate && `${entity.name} · ${spoken(predicate.value)} · …`;
    const object = predicate && (await pickEntity(title, (other) => !scene.boxOf(other)));
    if (!object) return null;
    const apart = object.start > entity.end || entity.start > object.end;
    const ends = {
      subject: entity.id,
      object: object.id,
      ...(apart && { start: frame, end: frame }),
    };
    return { op: "add_relation", predicate: predicate.value, new: predicate.new, ...ends };
  }

  async function merge() {
    const into = await pickEntity(`Merge ${entity.name} into…`, (e) => e.label !== entity.label);
    return into && { op: "merge", entity: entity.id, into: into.id };
  }

  async function split() {
    const text = `From frame ${frame} on, it becomes another object, with its own claims.`;
    const sure = await confirmed(`Split ${entity.name} here?`, text, "Split");
    return sure && { op: "split", entity: entity.id, frame };
  }

  const span = (start, end) => ({ op: "set_span", relation: relation.id, start, end });

  async function typeSpan() {
    const field = (value) => ({ type: "number", min: 0, max: film.frames - 1, value });
    const fields = { "First frame": field(relation.start), "Last frame": field(relation.end) };
    const typed = await form("When does it hold?", fields, "Save");
    return typed && span(...typed.map(Number));
  }

  const decide = (op) => () => ({ op, claim: claim.id });
  const timed = relation && live && !film.still;
  return [
    action("claim", "Y", "Accept", live, decide("accept")),
    action("claim", "N", "Reject", live, decide("reject")),
    action(
      "claim",
      "O",
      claim?.type === "exist" ? "Relabel…" : "Change…",
      entity ? present : live,
      () => askForValue(session, claim.type === "exist" ? entity.naming : claim),
    ),
    claim?.locked
      ? action("claim", "L", "Unlock", claim, decide("unlock"))
      : action("claim", "L", "Lock", live, decide("lock")),
    action("claim", "C", "Check again", live && !claim.locked, () => ({
      op: "verify",
      claims: [claim.id],
    })),
    action("entity", "B", "Draw box", present, setBox),
    action("entity", "Delete", "Remove box", present && scene.boxOf(entity)?.given, () => ({
      op: "remove_box",
      entity: entity.id,
      frame,
    })),
    action("entity", "T", "Add attribute…", present, addAttribute),
    action("entity", "R", "Add relation…", present, addRelation),
    action("entity", "M", "Merge into…", present, merge),
    action(
      "entity",
      "X",
      "Split here…",
      present && entity.boxes.length && entity.start < frame && frame <= entity.end,
      split,
    ),
    action("relation", "[", "Start here", timed, () => span(frame, Math.max(relation.end, frame))),
    action("relation", "]", "End here", timed, () => span(Math.min(relation.start, frame), frame)),
    action("relation", "F", "Type frames…", timed, typeSpan),
    action("relation", "V", "Reverse", relation && live, () => ({
      op: "reverse",
      relation: relation.id,
    })),
    action("scene", "A", "Add object", true, addEntity),
  ];
}
