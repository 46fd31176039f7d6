// Edits on their way to the server. They go one by one, in the order in which they were made.

import { batch, signal } from "@preact/signals";
import { Failure, messageOf, post } from "../api/client";
import type { Edit, Receipt } from "../api/types";
import { toast } from "../ui/toasts";
import { ownEdits } from "./own_edits";
import { knownName } from "./reviewer";

const MOST_KEPT = 100;
/** No real id begins with white space. */
const PROVISIONAL = "\t";

export const unsaved = signal(0);
/** How many edits of this tab could not be saved. */
export const failures = signal(0);

let line: Promise<unknown> = Promise.resolve();
let serials = 0;

/** Run `task` once all that was put in line before it is done. */
export function inLine<Result>(task: () => Promise<Result>): Promise<Result> {
  unsaved.value += 1;
  const done = line.then(task).finally(() => {
    unsaved.value -= 1;
  });
  line = done.catch(() => {});
  return done;
}

export const allSaved = () => line;
export const isProvisional = (id: string) => id.startsWith(PROVISIONAL);

/** An edit that the page draws over any data older than its `revision`. */
export interface Pending {
  edit: Edit;
  /** Infinity until it is saved. */
  revision: number;
  /** Stand-ins for the ids of what it adds. Later edits may use them before the real ones come. */
  adds: { claim: string; about: string; labelClaim: string };
}

export class Outbox {
  readonly pending = signal<Pending[]>([]);
  /** The revisions that this tab made. */
  readonly own = signal<number[]>([]);
  readonly #realIds = signal(new Map<string, string>());

  constructor(readonly session: string) {}

  realId = (id: string) => this.#realIds.value.get(id) ?? id;

  /** The edits that data of this revision does not hold yet. */
  after(revision: number): Pending[] {
    const later = this.pending.value.filter((pending) => pending.revision > revision);
    return later.map(({ edit, adds, revision }) => ({
      revision,
      ...this.#withRealIds({ edit, adds }),
    }));
  }

  #withRealIds<Value>(value: Value): Value {
    const real = (_: string, part: unknown) =>
      typeof part === "string" ? this.realId(part) : part;
    return JSON.parse(JSON.stringify(value), real);
  }

  /** `seen` is the revision that the person was looking at. `saving` gives null if it fails. */
  submit(edit: Edit, seen: number) {
    const pending = this.#announce(edit);
    const saving = inLine(() => this.#send(pending, seen));
    return { adds: pending.adds, saving };
  }

  /** For a task that is in line already. */
  sendNow(edit: Edit, seen: number) {
    return this.#send(this.#announce(edit), seen);
  }

  #announce(edit: Edit): Pending {
    const standIn = () => `${PROVISIONAL}${++serials}`;
    const adds = { claim: standIn(), about: standIn(), labelClaim: standIn() };
    const pending = { edit, revision: Infinity, adds };
    this.pending.value = [...this.pending.value.slice(-MOST_KEPT), pending];
    return pending;
  }

  async #send(pending: Pending, seen: number): Promise<Receipt | null> {
    try {
      const receipt = await this.#post(this.#withRealIds(pending.edit), seen);
      this.#noteSaved(pending, receipt);
      return receipt;
    } catch (error) {
      failures.value += 1;
      this.pending.value = this.pending.value.filter((other) => other !== pending);
      const met = pending.edit.op === "answer" && error instanceof Failure && error.status === 409;
      toast(`${met ? "Settled meanwhile, so not" : "Not"} saved: ${messageOf(error)}.`, "failed");
      return null;
    }
  }

  async #post(edit: Edit, revision: number): Promise<Receipt> {
    const ids = Object.values(edit).flat();
    if (ids.some((id) => typeof id === "string" && isProvisional(id)))
      throw new Error("what it changes could not be added");
    const supervisor = await knownName();
    if (!supervisor) throw new Error("an edit needs your name for the log");
    const seen = { revision, own: this.own.value.filter((own) => own > revision) };
    const { session } = this;
    return post("/api/sessions/{session}/edits", { session }, { edit, seen, supervisor });
  }

  #noteSaved(pending: Pending, { step, undone, about, label_claim }: Receipt) {
    const { adds } = pending;
    const ids = new Map(this.#realIds.value);
    if (step.claim) ids.set(adds.claim, step.claim);
    if (about) ids.set(adds.about, about);
    if (label_claim) ids.set(adds.labelClaim, label_claim);
    const saved = { ...pending, revision: step.revision };
    batch(() => {
      this.#realIds.value = ids;
      this.pending.value = this.pending.value.map((other) => (other === pending ? saved : other));
      this.own.value = [...this.own.value, step.revision];
      if (undone) ownEdits.forget(this.session, undone.revision);
      else ownEdits.add(this.session, step);
    });
  }
}

addEventListener("beforeunload", (event) => unsaved.value && event.preventDefault());
