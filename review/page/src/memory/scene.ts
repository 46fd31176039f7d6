// The state of the memory view: the memory, what is selected in it, and which frame is shown.

import { batch, computed, effect, signal } from "@preact/signals";
import { get, messageOf } from "../api/client";
import { oneAtATime } from "../api/reading";
import type { ClaimRow, ClaimStatus, Edit, SceneRows } from "../api/types";
import { note, noted } from "../state/address";
import { undoing } from "../state/editing";
import type { Film } from "../state/film";
import { isProvisional } from "../state/outbox";
import type { Session } from "../state/session";
import { clamp } from "../ui/numbers";
import { BoxStore } from "./box_store";
import { MaskStore } from "./mask_store";
import { type Entity, sceneGraph, updated } from "./scene_graph";

/** In the filter, it stands for every kind of claim about some frames of a track. */
export const ABOUT_FRAMES = "frames";
const RETRY_MS = 2000;
/** Frames beside the one shown whose boxes are fetched ahead: at rest, and in play. */
const AHEAD = { rest: [0, 6, -6], play: [0, 16, 32] };
const MASKS_AHEAD = 4;

/** Edits that leave the boxes alone, or that say themselves what becomes of them. */
const FORESEEN = new Set<Edit["op"]>([
  "accept",
  "reject",
  "rewrite",
  "lock",
  "unlock",
  "verify",
  "spot_check",
  "add_entity",
  "add_attribute",
  "add_relation",
  "set_box",
  "remove_box",
  "remove_masks",
  "set_span",
  "reverse",
]);

type Span = [number, number];

export class Scene {
  readonly rows = signal<SceneRows | null>(null);
  readonly failure = signal<string | null>(null);
  readonly boxes: BoxStore;
  readonly #masks: MaskStore;
  readonly frame = signal(0);
  /** While it is not at rest, the browser shows the playable copy in place of exact frames. */
  readonly motion = signal<"rest" | "play" | "scrub">("rest");
  readonly statuses = signal(new Set<ClaimStatus>(["escalated", "unverified", "accepted"]));
  readonly types = signal(new Set<string>());
  readonly search = signal("");
  /** The selected claim. An entity is selected through its existence. */
  readonly #selected = signal<string | null>(null);
  readonly #found = signal<{ claims: Set<string>; entities: string[] } | null>(null);
  readonly #stops: (() => void)[];
  #closed = false;

  constructor(
    readonly session: Session,
    readonly film: Film,
  ) {
    const frame = Number.parseInt(noted(session.id, "frame") ?? "", 10);
    this.boxes = new BoxStore(session);
    this.#masks = new MaskStore(session);
    this.frame.value = film.step(Number.isNaN(frame) ? (film.keyframes[0] ?? 0) : frame);
    this.#selected.value = noted(session.id, "claim");
    this.search.value = noted(session.id, "search") ?? "";
    if (Number.isNaN(frame)) this.#read().then(() => this.select(this.#selected.value));
    this.#stops = [
      session.revision.subscribe(this.#read),
      session.revision.subscribe(this.find),
      this.search.subscribe(this.find),
      effect(() => {
        const ahead = AHEAD[this.motion.value === "play" ? "play" : "rest"];
        const frames = ahead.map((by) => clamp(this.frame.value + by, 0, film.last));
        if (session.revision.value) this.boxes.want(frames);
      }),
      effect(() => this.#fetchMasks()),
      effect(() => this.#notePlace()),
    ];
  }

  #fetchMasks() {
    const [frame, { film }] = [this.frame.value, this];
    const ahead =
      this.motion.value === "play"
        ? film.samples.filter((sample) => sample > frame).slice(0, MASKS_AHEAD)
        : [film.step(frame, 1), film.step(frame, -1)];
    const masked = [frame, ...ahead].filter((one) => this.boxes.on(one)?.masked);
    if (this.session.revision.value) this.#masks.want(masked);
  }

  masksOn(frame: number): Map<string, string> {
    return this.boxes.on(frame)?.masked ? this.#masks.on(frame) : new Map();
  }

  /** A selected claim that is an open question is also the one that the queue will show first. */
  #notePlace() {
    const claim = this.claim.value;
    if (!this.rows.value || isProvisional(claim?.id ?? "")) return;
    note(this.session.id, {
      frame: this.frame.value,
      search: this.search.value || null,
      claim: claim?.id,
      ...(claim?.status === "escalated" && { question: claim.id }),
    });
  }

