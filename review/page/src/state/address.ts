// The address: `#/`, a view of all sessions such as `#/grid`, or `#/SESSION/VIEW`.
// After a `?` it keeps the person's place.

import { signal } from "@preact/signals";

export const ONE_QUEUE = "questions";
export const GRID = "grid";
/** The grid's view of the spot check. */
export const SAMPLE = "spot-check";
export const REPORT = "report";
export const CLAIMS = "claims";
export const CLASSES = "classes";
/** Browsers refuse to rewrite the address at the rate at which a video plays. */
const WRITE_EVERY_MS = 350;

type Name =
  | "kind"
  | "name"
  | "value"
  | "frame"
  | "claim"
  | "search"
  | "question"
  | "skip"
  | "steps"
  | "verifiers";

export interface Route {
  /** A session's id, a view of all sessions, or "" for the list of sessions. */
  owner: string;
  view: string;
  /** Counts up with each change of the address that the page did not write itself. */
  visit: number;
}

/** By owner. An address with no `?` takes up the place where its owner was left. */
const places = new Map<string, URLSearchParams>();
let visits = 0;
let written = location.hash;
let resting = false;

export const route = signal(read());

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function read(): Route {
  const [path = "", query] = location.hash.split("?");
  const [, owner = "", view = ""] = path.split("/").map(decoded);
  if (query !== undefined) places.set(owner, new URLSearchParams(query));
  written = location.hash;
  return { owner, view, visit: ++visits };
}

function placeOf(owner: string): URLSearchParams {
  const place = places.get(owner) ?? new URLSearchParams();
  places.set(owner, place);
  return place;
}

function write() {
  // An address that differs from the one last written is about to be read.
  if (resting || location.hash !== written) return;
  const { owner, view } = route.peek();
  const place = placeOf(owner);
  const wanted = link(owner, view) + (place.size ? `?${place}` : "");
  if (wanted === written) return;
  history.replaceState(null, "", wanted);
  written = location.hash;
  resting = true;
  setTimeout(() => {
    resting = false;
    write();
  }, WRITE_EVERY_MS);
}

export const link = (owner: string, view = "") =>
  `#/${encodeURIComponent(owner)}${view && `/${encodeURIComponent(view)}`}`;

export const noted = (owner: string, name: Name) => placeOf(owner).get(name);
export const wholePlace = (owner: string) => Object.fromEntries(placeOf(owner));
export const allNoted = (owner: string, name: Name) => placeOf(owner).getAll(name);

export function note(
  owner: string,
  changes: Partial<Record<Name, string | number | string[] | null | undefined>>,
) {
  const place = placeOf(owner);
  for (const [name, value] of Object.entries(changes)) {
    place.delete(name);
    for (const one of [value ?? []].flat()) place.append(name, `${one}`);
  }
  write();
}

function follow() {
  if (location.hash === written) return;
  route.value = read();
  write();
}

/** At once, so that the very next key is the new view's. The view on screen starts afresh. */
export function go(owner: string, view = "") {
  history.pushState(null, "", link(owner, view));
  route.value = read();
  write();
}

/** Complete the address, without a new entry in the browser's history. */
export function settleOn(owner: string, view: string) {
  places.set(owner, placeOf(route.peek().owner));
  route.value = { ...route.peek(), owner, view };
  write();
}

addEventListener("hashchange", follow);
