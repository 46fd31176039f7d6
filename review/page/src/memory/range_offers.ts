// Edits of a track over a range of frames.

import { form } from "../ui/dialogs";
import type { Made, Offer } from "./actions";
import { pickEntity } from "./entity_dialogs";
import { isThere, type Scene } from "./scene";
import type { Entity } from "./scene_graph";

export async function askForFrames(
  scene: Scene,
  title: string,
  action: string,
  span: [number, number],
) {
  const field = (label: string, value: number) => ({ label, value, min: 0, max: scene.film.last });
  const typed = await form(
    title,
    [field("First frame", span[0]), field("Last frame", span[1])],
    action,
  );
  return typed && { start: Number(typed[0]), end: Number(typed[1]) };
}

export function rangeOffers(scene: Scene, entity?: Entity): Offer[] {
  const [frame, last] = [scene.frame.value, scene.film.last];
  const track = entity?.runs.length ? entity : undefined;
  const trim = (start: number, end: number) =>
    track && ((): Made => ({ op: "trim", entity: track.id, start, end }));

  async function swap(own: Entity): Promise<Made> {
    const title = `From frame ${frame} on, swap the boxes of ${own.name} and…`;
    const other = await pickEntity(scene, title, own, (candidate) => isThere(candidate, frame));
    return other && { op: "swap", entity: own.id, other: other.id, frame };
  }

  /** It offers the gap that the frame is in, or else the whole track. */
  async function fill({ id, name, runs, start, end }: Entity): Promise<Made> {
    const before = runs.findLast(([, final]) => final < frame);
    const after = runs.find(([, final]) => final >= frame);
    const inGap = before && after && after[0] > frame;
    const span: [number, number] = inGap ? [before[1] + 1, after[0] - 1] : [start, end];
    const frames = await askForFrames(scene, `Fill the gaps of ${name}`, "Fill", span);
    return frames && { op: "fill", entity: id, ...frames };
  }

  /** It offers the frames of the selected doubt, or else this one. */
  async function remove({ id, name }: Entity): Promise<Made> {
    const span = scene.claim.value?.frames ?? [frame, frame];
    const frames = await askForFrames(scene, `Remove the boxes of ${name}`, "Remove", span);
    return frames && { op: "remove_boxes", entity: id, ...frames };
  }

  if (scene.film.still) return [];
  const within = track && track.start <= frame && frame <= track.end;
  return [
    { key: "S", label: "Swap from here…", make: track && (() => swap(track)) },
    { key: "[", label: "Start here", make: within && track.start < frame && trim(frame, last) },
    { key: "]", label: "End here", make: within && frame < track.end && trim(0, frame) },
    { key: "I", label: "Fill gaps…", make: track && (() => fill(track)) },
    { key: "F", label: "Remove frames…", make: track && (() => remove(track)) },
  ];
}
