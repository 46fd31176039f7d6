import { untracked, useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { messageOf } from "../api/client";
import { oneAtATime, poll } from "../api/reading";

export interface Size {
  width: number;
  height: number;
}

export function useSize<Watched extends HTMLElement>(): [RefObject<Watched | null>, Size] {
  const ref = useRef<Watched>(null);
  const size = useSignal({ width: 1, height: 1 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => {
      size.value = { width: element.clientWidth || 1, height: element.clientHeight || 1 };
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [size]);
  return [ref, size.value];
}

/**
 * What `read` gives, read again when an input changes, and with `live` once a second too.
 * The last value stays until a newer one has come.
 */
export function useFetched<Value>(read: () => Promise<Value>, inputs: unknown[], live = false) {
  const state = useSignal<{ value?: Value; failure?: string }>({});
  const latest = useRef(read);
  latest.current = read;
  const again = useMemo(
    () =>
      oneAtATime(async () => {
        try {
          state.value = { value: await latest.current() };
        } catch (error) {
          state.value = { value: state.value.value, failure: messageOf(error) };
        }
      }),
    [state],
  );
  useLayoutEffect(() => (live ? poll(again) : void again()), inputs);
  return { ...state.value, again };
}

/** An object that lives as long as the component, and is closed with it. */
export function useOwned<Owned extends { close(): void }>(make: () => Owned): Owned {
  const owned = useMemo(() => untracked(make), []);
  useLayoutEffect(() => () => owned.close(), [owned]);
  return owned;
}
