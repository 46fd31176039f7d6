// The grid's pages: the one on screen, the next, and those on their way to the server.

import { batch, signal } from "@preact/signals";
import { get, messageOf, post, urlOf } from "../api/client";
import { oneAtATime } from "../api/reading";
import type { Done, FoundClaim, Group, ShownPage, Undoable, Verdict } from "../api/types";
import { GRID, note, noted } from "../state/address";
import { allSaved, inLine } from "../state/outbox";
import { knownName } from "../state/reviewer";
import { complain, toast } from "../ui/toasts";
import { Marks } from "./marks";

const RETRY_MS = 1000;

export const keyOf = ({ session, claim }: FoundClaim) => `${session}/${claim}`;

export const cropOf = (
  { session, claim, revision }: FoundClaim,
  look: "still" | "moving" | "whole" = "still",
) => urlOf("/api/sessions/{session}/crop", { session, claim, revision, look });

export interface Shown {
  page: ShownPage;
  marks: Marks;
}

export interface Notice {
  title: string;
  left: Done["left"];
}

function notedGroup(): Group | null {
  const [kind, value] = [noted(GRID, "kind"), noted(GRID, "value")];
  if (value === null) return null;
  return {
    kind: kind === "attr" || kind === "rel" ? kind : "label",
    name: noted(GRID, "name") ?? "",
    value,
  };
}

export class Pages {
  readonly shown = signal<Shown | null>(null);
  /** The one that the person chose. Without it, the most doubtful comes first. */
  readonly group = signal(notedGroup());
  readonly notice = signal<Notice | null>(null);
  readonly undoable = signal<Undoable | null>(null);
  readonly trouble = signal<string | null>(null);
  readonly skipped = signal<string[]>([]);
  readonly #saving = new Set<string>();
  /** By a saved page's id, so that an undo shows it as it was left. */
  readonly #marksOf = new Map<string, Marks>();
  #next: Promise<ShownPage | null> | null = null;
  /** Counts up whenever another page is wanted, so that a late reply is dropped. */
  #turn = 0;

  constructor(readonly sample: boolean) {
    this.#show();
    this.#findUndoable();
  }

  close() {
    this.#turn += 1;
  }

  choose(group: Group | null) {
    this.group.value = group;
    note(GRID, { kind: group?.kind, name: group?.name || null, value: group?.value });
    this.#startAfresh();
  }

  skip() {
    this.#passOver(this.shown.value?.page.claims ?? []);
    this.#show();
  }

  showSkipped() {
    this.skipped.value = [];
    this.#startAfresh();
  }

  /** The next page comes at once, and this one is saved behind it. */
  async settle(shown: Shown) {
    const supervisor = await knownName();
    if (!supervisor || shown !== this.shown.value) return;
    const { verdicts, undecided } = shown.marks.outcome(shown.page.claims);
    this.#passOver(undecided);
    if (verdicts.length) this.#save(shown, verdicts, supervisor);
    this.#show();
  }

  async undo() {
    if (this.shown.value?.marks.stepBack()) return;
    this.#turn += 1;
    [this.shown.value, this.#next] = [null, null];
    const done = await inLine(() => this.#takeBack()).catch(complain);
    this.#show(done || undefined);
  }

  async #takeBack() {
    const supervisor = await knownName();
    const last = supervisor && (await get("/api/joint-edits/last", { sort: "page", supervisor }));
    if (!last) return void toast("There is no page of yours to undo", "held");
    const done = await post("/api/joint-edits/undo", {}, { id: last.id, supervisor });
    toast(`Took back: ${done.summary}`);
    this.#tell("Somebody has built on these since, so they were not taken back", done);
    this.#findUndoable();
    return done;
  }

  async #save(shown: Shown, verdicts: Verdict[], supervisor: string) {
    const keys = verdicts.map(({ session, claim }) => `${session}/${claim}`);
    for (const key of keys) this.#saving.add(key);
    try {
      const done = await inLine(async () => {
        const saved = await post("/api/grid/settle", {}, { verdicts, supervisor });
        this.#marksOf.set(saved.id, shown.marks);
        return saved;
      });
      toast(done.summary);
      this.#tell("These were left as they are. The rest of that page is saved", done);
      this.#findUndoable();
    } catch (error) {
      this.#turn += 1;
      this.#next = null;
      batch(() => {
        this.shown.value = { ...shown };
        this.notice.value = { title: `This page was not saved: ${messageOf(error)}`, left: [] };
      });
    }
    for (const key of keys) this.#saving.delete(key);
  }

  #tell(title: string, { left }: Done) {
    if (left.length) this.notice.value = { title, left };
  }

  readonly #findUndoable = oneAtATime(async () => {
    try {
      const supervisor = await knownName();
      const wanted = { sort: "page", supervisor } as const;
      this.undoable.value = supervisor ? await get("/api/joint-edits/last", wanted) : null;
    } catch {
      // Only the button's state depends on it, and an undo asks again.
    }
  });

  #passOver(claims: FoundClaim[]) {
    this.skipped.value = [...this.skipped.value, ...claims.map(keyOf)];
  }

  #startAfresh() {
    this.#next = null;
    this.#show();
  }

  #fetch(besides: FoundClaim[] = [], only: string[] | null = null) {
    const without = [...this.skipped.value, ...this.#saving, ...besides.map(keyOf)];
    const wanted = { group: this.group.value, without, only, sample: this.sample };
    return post("/api/grid", {}, { ...wanted, supervisor: null });
  }

  /** The next page, or the one that an undo has brought back. */
  async #show(undone?: Done) {
    const [turn, ready] = [++this.#turn, this.#next];
    [this.shown.value, this.#next] = [null, null];
    try {
      let page = undone ? await this.#fetch([], undone.claims) : await ready;
      // What is said of an end must count the page that is still being saved.
      if (page && !page.claims.length) await allSaved();
      if (!page?.claims.length) page = await this.#fetch();
      if (turn !== this.#turn) return;
      this.trouble.value = null;
      if (page.unread && !page.claims.length) return void this.#show();
      const marks = this.#marksOf.get(undone?.id ?? "")?.again() ?? new Marks(page.suggested);
      this.shown.value = { page, marks };
      this.#next = this.#fetch(page.claims).then(withPictures, () => null);
    } catch (error) {
      if (turn !== this.#turn) return;
      this.trouble.value = messageOf(error);
      setTimeout(() => turn === this.#turn && this.#show(undone), RETRY_MS);
    }
  }
}

function withPictures(page: ShownPage) {
  for (const claim of page.claims)
    Object.assign(new Image(), { fetchPriority: "low", src: cropOf(claim) });
  return page;
}
