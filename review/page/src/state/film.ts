// A session's video: its size, its clock, and where its pictures are.

import { urlOf } from "../api/client";
import type { Box, Setting } from "../api/types";
import { clamp, lastAtMost } from "../ui/numbers";

/** The playable copy's clock ticks in milliseconds, and may differ from ours by a few. */
const TICK = 0.01;

export type Film = ReturnType<typeof filmOf>;

export function filmOf(session: string, film: Setting["film"]) {
  const { width, height, frames, samples, times, segments, clock } = film;
  const last = frames - 1;

  /** Along the clock, from its frames to its seconds or the other way. */
  function convert(value: number, from: 0 | 1, to: 0 | 1): number {
    const found = lastAtMost(clock, value, (knot) => knot[from]);
    const at = clamp(found, 0, clock.length - 2);
    const [a, b] = [clock[at], clock[at + 1]];
    return a && b ? a[to] + ((b[to] - a[to]) * (value - a[from])) / (b[from] - a[from]) : 0;
  }

  const sampleBefore = (frame: number) => Math.max(lastAtMost(samples, frame, Number), 0);

  return {
    ...film,
    last,
    still: frames === 1,
    whole: [0, 0, width, height] satisfies Box as Box,
    video: urlOf("/api/sessions/{session}/video", { session }),
    picture: (number: number) =>
      urlOf("/api/sessions/{session}/frames/{number}", { session, number, exact: true }),
    preview: (number: number) =>
      urlOf("/api/sessions/{session}/previews/{number}", { session, number }),
    timeOf: (frame: number) => convert(frame, 0, 1),
    frameAt: (seconds: number) => convert(seconds, 1, 0),

    /** The frame that the playable copy shows at one of its times. */
    playedAt: (seconds: number) =>
      samples[Math.max(lastAtMost(times, seconds + TICK, Number), 0)] ?? 0,
    /** The time at which the playable copy shows this frame, or the last one before it. */
    playTime: (frame: number) => (times[sampleBefore(frame)] ?? 0) + 1.5 * TICK,

    /** The frame `by` steps from this one, among those that can be shown. */
    step(frame: number, by = 0): number {
      if (!film.why_not_exact) return clamp(Math.round(frame) + by, 0, last);
      return samples[clamp(sampleBefore(frame) + by, 0, samples.length - 1)] ?? 0;
    },

    /** The first and last frame of a frame's shot. */
    shotAround(frame: number): [number, number] {
      const shot = segments[lastAtMost(segments, frame, ({ start }) => start)]?.shot;
      const own = segments.filter((segment) => segment.shot === shot);
      return [own[0]?.start ?? 0, own.at(-1)?.end ?? last];
    },
  };
}
