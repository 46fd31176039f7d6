// What a person can do to the selection. The inspector's buttons and the keys both come from here.

import type { Edit } from "../api/types";
import { makeEdit } from "../state/editing";
import { confirmed } from "../ui/dialogs";
import { toast } from "../ui/toasts";
import { askForValue, chooseValue, valuesOf } from "../ui/values";
import { spoken } from "../ui/words";
import type { BoxEditor } from "./box_editor";
import { confirmMerge, pickEntity } from "./entity_dialogs";
import { askForFrames, rangeOffers } from "./range_offers";
import { isThere, type Scene } from "./scene";
import type { Entity } from "./scene_graph";
import { segmenterOffers } from "./segmenter_offers";

export interface Action {
  group: "claim" | "entity" | "relation" | "segmenter" | "scene";
  key: string;
  label: string;
  enabled: boolean;
  run: () => void;
}

export type Made = Edit | undefined | false;

export interface Offer {
  key: string;
  label: string;
  /** Asks whatever it needs, and gives the edit. If it is not a function, the action is off. */
  make: (() => Made | Promise<Made>) | false | undefined;
  /** Whether it builds on the boxes or spans on screen, which an edit on its way may change. */
  builds?: boolean;
}

export function actionsFor(scene: Scene, editor: BoxEditor): Action[] {
  const entity = scene.entity.value?.status === "rejected" ? undefined : scene.entity.value;
  const actions = (group: Action["group"], offers: Offer[]) =>
    offers.map((offer) => ({
      group,
      key: offer.key,
      label: offer.label,
      enabled: Boolean(offer.make),
      run: () => carryOut(scene, offer),
    }));
  return [
    ...actions("claim", claimOffers(scene)),
    ...(scene.claim.value?.type === "rel"
      ? actions("relation", relationOffers(scene))
      : actions("entity", [...entityOffers(scene, editor, entity), ...rangeOffers(scene, entity)])),
    ...actions("segmenter", segmenterOffers(scene, editor, entity)),
    ...actions("scene", [{ key: "A", label: "Add object", make: () => addEntity(scene, editor) }]),
  ];
}

/** What an edit adds becomes the selection at once, so that the next key is about that. */
async function carryOut(scene: Scene, { label, make, builds }: Offer) {
  if (!make) return;
  if (builds && !scene.settled.value)
    return toast(`“${label}” was not done: the last edit is still on its way.`, "held");
  const seen = scene.seen;
  scene.goTo(scene.frame.value);
  const edit = await make();
  if (!edit) return;
  const { adds } = makeEdit(scene.session, edit, seen);
  if (edit.op.startsWith("add_")) scene.select(adds.claim);
  if (edit.op === "merge") scene.select(scene.entitiesNamed([edit.into])[0]?.existence ?? null);
}

/** The selected claim, unless it has fallen with a rejected entity. */
function liveClaim(scene: Scene) {
  const claim = scene.claim.value;
  const stands = ({ status, existence }: Entity) =>
    status !== "rejected" || existence === claim?.id;
  return scene.subjects.value.every(stands) ? claim : undefined;
}

function claimOffers(scene: Scene): Offer[] {
  const [claim, live] = [scene.claim.value, liveClaim(scene)];
  const corrects = scene.entity.value?.status !== "rejected" && live?.corrects;
  const decide = (op: "accept" | "reject" | "lock") => live && (() => ({ op, claim: live.id }));
  return [
    { key: "Y", label: "Accept", make: decide("accept") },
    { key: "N", label: "Reject", make: decide("reject") },
    {
      key: "O",
      label: corrects && corrects !== claim?.id ? "Relabel…" : "Change…",
      make: live && corrects ? () => askForValue(scene.session, corrects, live) : false,
    },
    claim?.locked
      ? { key: "L", label: "Unlock", make: () => ({ op: "unlock", claim: claim.id }) }
      : { key: "L", label: "Lock", make: decide("lock") },
    {
      key: "C",
      label: "Check again",
      make: live && !live.locked && (() => ({ op: "verify", claims: [live.id] })),
    },
  ];
}

