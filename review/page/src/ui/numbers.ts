export const clamp = (value: number, low: number, high: number) =>
  Math.max(Math.min(value, high), low);

/** The index of the last item whose key is at most `value`, or -1. */
export function lastAtMost<Item>(items: Item[], value: number, key: (item: Item) => number) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle] as Item) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export const range = (first: number, last: number) =>
  Array.from({ length: last + 1 - first }, (_, at) => first + at);
