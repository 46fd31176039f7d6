// Frames, fetched in the order in which the person needs them, since the server decodes one by one.

import { type Signal, signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { messageOf, request } from "../api/client";

const MOST_KEPT = 150;
const MOST_URGENT = 2;
const RETRY_MS = 2000;

/** Neither field is set while it loads. */
export interface Picture {
  src?: string;
  failure?: string;
}

/** What is on screen comes first, then what the next key would show, then thumbnails. */
export type Need = "now" | "next" | "later";

const kept = new Map<string, Signal<Picture>>();
const demands = new Set<{ urls: string[]; need: Need }>();
const loading = new Map<string, Need>();
const resting = new Set<string>();

function slot(url: string): Signal<Picture> {
  const found = kept.get(url) ?? signal({});
  kept.delete(url);
  kept.set(url, found);
  return found;
}

export const pictureAt = (url: string): Picture => slot(url).value;

const demanded = (need?: Need) =>
  [...demands].flatMap((demand) => (!need || demand.need === need ? demand.urls : []));

function forgetOldest() {
  const needed = new Set([...demanded(), ...loading.keys()]);
  for (const [url, picture] of kept) {
    if (kept.size <= MOST_KEPT) return;
    if (needed.has(url)) continue;
    URL.revokeObjectURL(picture.peek().src ?? "");
    kept.delete(url);
  }
}

async function load(url: string, need: Need) {
  loading.set(url, need);
  try {
    const image = new Image();
    image.src = URL.createObjectURL(await (await request(url)).blob());
    await image.decode();
    slot(url).value = { src: image.src };
  } catch (error) {
    slot(url).value = { failure: messageOf(error) };
    resting.add(url);
    setTimeout(() => resting.delete(url) && loadNext(), RETRY_MS);
  }
  loading.delete(url);
  forgetOldest();
  loadNext();
}

function loadNext() {
  const missing = (url: string) =>
    !kept.get(url)?.peek().src && !loading.has(url) && !resting.has(url);
  const urgent = () => [...loading.values()].filter((need) => need === "now").length;
  for (const url of demanded("now")) if (missing(url) && urgent() < MOST_URGENT) load(url, "now");
  const next = [...demanded("next"), ...demanded("later")].find(missing);
  if (next && !loading.size) load(next, "next");
}

/** Have these fetched, and kept, for as long as the component asks for them. */
export function useDemand(urls: string[], need: Need) {
  useLayoutEffect(() => {
    const demand = { urls, need };
    demands.add(demand);
    queueMicrotask(loadNext);
    return () => void demands.delete(demand);
  }, [urls.join(), need]);
}

export function usePicture(url: string, need: Need = "now"): Picture {
  useDemand([url], need);
  return pictureAt(url);
}
