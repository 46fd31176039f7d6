// The boxes of one frame, with handles on the selected one.

import type { Box } from "../api/types";
import { makeEdit } from "../state/editing";
import { area, Mark, type Viewport } from "../ui/picture";
import { classes } from "../ui/words";
import { type BoxEditor, Handles } from "./box_editor";
import { MaskShape } from "./clicks";
import type { Scene } from "./scene";

const MOST_TAGS = 12;

interface Props {
  scene: Scene;
  editor: BoxEditor;
  view: Viewport;
  frame: number;
  editable: boolean;
}

export function Marks({ scene, editor, view, frame, editable }: Props) {
  const [subjects, selected] = [scene.subjects.value, scene.entity.value];
  const boxes = scene.boxes.on(frame)?.byEntity;
  const seen = [...new Set([...scene.shown.value.entities, ...subjects])]
    .flatMap((entity) => {
      const placed = boxes?.get(entity.id);
      return placed ? [{ entity, ...placed }] : [];
    })
    // Small boxes lie on top, so that every box can be clicked.
    .sort((a, b) => area(b.box) - area(a.box));
  const open = editable && scene.settled.value && selected?.status !== "rejected";
  const grip = open && seen.find(({ entity }) => entity === selected);
  const claim = scene.claim.value;
  const suggested = (claim?.status === "escalated" ? claim.sightings : []).filter(
    (sighted) => sighted.frame === frame && !boxes?.has(sighted.entity ?? ""),
  );
  const revision = scene.seen;
  const save = (box: Box) =>
    grip &&
    makeEdit(scene.session, { op: "set_box", entity: grip.entity.id, frame, box }, revision);

  const masks = scene.masksOn(frame);
  const corrected = editor.asking.value?.clicks?.entity;

  return (
    <g>
      {seen.map(({ entity }) => {
        const path = entity.id !== corrected && masks.get(entity.id);
        const chosen = subjects.includes(entity) ? "selected" : subjects.length && "faint";
        return (
          path && <MaskShape key={entity.id} path={path} tone={classes(entity.status, chosen)} />
        );
      })}
      {seen.map(({ entity, box, given }) => {
        const role = subjects.indexOf(entity);
        const chosen =
          role >= 0 && (subjects.length > 1 ? `role-${Math.min(role, 1)}` : "selected");
        const tagged = chosen || (seen.length <= MOST_TAGS && !subjects.length);
        // On the press, since a box that plays has moved on by the release.
        const press = (down: PointerEvent) => {
          if (grip && entity === selected) editor.grab(down, box, save);
          else scene.select(entity.existence);
        };
        return (
          <Mark
            key={entity.id}
            {...{ box, view }}
            tag={tagged ? entity.name : null}
            tone={classes(
              entity.status,
              chosen || (subjects.length && "faint"),
              !given && "guessed",
            )}
            data-entity={entity.id}
            onPointerDown={press}
          >
            <title>{entity.name}</title>
          </Mark>
        );
      })}
      {suggested.map(({ box }) => (
        <Mark key={box.join()} box={box} view={view} tone="role-1 draft" tag="Suggested" below />
      ))}
      {grip && (
        <Handles
          box={grip.box}
          view={view}
          grab={(down, sides) => editor.grab(down, grip.box, save, sides)}
        />
      )}
    </g>
  );
}
