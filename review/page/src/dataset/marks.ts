// What a person has said of the page on screen. Nothing of it is saved until the page is settled.

import { signal } from "@preact/signals";
import type { FoundClaim, Verdict } from "../api/types";

/** `odd` is marked, with nothing said yet. `unseen` is a picture that did not load. */
export type Said =
  | { op: "odd" | "unseen" | "reject" | "remove" }
  | { op: "rewrite"; value: string; suggested?: boolean };

const ODD: Said = { op: "odd" };
const idOf = ({ session, claim }: FoundClaim) => `${session}/${claim}`;

export class Marks {
  readonly #said;
  readonly #earlier = signal<Map<string, Said>[]>([]);
  readonly #unseen = signal(new Set<string>());

  /** `suggested` are named from the start, and can be cleared like any other. */
  constructor(suggested: Record<string, string>) {
    const named = Object.entries(suggested);
    this.#said = signal(
      new Map<string, Said>(
        named.map(([id, value]) => [id, { op: "rewrite", value, suggested: true }]),
      ),
    );
  }

  of = (claim: FoundClaim): Said | undefined =>
    this.#unseen.value.has(idOf(claim)) ? { op: "unseen" } : this.#said.value.get(idOf(claim));

  get changed() {
    return this.#earlier.value.length > 0;
  }

  odd = (claims: FoundClaim[]) => claims.filter((claim) => this.of(claim)?.op === "odd");

  /** The same marks, with no step to take back. */
  again() {
    const marks = new Marks({});
    marks.#said.value = this.#said.value;
    return marks;
  }

  /** With nothing `said`, they are right again. */
  say(claims: FoundClaim[], said: (claim: FoundClaim) => Said | undefined) {
    const now = new Map(this.#said.value);
    for (const claim of claims) {
      const own = said(claim);
      if (own) now.set(idOf(claim), own);
      else now.delete(idOf(claim));
    }
    this.#earlier.value = [...this.#earlier.value, this.#said.value];
    this.#said.value = now;
  }

  mark = (claims: FoundClaim[]) => this.say(claims, (claim) => this.of(claim) ?? ODD);

  toggle = (claim: FoundClaim) => this.say([claim], () => (this.of(claim) ? undefined : ODD));

  /** What has been named stays so. */
  invert(claims: FoundClaim[]) {
    this.say(claims, (claim) =>
      this.of(claim)?.op === "odd" ? undefined : (this.of(claim) ?? ODD),
    );
  }

  missed(claim: FoundClaim) {
    this.#unseen.value = new Set([...this.#unseen.value, idOf(claim)]);
  }

  /** Whether there was a step to take back. */
  stepBack() {
    const last = this.#earlier.value.at(-1);
    if (last) [this.#said.value, this.#earlier.value] = [last, this.#earlier.value.slice(0, -1)];
    return Boolean(last);
  }

  outcome(claims: FoundClaim[]) {
    const verdicts: Verdict[] = [];
    const undecided: FoundClaim[] = [];
    for (const one of claims) {
      const [{ session, claim, revision }, said] = [one, this.of(one)];
      if (said?.op === "odd" || said?.op === "unseen") undecided.push(one);
      else {
        const value = said?.op === "rewrite" ? said.value : null;
        // It was picked from the values of all sessions, and this one's ontology may lack it.
        verdicts.push({ session, claim, revision, op: said?.op ?? "accept", value, new: true });
      }
    }
    return { verdicts, undecided };
  }
}
