import { useSignal } from "@preact/signals";
import type { ComponentChildren, CSSProperties } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useSize } from "./hooks";

const BEYOND_THE_EDGE = 3;

interface Props<Item> {
  items: Item[];
  /** Of a row, in pixels. */
  height: number;
  /** The index of a row to scroll to whenever it changes, or -1. */
  reveal: number;
  nothing: string;
  children: (item: Item, style: CSSProperties, index: number) => ComponentChildren;
}

/** A list that builds only the rows in view, so that 50,000 cost as much as 20. */
export function LongList<Item>({ items, height, reveal, nothing, children }: Props<Item>) {
  const [ref, size] = useSize<HTMLDivElement>();
  const scrolled = useSignal(0);

  useLayoutEffect(() => {
    const [list, top] = [ref.current, reveal * height];
    if (!list || reveal < 0) return;
    if (top < list.scrollTop || top + height > list.scrollTop + list.clientHeight)
      list.scrollTop = top - list.clientHeight / 3;
  }, [reveal, height, ref]);

  const top = Math.min(scrolled.value, items.length * height - size.height);
  const first = Math.max(Math.floor(top / height) - BEYOND_THE_EDGE, 0);
  const shown = items.slice(first, first + size.height / height + 2 * BEYOND_THE_EDGE + 1);
  return (
    <div
      class="long-list"
      ref={ref}
      onScroll={(event) => {
        scrolled.value = event.currentTarget.scrollTop;
      }}
    >
      <div class="rows" style={{ height: `${items.length * height}px` }}>
        {shown.map((item, at) =>
          children(item, { top: `${(first + at) * height}px`, height: `${height}px` }, first + at),
        )}
      </div>
      {!items.length && <p class="nothing">{nothing}</p>}
    </div>
  );
}
