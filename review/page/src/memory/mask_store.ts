// The masks of the frames around the one that is shown. They are fetched only where there are any.

import { signal } from "@preact/signals";
import { get } from "../api/client";
import { oneAtATime } from "../api/reading";
import type { Session } from "../state/session";
import { complain } from "../ui/toasts";

const MOST_KEPT = 60;
const RETRY_MS = 2000;

interface FrameMasks {
  revision: number;
  paths: Record<string, string>;
}

export class MaskStore {
  readonly #frames = signal(new Map<number, FrameMasks>());
  #wanted: number[] = [];

  constructor(readonly session: Session) {}

  /** By entity, as SVG paths. */
  on(frame: number): Map<string, string> {
    return new Map(Object.entries(this.#frames.value.get(frame)?.paths ?? {}));
  }

  /** Fetch these frames' masks, in this order, unless those at hand are current. */
  want(frames: number[]) {
    this.#wanted = frames;
    this.#read();
  }

  readonly #read = oneAtATime(async () => {
    const known = (frame: number) => this.#frames.peek().get(frame)?.revision ?? -1;
    const frame = this.#wanted.find((one) => known(one) < this.session.revision.peek());
    if (frame === undefined) return;
    try {
      const masks = await get("/api/sessions/{session}/masks", { session: this.session.id, frame });
      // An outdated mask stays only while it is in view, until its successor comes.
      const others = [...this.#frames.peek()].filter(
        ([at, { revision }]) => revision >= masks.revision || this.#wanted[0] === at,
      );
      this.#frames.value = new Map([...others.slice(-MOST_KEPT), [frame, masks]]);
      this.#read();
    } catch (error) {
      complain(error);
      setTimeout(this.#read, RETRY_MS);
    }
  });
}
