// Every session as one source of questions. Each answer is saved by its own Session.

import { json, poll, route } from "./api.js";
import { Session } from "./session.js";
import { toast } from "./toasts.js";

const MOST_KEPT = 60;
const MOST_ASKED = 50;
/** Keys are long here, and an address is not. */
const MOST_SKIPPED = 200;

export class AllSessions {
  /** Only for the Queue, which reads again when it grows: any session may have moved. */
  revision = 0;
  skipped = new Set();
  focus = null;
  /** The session of the question on screen. */
  current = null;
  trouble = null;
  /** How many have open questions. */
  count = 0;
  #sessions = new Map();
  /** The session of each edit made here, the latest last. */
  #edits = [];

  constructor(onchange) {
    this.onchange = onchange;
    this.close = poll(async () => {
      this.revision += 1;
      await this.current?.refresh();
      onchange();
    });
  }

  get unsaved() {
    return [...this.#sessions.values()].reduce((sum, session) => sum + session.unsaved, 0);
  }

  get canUndo() {
    return this.#edits.length > 0;
  }

  async questions({ first, limit, skipped }) {
    const { revision } = this;
    const query = { first, limit: Math.min(limit, MOST_ASKED), skipped: skipped.slice(-MOST_SKIPPED) };
    try {
      const { total, sessions, cards } = await json(route("/questions", query));
      const own = cards.map((card) => ({
        ...card,
        key: `${card.session}/${card.claim.id}`,
        session: this.#session(card.session),
      }));
      const unread = new Set(own.map((card) => card.session).filter(({ overview }) => !overview));
      await Promise.all([...unread].map((session) => session.refresh()));
      [this.count, this.trouble] = [sessions, null];
      return { revision, total, cards: own.filter(({ session }) => session.overview) };
    } catch (error) {
      this.trouble = error.message;
      return null;
    }
  }

  #session(id) {
    const session = this.#sessions.get(id) ?? this.#open(id);
    this.#sessions.delete(id);
    this.#sessions.set(id, session);
    const [oldest] = this.#sessions.values();
    if (this.#sessions.size > MOST_KEPT && !oldest.unsaved) this.#sessions.delete(oldest.id);
    return session;
  }

  #open(id) {
    const session = new Session(id, this.onchange, false);
    session.onedit = async (saving) => {
      const edit = { session };
      this.#edits.push(edit);
      if (!(await saving)) this.#edits = this.#edits.filter((other) => other !== edit);
    };
    return session;
  }

  /** The last edit that was made here, in whichever session. */
  async undoAnswer() {
    const last = this.#edits.pop();
    if (!last) return toast("Nothing was answered here yet, so there is nothing to undo.");
    const claim = await last.session.undoAnswer();
    return claim && `${last.session.id}/${claim}`;
  }
}
