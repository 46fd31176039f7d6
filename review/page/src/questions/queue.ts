// The questions in hand. An answer takes effect here at once, and is saved behind.
//
// The question on screen changes only when the person moves on. If it is settled elsewhere, it
// stays, with a notice that takes the next key. So no key lands on a question it was not meant for.

import { batch, computed, effect, signal } from "@preact/signals";
import { messageOf, post } from "../api/client";
import { oneAtATime, poll } from "../api/reading";
import type { Edit, SessionCard } from "../api/types";
import { allNoted, note, noted, ONE_QUEUE } from "../state/address";
import { undo } from "../state/editing";
import type { Film } from "../state/film";
import { pictureAt } from "../state/pictures";
import { tab } from "../state/reviewer";
import { type Session, sessionFor } from "../state/session";
import { toast } from "../ui/toasts";

const MOST_SKIPPED = 200;

export interface Asked extends SessionCard {
  key: string;
  owner: Session;
  film: Film;
}

/** An answer as it was pressed. What a digit means depends on the question. */
export interface Reply {
  name: string;
  value: (card: Asked) => string | undefined;
}

interface Answered {
  card: Asked;
  /** Whether it may change what the other questions about its objects ask. */
  outdates: boolean;
  saved: boolean;
}

/** Those that a person must have seen to answer. */
export const picturesOf = ({ film, question }: Asked) =>
  [question.frame, ...question.sightings.map(({ frame }) => frame)].map(film.picture);

export class Queue {
  readonly cards = signal<Asked[]>([]);
  readonly current = computed(() => this.cards.value[0]);
  /** Null until the server has first answered. */
  readonly counts = signal<{ left: number; sessions: number; withOthers: number } | null>(null);
  readonly trouble = signal<string | null>(null);
  /** Why the question on screen is not the one that the person expects. */
  readonly notice = signal<{ text: string; settled: boolean } | null>(null);
  /** An answer that waits for an undo, or for its question's picture. */
  readonly held = signal<{ reply: Reply; key: string } | null>(null);
  readonly undoing = signal(0);
  readonly skipped = signal<string[]>([]);
  /** Until a reply that knows of them has come. */
  #answered: Answered[] = [];
  #lastAnswered: string[] = [];
  #wanted: string | null;
  #reworded?: string;
  #awaitsFollowUp = false;
  #closed = false;
  readonly #owner: string;
  readonly #stops: (() => void)[];