function entityOffers(scene: Scene, editor: BoxEditor, entity?: Entity): Offer[] {
  const frame = scene.frame.value;
  const placed = entity && scene.here.value?.byEntity.get(entity.id);

  async function setBox({ id, name }: Entity): Promise<Made> {
    const box = await editor.draw(`Drag a box around ${name}`, placed?.box);
    return box && { op: "set_box", entity: id, frame: scene.frame.value, box };
  }

  async function split({ id, name }: Entity): Promise<Made> {
    const text = `From frame ${frame} on, it becomes another object, with its own claims.`;
    return (
      (await confirmed(`Split ${name} here?`, text, "Split")) && { op: "split", entity: id, frame }
    );
  }

  return [
    { key: "B", label: "Draw box", make: entity && (() => setBox(entity)) },
    {
      key: "Delete",
      label: "Remove box",
      builds: true,
      make: entity && placed?.given && (() => ({ op: "remove_box", entity: entity.id, frame })),
    },
    { key: "T", label: "Add attribute…", make: entity && (() => addAttribute(scene, entity)) },
    { key: "R", label: "Add relation…", make: entity && (() => addRelation(scene, entity)) },
    { key: "M", label: "Merge into…", make: entity && (() => merge(scene, entity)) },
    {
      key: "X",
      label: "Split here…",
      make:
        entity?.runs.length && entity.start < frame && frame <= entity.end
          ? () => split(entity)
          : false,
    },
  ];
}

function relationOffers(scene: Scene): Offer[] {
  const [claim, link, frame] = [liveClaim(scene), scene.relation.value, scene.frame.value];
  const timed = claim && !scene.film.still ? link : undefined;
  const relation = claim?.about ?? "";
  const span = (start: number, end: number): Edit => ({ op: "set_span", relation, start, end });

  async function typeSpan(start: number, end: number): Promise<Made> {
    const typed = await askForFrames(scene, "When does it hold?", "Save", [start, end]);
    return typed && span(typed.start, typed.end);
  }

  // The span of a relation that is being added is known only once the server has said it.
  const unknown = claim?.type === "rel" && !link && (() => void toast(STILL_ADDING, "held"));
  const offer = (
    key: string,
    label: string,
    make: (start: number, end: number) => Made | Promise<Made>,
  ) => ({
    key,
    label,
    builds: true,
    make: timed ? () => make(timed.start, timed.end) : unknown,
  });
  return [
    offer("[", "Start here", (_, end) => span(frame, Math.max(end, frame))),
    offer("]", "End here", (start) => span(Math.min(start, frame), frame)),
    offer("F", "Type frames…", typeSpan),
    {
      key: "V",
      label: "Reverse",
      make: claim?.type === "rel" && (() => ({ op: "reverse", relation })),
    },
  ];
}

const STILL_ADDING = "The frames were not set: the relation is still being added.";

async function addEntity(scene: Scene, editor: BoxEditor): Promise<Made> {
  const labels = valuesOf(scene.session, { of: "labels" });
  const box = await editor.draw("Drag a box around the new object");
  const frame = scene.frame.value;
  const label = box && (await chooseValue("What is it?", labels));
  return label && { op: "add_entity", label: label.value, new: label.new, boxes: [{ frame, box }] };
}

async function addAttribute({ session }: Scene, entity: Entity): Promise<Made> {
  const names = valuesOf(session, { of: "attributes" });
  const name = await chooseValue(`Which attribute of ${entity.name}?`, names);
  if (!name) return;
  const values = valuesOf(session, { attribute: name.value });
  const value = await chooseValue(`The ${spoken(name.value)} of ${entity.name}`, values);
  return value && { op: "add_attribute", entity: entity.id, name: name.value, ...value };
}

async function addRelation(scene: Scene, entity: Entity): Promise<Made> {
  const frame = scene.frame.value;
  const predicate = await chooseValue(
    `${entity.name} …`,
    valuesOf(scene.session, { of: "predicates" }),
  );
  if (!predicate) return;
  const title = `${entity.name} · ${spoken(predicate.value)} · …`;
  const object = await pickEntity(scene, title, entity, (other) => isThere(other, frame));
  if (!object) return;
  const apart = object.start > entity.end || entity.start > object.end;
  return {
    op: "add_relation",
    subject: entity.id,
    predicate: predicate.value,
    object: object.id,
    new: predicate.new,
    ...(apart && { start: frame, end: frame }),
  };
}

async function merge(scene: Scene, entity: Entity): Promise<Made> {
  const title = `Merge ${entity.name} into…`;
  const into = await pickEntity(scene, title, entity, ({ label }) => label === entity.label);
  const sure = into && (await confirmMerge(scene.session, entity, into));
  return sure && { op: "merge", entity: entity.id, into: into.id };
}
