// The questions in hand. An answer takes effect here at once, and is saved behind.

import { complain, toast } from "./toasts.js";

const IN_HAND = 16;
const MOST_SKIPPED = 300;
/** After a question is replaced unasked, a key that was meant for the old one must not land. */
const GRACE_MS = 700;

export class Queue {
  cards = [];
  loaded = false;
  #revision = 0;
  #total = 0;
  /** By claim: the revision that saved its answer (Infinity on the way), and what it outdates. */
  #answered = new Map();
  #wanted;
  #reading = false;
  #stale = false;
  #undoing = 0;
  #deafUntil = 0;

  constructor(session, onchange) {
    this.session = session;
    this.onchange = onchange;
    this.#wanted = session.focus;
  }

  get current() {
    return this.cards[0];
  }

  get left() {
    return Math.max(this.#total - this.#answered.size, this.cards.length);
  }

  get listening() {
    return Boolean(this.current) && !this.#undoing && performance.now() >= this.#deafUntil;
  }

  update() {
    if (this.session.revision > this.#revision || !this.loaded) this.#read();
  }

  /** An answer that changes what an entity is also outdates the other questions on it. */
  async decide(edit, outdates) {
    const card = this.current;
    const answer = { saved: Infinity, entity: outdates && card.subjects[0].id };
    this.#answered.set(card.claim.id, answer);
    this.cards = this.cards.filter((other) => this.#stands(other));
    this.session.skipped.delete(card.claim.id);
    const saving = this.session.submit(edit, card.revision);
    this.onchange();
    const receipt = await saving;
    if (receipt) answer.saved = receipt.step.revision;
    else this.#bringBack(card);
    if (!receipt || this.cards.length < IN_HAND / 2) this.#read();
    if (!this.cards.length) this.session.refresh();
  }

  #stands({ claim, subjects }) {
    const outdated = [...this.#answered.values()].map(({ entity }) => entity);
    return !this.#answered.has(claim.id) && !subjects.some(({ id }) => outdated.includes(id));
  }

  #bringBack(card) {
    this.#answered.delete(card.claim.id);
    this.cards.unshift(card);
    this.#deafUntil = performance.now() + GRACE_MS;
    this.onchange();
  }

  skip() {
    const card = this.cards.shift();
    this.session.skipped.delete(card.claim.id);
    this.session.skipped.add(card.claim.id);
    if (this.cards.length + 1 >= this.left) this.cards.push(card);
    else this.#read();
    this.onchange();
  }

  async undo() {
    this.#undoing += 1;
    const receipt = await this.session.undo();
    if (receipt) {
      this.#wanted = receipt.undone.claim;
      this.#answered.delete(this.#wanted);
      await this.#read();
    }
    this.#undoing -= 1;
  }

  #read() {
    this.#stale = true;
    return (this.#reading ||= (async () => {
      while (this.#stale) {
        this.#stale = false;
        await this.#fetch().catch(complain);
      }
      this.#reading = false;
    })());
  }

  async #fetch() {
    const wanted = this.#wanted;
    const first = wanted ?? this.current?.claim.id;
    const limit = Math.min(IN_HAND + this.#answered.size, 200);
    const skipped = [...this.session.skipped].slice(-MOST_SKIPPED);
    const shown = this.current;
    const { revision, total, cards } = await this.session.get("/questions", {
      first,
      limit,
      skipped,
    });
    const moved = shown !== this.current;
    const place = (card) => card.claim.id === (wanted ?? this.current?.claim.id);
    // The person went on meanwhile, to a question that this reply does not hold.
    if (moved && !wanted && this.current && !cards.some(place)) return void (this.#stale = true);
    for (const [claim, { saved }] of this.#answered)
      if (saved <= revision) this.#answered.delete(claim);
    const lately = (card) => Number(this.session.skipped.has(card.claim.id) && moved);
    const before = this.current;
    this.cards = cards
      .filter((card) => this.#stands(card))
      .map((card) => ({ ...card, revision }))
      .sort((a, b) => place(b) - place(a) || lately(a) - lately(b));
    if (wanted === this.#wanted) this.#wanted = null;
    if (before && !wanted && before.question.text !== this.current?.question.text) {
      this.#deafUntil = performance.now() + GRACE_MS;
      const gone = before.claim.id !== this.current?.claim.id;
      if (gone) toast("That question was settled meanwhile.", "agents");
    }
    [this.#revision, this.#total, this.loaded] = [revision, total, true];
    this.onchange();
  }
}