  /** Of one session, or of all. */
  constructor(readonly only?: Session) {
    this.#owner = only?.id ?? ONE_QUEUE;
    const whole = (key: string) => (only ? `${only.id}/${key}` : key);
    const short = (key: string) => (only ? key.slice(only.id.length + 1) : key);
    const wanted = noted(this.#owner, "question");
    this.#wanted = wanted && whole(wanted);
    this.skipped.value = allNoted(this.#owner, "skip").map(whole);
    addEventListener("pagehide", giveBack);
    this.#stops = [
      poll(() => Promise.all([this.#read(), !only && this.current.value?.owner.refresh()])),
      effect(() => note(this.#owner, { skip: this.skipped.value.map(short) })),
      effect(() => {
        const key = this.current.value?.key;
        if (this.counts.value) note(this.#owner, { question: key && short(key) });
      }),
      effect(() => this.#releaseHeld()),
    ];
  }

  close() {
    this.#closed = true;
    for (const stop of this.#stops) stop();
    removeEventListener("pagehide", giveBack);
    this.#read().then(giveBack);
  }

  /** The question that a key is meant for. If there is none, it says why. */
  take(name: string): Asked | undefined {
    const card = this.current.value;
    if (this.undoing.value) refuse(name, "the undo is still on its way");
    else if (this.held.value) refuse(name, `${this.held.value.reply.name} is still held`);
    else if (this.notice.value) {
      refuse(name, this.notice.value.text);
      this.goOn();
    } else if (card) return card;
    else if (this.counts.value?.left !== 0) refuse(name, "no question is on screen yet");
    return undefined;
  }

  answer(reply: Reply) {
    const awaited = this.undoing.value && !this.held.value && this.#lastAnswered.at(-1);
    const key = awaited || this.take(reply.name)?.key;
    if (key) this.held.value = { reply, key };
  }

  #releaseHeld() {
    const [held, card] = [this.held.value, this.current.value];
    if (!held || this.undoing.value) return;
    const meant = card?.key === held.key && !this.notice.value;
    const pictures = meant ? picturesOf(card).map(pictureAt) : [];
    const failed = pictures.some(({ failure }) => failure);
    if (!failed && pictures.some(({ src }) => !src)) return;
    this.held.value = null;
    if (!meant) return refuse(held.reply.name, "its question is not the one on screen");
    if (failed) return refuse(held.reply.name, "the frame did not load");
    const value = held.reply.value(card);
    if (value) this.decide(card, { op: "answer", question: card.question.id, value });
  }

  async decide(card: Asked, edit: Edit) {
    const value = edit.op === "answer" ? edit.value : "";
    const answer = { card, outdates: !card.harmless.includes(value), saved: false };
    const followedUp = card.followed_up.includes(value);
    this.#awaitsFollowUp ||= followedUp;
    this.#answered.push(answer);
    this.#lastAnswered.push(card.key);
    batch(() => {
      if (this.current.value?.key === card.key) this.notice.value = null;
      this.cards.value = followedUp ? [] : this.cards.value.filter((other) => this.#stands(other));
      this.skipped.value = this.skipped.value.filter((key) => key !== card.key);
      const counts = this.counts.value;
      if (counts) this.counts.value = { ...counts, left: counts.left - 1 };
    });
    const { saving } = card.owner.outbox.submit(edit, card.revision);
    this.#read();
    const receipt = await saving;
    answer.saved = true;
    if (followedUp) [this.#awaitsFollowUp, this.#wanted] = [false, receipt && card.key];
    if (!receipt) {
      this.#lastAnswered = this.#lastAnswered.filter((key) => key !== card.key);
      this.#bringBack(answer);
    }
    await Promise.all([this.#read(), card.owner.refresh()]);
  }

  #stands({ key, session, subjects }: Asked) {
    return !this.#answered.some(({ card, outdates }) => {
      const shared = subjects.some(({ id }) => card.subjects.some((own) => own.id === id));
      return card.key === key || (outdates && card.session === session && shared);
    });
  }

  #bringBack(answer: Answered) {
    this.#answered = this.#answered.filter((other) => other !== answer);
    const others = this.cards.value.slice(this.notice.value?.settled ? 1 : 0);
    batch(() => {
      this.cards.value = [answer.card, ...others.filter(({ key }) => key !== answer.card.key)];
      this.notice.value = { text: "your answer to this question was not saved", settled: false };
    });
  }

  /** The person's own edit rewords the question on screen, which then needs no notice. */
  async expectChange(saving: Promise<unknown>) {
    const key = this.current.value?.key;
    this.#reworded = key;
    await saving;
    await this.#read();
    if (this.#reworded === key) this.#reworded = undefined;
  }

  /** Past a notice. */
  goOn() {
    batch(() => {
      if (this.notice.value?.settled) this.cards.value = this.cards.value.slice(1);
      this.notice.value = null;
    });
    this.#read();
  }

  skip() {
    const card = this.take("Skip");
    if (!card) return;
    const others = this.skipped.value.filter((key) => key !== card.key);
    batch(() => {
      this.skipped.value = [...others, card.key].slice(-MOST_SKIPPED);
      const rest = this.cards.value.slice(1);
      const more = (this.counts.value?.left ?? 0) > this.cards.value.length;
      this.cards.value = more ? rest : [...rest, card];
    });
    this.#read();
  }

  async undo() {
    if (this.held.value) {
      toast(`Took back the held ${this.held.value.reply.name}`);
      this.held.value = null;
      return;
    }
    this.undoing.value += 1;
    const undone = await undo(this.only);
    if (undone?.claim) {
      const key = `${undone.session}/${undone.claim}`;
      this.#wanted = key;
      this.#answered = this.#answered.filter(({ saved }) => !saved);
      await this.#read();
      this.#lastAnswered = this.#lastAnswered.filter((other) => other !== key);
    }
    this.undoing.value -= 1;
  }

  readonly #read = oneAtATime(async () => {
    try {
      if (!this.#closed) await this.#borrow();
      this.trouble.value = null;
    } catch (error) {
      this.trouble.value = messageOf(error);
    }
  });

  async #borrow() {
    const [wanted, shown, before] = [this.#wanted, this.current.value, [...this.#answered]];
    const known = before.filter(({ saved }) => saved);
    const hand = await post(
      "/api/loans",
      {},
      {
        reviewer: tab,
        session: this.only?.id ?? null,
        first: wanted ?? shown?.key ?? null,
        skipped: this.skipped.value,
        answering: before.filter(({ saved }) => !saved).map(({ card }) => card.key),
      },
    );
    const cards = (await Promise.all(hand.cards.map(withOwner))).flat();
    if (wanted !== this.#wanted || this.#awaitsFollowUp) return;
    this.#wanted = null;
    this.#answered = this.#answered.filter((answer) => !known.includes(answer));
    const since = this.#answered.filter((answer) => !before.includes(answer)).length;
    const fresh = cards.filter((card) => this.#stands(card));
    batch(() => {
      if (wanted) [this.cards.value, this.notice.value] = [fresh, null];
      else this.#replaceHand(fresh, shown);
      const left = Math.max(hand.total - since, fresh.length);
      this.counts.value = { left, sessions: hand.sessions, withOthers: hand.with_others };
    });
  }

  /** `shown` was on screen when these were asked for, so it is among them if it is still open. */
  #replaceHand(fresh: Asked[], shown?: Asked) {
    const current = this.current.value;
    const turn = ({ key }: Asked) => this.skipped.value.indexOf(key);
    const others = fresh
      .filter(({ key }) => key !== current?.key)
      .sort((a, b) => turn(a) - turn(b));
    const again = fresh.find(({ key }) => key === current?.key);
    const settled = Boolean(current && !again && current === shown);
    const changed = again && again.key !== this.#reworded && !asksTheSame(again, current);
    if (settled && !others.length) {
      toast("That question was settled meanwhile.", "agents");
      [this.cards.value, this.notice.value] = [[], null];
      return;
    }
    if (settled) this.notice.value = { text: "that question was settled meanwhile", settled };
    else if (again && (this.notice.value?.settled || changed))
      this.notice.value = { text: "this question has changed meanwhile", settled };
    this.cards.value = current ? [again ?? current, ...others] : others;
  }
}

const asksTheSame = (one: Asked, other?: Asked) =>
  one.question.id === other?.question.id && one.question.text === other.question.text;

const refuse = (name: string, why: string) => toast(`${name} was not counted: ${why}.`, "held");

async function withOwner(card: SessionCard): Promise<Asked[]> {
  const owner = sessionFor(card.session);
  if (!owner.setting.value) await owner.refresh();
  const film = owner.setting.value?.film;
  if (!film && !owner.missing.value) throw new Error(owner.trouble.value ?? "it has no video");
  return film ? [{ ...card, key: `${card.session}/${card.claim.id}`, owner, film }] : [];
}

function giveBack() {
  // Otherwise the loans lapse by themselves.
  post("/api/loans/return", {}, { reviewer: tab }, { keepalive: true }).catch(() => {});
}
