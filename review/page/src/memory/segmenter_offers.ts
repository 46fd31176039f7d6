// What a person can have the segmenter do. Each starts a job, which makes the edit when it ends.

import { post } from "../api/client";
import type { components } from "../api/schema";
import { form } from "../ui/dialogs";
import { chooseValue, valuesOf } from "../ui/values";
import type { Offer } from "./actions";
import type { BoxEditor } from "./box_editor";
import { Clicks } from "./clicks";
import { jobsOf } from "./jobs";
import { askForFrames } from "./range_offers";
import type { Scene } from "./scene";
import type { Entity } from "./scene_graph";

type Wanted = Partial<components["schemas"]["FollowRequest"]>;

async function follow({ session }: Scene, wanted: Wanted): Promise<undefined> {
  await jobsOf(session).start((supervisor) => {
    const entity = wanted.entity && session.outbox.realId(wanted.entity);
    const sent = { ...wanted, entity, supervisor };
    return post("/api/sessions/{session}/follow", { session: session.id }, sent);
  });
}

/** A box that is drawn, or else clicks. */
async function pointAt(scene: Scene, editor: BoxEditor, what: string) {
  const frame = scene.frame.value;
  const clicks = new Clicks(scene.session, frame);
  const made = await editor.point(`Click ${what}, or drag a box`, clicks);
  return made && { frame, ...(made === true ? clicks.points : { box: made }) };
}

async function followNew(scene: Scene, editor: BoxEditor) {
  const labels = valuesOf(scene.session, { of: "labels" });
  const place = await pointAt(scene, editor, "the new object");
  const label = place && (await chooseValue("What is it?", labels));
  return label && follow(scene, { ...place, label: label.value, new: label.new });
}

async function followFromHere(scene: Scene, editor: BoxEditor, { id, name }: Entity) {
  const place = scene.here.value?.byEntity.has(id)
    ? { frame: scene.frame.value }
    : await pointAt(scene, editor, name);
  return place && follow(scene, { ...place, entity: id });
}

async function editMask({ session, frame }: Scene, editor: BoxEditor, { id, name }: Entity) {
  const clicks = new Clicks(session, frame.value, id);
  if (!(await editor.point(`Click parts of ${name}`, clicks))) return undefined;
  await jobsOf(session).start((supervisor) => {
    const sent = { entity: session.outbox.realId(id), frame: clicks.frame, supervisor };
    const url = "/api/sessions/{session}/correct-mask";
    return post(url, { session: session.id }, { ...sent, ...clicks.points });
  });
}

async function makeMasks(scene: Scene, entity?: Entity): Promise<undefined> {
  const { session, film } = scene;
  const [start, end] = entity?.runs.length ? [entity.start, entity.end] : [0, film.last];
  const fields = [
    { label: "First frame", value: start, min: 0, max: film.last },
    { label: "Last frame", value: end, min: 0, max: film.last },
    { label: "Frame step (a frame takes a second or more on a CPU)", value: 1, min: 1 },
  ];
  const title = `Make masks for ${entity?.name ?? "all objects"}`;
  const typed = film.still ? [0, 0, 1] : (await form(title, fields, "Start"))?.map(Number);
  if (!typed) return;
  await jobsOf(session).start((supervisor) => {
    const entities = entity ? [session.outbox.realId(entity.id)] : [];
    const sent = { entities, start: typed[0], end: typed[1], step: typed[2], supervisor };
    return post("/api/sessions/{session}/masks", { session: session.id }, sent);
  });
}

async function removeMasks(scene: Scene, { id, name }: Entity) {
  const frame = scene.frame.value;
  const frames = await askForFrames(scene, `Remove the masks of ${name}`, "Remove", [frame, frame]);
  return frames && ({ op: "remove_masks", entity: id, ...frames } as const);
}

export function segmenterOffers(scene: Scene, editor: BoxEditor, entity?: Entity): Offer[] {
  const moving = !scene.film.still;
  const offers: (Offer | false | undefined)[] = [
    moving && { key: "J", label: "Follow new", make: () => followNew(scene, editor) },
    { key: ",", label: "Make masks…", make: () => makeMasks(scene, entity) },
    moving &&
      entity && {
        key: ".",
        label: "Follow from here",
        builds: true,
        make: () => followFromHere(scene, editor, entity),
      },
    entity && { key: "V", label: "Edit mask", make: () => editMask(scene, editor, entity) },
    entity &&
      scene.masksOn(scene.frame.value).has(entity.id) && {
        key: "0",
        label: "Remove masks…",
        make: () => removeMasks(scene, entity),
      },
  ];
  return offers.flatMap((offer) => offer || []);
}
