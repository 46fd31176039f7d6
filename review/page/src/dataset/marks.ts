// What a person has said of the page on screen. Nothing of it is saved until the page is settled.

import { signal } from "@preact/signals";
import type { FoundClaim, Verdict } from "../api/types";

/** `odd` is marked, with nothing said yet. `unseen` is a picture that did not load. */
export type Said =
  { op: "odd" | "unseen" | "reject" | "remove" } | { op: "rewrite"; value: string };

const ODD: Said = { op: "odd" };
const idOf = ({ session, claim }: FoundClaim) => `${session}/${claim}`;

export class Marks {
  readonly #said;
  readonly #earlier = signal<Map<string, Said>[]>([]);
  readonly #unseen = signal(new Set<string>());

  constructor(said = new Map<string, Said>()) {
    this.#said = signal(said);
  }

  of = (claim: FoundClaim): Said | undefined =>
    this.#unseen.value.has(idOf(claim)) ? { op: "unseen" } : this.#said.value.get(idOf(claim));

  get changed() {
    return this.#earlier.value.length > 0;
  }

  odd = (claims: FoundClaim[]) => claims.filter((claim) => this.of(claim)?.op === "odd");

  again = () => new Marks(this.#said.value);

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
      // A value was picked from those of all sessions, and this one's ontology may lack it.
      else
        verdicts.push({ session, claim, revision, new: true, ...said, op: said?.op ?? "accept" });
    }
    return { verdicts, undecided };
  }
}