  close() {
    this.#closed = true;
    for (const stop of this.#stops) stop();
    this.boxes.want([]);
    this.#masks.want([]);
  }

  readonly #read = oneAtATime(async () => {
    if (this.#closed || (this.rows.peek()?.revision ?? -1) >= this.session.revision.peek()) return;
    try {
      const known = this.rows.peek();
      const query = { session: this.session.id, boxes: false, since: known?.revision };
      this.rows.value = updated(known, await get("/api/sessions/{session}/scene", query));
      this.failure.value = null;
    } catch (error) {
      this.failure.value = messageOf(error);
      setTimeout(this.#read, RETRY_MS);
    }
  });

  readonly find = oneAtATime(async () => {
    const text = this.search.peek().trim();
    try {
      const query = { session: this.session.id, text };
      const found = text && (await get("/api/sessions/{session}/search", query));
      this.#found.value = found ? { ...found, claims: new Set(found.claims) } : null;
    } catch (error) {
      this.failure.value = messageOf(error);
    }
  });

  readonly loaded = computed(() => this.rows.value !== null);

  /** As text, so that the whole graph is not indexed anew when only a box has moved. */
  readonly #overlay = computed(() => {
    const pending = this.session.outbox.after(this.rows.value?.revision ?? Infinity);
    const shown = pending.filter(({ edit }) => !["set_box", "remove_box"].includes(edit.op));
    return JSON.stringify(shown.map(({ edit, adds }) => ({ edit, adds })));
  });

  readonly graph = computed(() =>
    sceneGraph(this.rows.value, JSON.parse(this.#overlay.value), this.film.last),
  );

  /** What passes the filter, which every panel obeys. */
  readonly shown = computed(() => {
    const [graph, found] = [this.graph.value, this.#found.value];
    const [statuses, types] = [this.statuses.value, this.types.value];
    const claims = [...graph.claims.values()].filter(
      ({ id, status, type, frames }) =>
        statuses.has(status) &&
        (!types.size || types.has(frames ? ABOUT_FRAMES : type)) &&
        (!found || found.claims.has(id)),
    );
    const subjects = new Set(claims.flatMap((claim) => claim.subjects));
    const ids = found?.entities.length ? found.entities.filter((id) => subjects.has(id)) : subjects;
    return {
      claims,
      entities: this.entitiesNamed(ids).sort((a, b) => a.start - b.start),
      relations: claims.flatMap((claim) => this.relationOf(claim) ?? []),
    };
  });

  /** The entities that the search names. */
  readonly named = computed(() => this.entitiesNamed(this.#found.value?.entities ?? []));

  readonly claim = computed(() =>
    this.graph.value.claims.get(this.session.outbox.realId(this.#selected.value ?? "")),
  );
  readonly subjects = computed(() => this.entitiesNamed(this.claim.value?.subjects ?? []));
  readonly relation = computed(() => this.relationOf(this.claim.value));
  readonly entity = computed(() =>
    this.claim.value?.type === "rel" ? undefined : this.subjects.value[0],
  );
  /** Null until the boxes of the frame have come. */
  readonly here = computed(() => this.boxes.on(this.frame.value));

  /** Whether what is on screen can be built on: no undo, merge or split is still on its way. */
  readonly settled = computed(() => {
    const { claims } = this.graph.value;
    const pending = this.session.outbox.after(this.seen).map(({ edit }) => edit);
    // A decision on a doubt brings its repair with it.
    const repairs = (edit: Edit) => "claim" in edit && claims.get(edit.claim)?.frames;
    const unforeseen = pending.some((edit) => !FORESEEN.has(edit.op) || repairs(edit));
    return Boolean(this.here.value) && !undoing.value && !unforeseen;
  });

  /** The revision that the person is looking at. */
  get seen() {
    return Math.min(this.rows.value?.revision ?? 0, this.here.value?.revision ?? Infinity);
  }

  entitiesNamed(ids: Iterable<string>): Entity[] {
    const { entities } = this.graph.value;
    return [...ids].flatMap((id) => entities.get(id) ?? []);
  }

  relationOf(claim?: ClaimRow) {
    return claim?.type === "rel" ? this.graph.value.relations.get(claim.about) : undefined;
  }

  /** Select a claim, and go to a frame that shows it unless this one does. */
  select(id: string | null) {
    batch(() => {
      this.#selected.value = id;
      const spans = this.#spansOfSelection();
      const frame = this.frame.value;
      const shown = spans.some(([start, end]) => start <= frame && frame <= end);
      this.goTo(shown ? frame : (spans[0]?.[0] ?? frame));
    });
  }

  #spansOfSelection(): Span[] {
    const relation = this.relation.value;
    const own = relation ? ([relation.start, relation.end] as Span) : this.claim.value?.frames;
    const sighted = this.claim.value?.sightings[0]?.frame;
    if (own && sighted !== undefined) return [[sighted, sighted], own];
    const tracks = this.subjects.value.map(({ runs }) => runs).filter((runs) => runs.length);
    const spans = tracks.reduce(shared, [own ?? [0, this.film.last]]);
    return spans.length || !own ? spans : [own];
  }

  /** It ends any play. */
  goTo(frame: number, by = 0) {
    batch(() => {
      this.motion.value = "rest";
      this.frame.value = this.film.step(frame, by);
    });
  }
}

const shared = (some: Span[], others: Span[]) =>
  some
    .flatMap(([a, b]) => others.map(([c, d]): Span => [Math.max(a, c), Math.min(b, d)]))
    .filter(([start, end]) => start <= end);

export const isThere = ({ runs }: Entity, start: number, end = start) =>
  runs.some(([first, last]) => first <= end && start <= last);
