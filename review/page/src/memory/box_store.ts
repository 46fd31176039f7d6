// The boxes around the frame that is shown. Those of the rest of the video are never fetched.

import { signal } from "@preact/signals";
import { get, messageOf } from "../api/client";
import { oneAtATime } from "../api/reading";
import type { Box } from "../api/types";
import type { Session } from "../state/session";

const WINDOW = 16;
const MOST_KEPT = 40;
const RETRY_MS = 2000;

export interface Placed {
  box: Box;
  /** Or else filled in between two that were given. */
  given: boolean;
}

export interface FrameBoxes {
  revision: number;
  byEntity: Map<string, Placed>;
  /** Whether any box on this frame or near it has a mask. */
  masked: boolean;
}

interface Window {
  revision: number;
  frames: Map<number, [string, Placed][]>;
  masked: boolean;
}

const windowOf = (frame: number) => Math.floor(frame / WINDOW);

export class BoxStore {
  readonly failure = signal<string | null>(null);
  readonly #windows = signal(new Map<number, Window>());
  #wanted: number[] = [];

  constructor(readonly session: Session) {}

  /** Null until they have come. */
  on(frame: number): FrameBoxes | null {
    const window = this.#windows.value.get(windowOf(frame));
    if (!window) return null;
    const byEntity = new Map(window.frames.get(frame));
    const pending = this.session.outbox.after(window.revision);
    for (const { edit, adds } of pending) {
      if (edit.op === "set_box" && edit.frame === frame)
        byEntity.set(edit.entity, { box: edit.box, given: true });
      if (edit.op === "remove_box" && edit.frame === frame) byEntity.delete(edit.entity);
      const added = edit.op === "add_entity" && edit.boxes?.find((seen) => seen.frame === frame);
      if (added) byEntity.set(adds.about, { box: added.box, given: true });
    }
    return { revision: window.revision, byEntity, masked: window.masked };
  }

  /** Fetch these frames' boxes, in this order, unless those at hand are current. */
  want(frames: number[]) {
    this.#wanted = [...new Set(frames.map(windowOf))];
    this.#read();
  }

  readonly #read = oneAtATime(async () => {
    const known = (at: number) => this.#windows.peek().get(at)?.revision ?? -1;
    const at = this.#wanted.find((one) => known(one) < this.session.revision.peek());
    if (at === undefined) return;
    try {
      this.#keep(at, await this.#fetch(at));
      this.failure.value = null;
      this.#read();
    } catch (error) {
      this.failure.value = messageOf(error);
      setTimeout(this.#read, RETRY_MS);
    }
  });

  async #fetch(at: number): Promise<Window> {
    const query = { session: this.session.id, start: at * WINDOW, frames: WINDOW };
    const { revision, tracks, masked } = await get("/api/sessions/{session}/boxes", query);
    const frames: Window["frames"] = new Map();
    for (const [entity, boxes] of Object.entries(tracks)) {
      for (const [frame, box, given] of boxes) {
        if (!frames.has(frame)) frames.set(frame, []);
        frames.get(frame)?.push([entity, { box, given }]);
      }
    }
    return { revision, frames, masked };
  }

  /** An outdated window stays only while it is in view, until its successor comes. */
  #keep(at: number, window: Window) {
    const others = [...this.#windows.peek()].filter(
      ([place, { revision }]) => revision >= window.revision || this.#wanted.includes(place),
    );
    this.#windows.value = new Map([...others.slice(-MOST_KEPT), [at, window]]);
  }
}
