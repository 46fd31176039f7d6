// The working copy: which frames it holds, and when.

/** The index of the last item whose key is at most `value`, or -1. */
export function lastAtMost(items, value, key = (item) => item) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export class Film {
  constructor(fields, address) {
    Object.assign(this, fields);
    this.video = address("/video");
    this.picture = (frame) => address(`/frames/${this.nearest(frame)}`);
    this.still = this.frames === 1;
  }

  indexOf(frame) {
    const before = Math.max(lastAtMost(this.samples, frame), 0);
    const after = this.samples[before + 1] ?? Infinity;
    return after - frame < frame - this.samples[before] ? before + 1 : before;
  }

  nearest(frame) {
    return this.samples[this.indexOf(frame)];
  }

  timeOf(frame) {
    return this.times[this.indexOf(frame)];
  }

  frameAt(seconds) {
    // The copy's clock ticks in milliseconds, and may differ from ours by a few.
    return this.samples[Math.max(lastAtMost(this.times, seconds + 0.01), 0)];
  }

  shotOf(frame) {
    return this.segments[
      Math.max(
        lastAtMost(this.segments, frame, (s) => s.start),
        0,
      )
    ].shot;
  }
}
