// Pointing at an object by clicks on it and beside it, with the mask that they lead to.

import { signal } from "@preact/signals";
import { messageOf, post } from "../api/client";
import { oneAtATime } from "../api/reading";
import { allSaved } from "../state/outbox";
import type { Session } from "../state/session";
import type { Viewport } from "../ui/picture";
import { classes, sentence } from "../ui/words";

export type Point = [number, number];

const DOT_RADIUS = 5;

export class Clicks {
  readonly made = signal<{ point: Point; on: boolean }[]>([]);
  readonly path = signal("");
  /** Why the mask on screen is not that of the clicks, if it is not. */
  readonly notice = signal<string | null>(null);

  /** With an `entity`, the clicks correct its mask. */
  constructor(
    readonly session: Session,
    readonly frame: number,
    readonly entity?: string,
  ) {
    if (entity) this.#outline();
  }

  get points() {
    const those = (on: boolean) =>
      this.made.value.filter((click) => click.on === on).map(({ point }) => point);
    return { inside: those(true), outside: those(false) };
  }

  add(point: Point, on: boolean) {
    this.made.value = [...this.made.value, { point, on }];
    this.#outline();
  }

  takeBack() {
    this.made.value = this.made.value.slice(0, -1);
    this.#outline();
  }

  readonly #outline = oneAtATime(async () => {
    const { session, frame } = this;
    this.notice.value = "Outlining…";
    try {
      await allSaved();
      const entity = this.entity && session.outbox.realId(this.entity);
      const sent = { entity, frame, ...this.points };
      const shown = entity || this.made.value.length;
      const url = "/api/sessions/{session}/outline";
      this.path.value = shown ? (await post(url, { session: session.id }, sent)).path : "";
      this.notice.value = null;
    } catch (error) {
      this.path.value = "";
      this.notice.value = sentence(messageOf(error));
    }
  });
}

/** A path runs through the centres of pixels. */
export const MaskShape = ({ path, tone }: { path: string; tone: string }) => (
  <path class={classes("mask", tone)} d={path} transform="translate(0.5 0.5)" />
);

export function ClickMarks({ clicks, view }: { clicks: Clicks; view: Viewport }) {
  return (
    <g class="draft">
      {clicks.path.value && <MaskShape path={clicks.path.value} tone="selected" />}
      {clicks.made.value.map(({ point: [cx, cy], on }, at) => (
        <circle
          key={at}
          class={on ? "click on" : "click"}
          {...{ cx, cy }}
          r={DOT_RADIUS * view.unit}
        />
      ))}
    </g>
  );
}
