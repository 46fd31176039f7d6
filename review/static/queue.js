// The questions in hand. An answer takes effect here at once, and is saved behind.
// Their source is a Session or AllSessions. It gives each card its `key` and its `session`.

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
  /** By key: the revision that saved its answer (Infinity on the way), and what it outdates. */
  #answered = new Map();
  #wanted;
  #reading = false;
  #stale = false;
  #undoing = 0;
  #deafUntil = 0;

  constructor(source, onchange, inHand = IN_HAND) {
    this.source = source;
    this.inHand = inHand;
    this.onchange = onchange;
    this.#wanted = source.focus;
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
    if (this.source.revision > this.#revision || !this.loaded) this.#read();
  }

  /** An answer that changes what an entity is also outdates the other questions on it. */
  async decide(edit, outdates) {
    const card = this.current;
    const entity = outdates && card.subjects[0].id;
    const answer = { saved: Infinity, session: card.session, entity };
    this.#answered.set(card.key, answer);
    this.cards = this.cards.filter((other) => this.#stands(other));
    this.source.skipped.delete(card.key);
    const saving = card.session.submit(edit, card.revision);
    this.onchange();
    const receipt = await saving;
    if (receipt) answer.saved = receipt.step.revision;
    else this.#bringBack(card);
    if (!receipt || this.cards.length < this.inHand / 2) this.#read();
    if (!this.cards.length) card.session.refresh();
  }

  #stands({ key, session, subjects }) {
    const own = [...this.#answered.values()].filter((answer) => answer.session === session);
    const outdated = own.map(({ entity }) => entity);
    return !this.#answered.has(key) && !subjects.some(({ id }) => outdated.includes(id));
  }

  #bringBack(card) {
    this.#answered.delete(card.key);
    this.cards.unshift(card);
    this.#deafUntil = performance.now() + GRACE_MS;
    this.onchange();
  }

  skip() {
    const card = this.cards.shift();
    this.source.skipped.delete(card.key);
    this.source.skipped.add(card.key);
    if (this.cards.length + 1 >= this.left) this.cards.push(card);
    else this.#read();
    this.onchange();
  }

  async undo() {
    this.#undoing += 1;
    const key = await this.source.undoAnswer();
    if (key) {
      this.#wanted = key;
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
    const first = wanted ?? this.current?.key;
    const limit = Math.min(this.inHand + this.#answered.size, 200);
    const skipped = [...this.source.skipped].slice(-MOST_SKIPPED);
    const shown = this.current;
    const stored = new Set([...this.#answered.values()].filter(({ saved }) => saved < Infinity));
    const reply = await this.source.questions({ first, limit, skipped });
    if (!reply) return;
    const { revision, total, cards } = reply;
    const moved = shown !== this.current;
    const place = (card) => card.key === (wanted ?? this.current?.key);
    // The person went on meanwhile, to a question that this reply does not hold.
    if (moved && !wanted && this.current && !cards.some(place)) return void (this.#stale = true);
    for (const [key, answer] of this.#answered) {
      const seen = answer.session === this.source && answer.saved <= revision;
      if (seen || stored.has(answer)) this.#answered.delete(key);
    }
    const lately = (card) => Number(this.source.skipped.has(card.key) && moved);
    const before = this.current;
    this.cards = cards
      .filter((card) => this.#stands(card))
      .sort((a, b) => place(b) - place(a) || lately(a) - lately(b));
    if (wanted === this.#wanted) this.#wanted = null;
    if (before && !wanted && before.question.text !== this.current?.question.text) {
      this.#deafUntil = performance.now() + GRACE_MS;
      const gone = before.key !== this.current?.key;
      if (gone) toast("That question was settled meanwhile.", "agents");
    }
    [this.#revision, this.#total, this.loaded] = [revision, total, true];
    this.onchange();
  }
}
