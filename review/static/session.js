// One open session: its live status, and the line of edits on their way to the server.

import { address, json, poll } from "./api.js";
import { confirmed } from "./dialogs.js";
import { Film } from "./film.js";
import { toast } from "./toasts.js";

export class Session {
  overview = null;
  /** The latest decisions of people and of the arbiter, the newest first. */
  recent = [];
  trouble = null;
  stopped = false;
  unsaved = 0;
  /** Claims that were skipped in the queue, in that order. */
  skipped = new Set();
  /** The claim that the person was last looking at, in whichever view. */
  focus = null;
  #own = [];
  #failures = 0;
  #line = Promise.resolve();
  #reading = Promise.resolve();

  /** One that is not `live` is refreshed by its owner. */
  constructor(id, onchange, live = true) {
    this.id = id;
    this.onchange = onchange;
    if (live) this.close = poll(() => this.refresh());
  }

  address = (path, query) => address(`/${encodeURIComponent(this.id)}${path}`, query);
  get = (path, query) => json(this.address(path, query));
  link = (view) => `#/${encodeURIComponent(this.id)}/${view}`;

  /** Show a view from its start, also if it is the one on screen. */
  open(view) {
    if (location.hash === this.link(view)) dispatchEvent(new Event("hashchange"));
    else location.hash = this.link(view);
  }

  get revision() {
    return this.overview.status.revision;
  }

  get video() {
    return this.overview.status.video;
  }

  get supervisor() {
    return localStorage.getItem("supervisor") || this.overview.supervisor;
  }

  /** As a source of questions for a Queue. */
  async questions(query) {
    const { revision, total, cards } = await this.get("/questions", query);
    const own = (card) => ({ ...card, key: card.claim.id, session: this, revision });
    return { revision, total, cards: cards.map(own) };
  }

  /** Gives the key of the question that is open again, if the undo took place. */
  async undoAnswer() {
    const receipt = await this.undo();
    return receipt && receipt.undone.claim;
  }

  /** One at a time, so that a slow reply never replaces a newer one. */
  refresh() {
    return (this.#reading = this.#reading.then(async () => {
      try {
        await this.#read();
        this.trouble = null;
      } catch (error) {
        this.trouble = error.message;
      }
      this.onchange();
    }));
  }

  async #read() {
    const [known, overview] = [this.overview?.status.revision, await this.get("")];
    if (overview.status.revision && !this.film) await this.#readSetting();
    if (overview.status.revision !== known) {
      this.recent = await this.get("/history", { limit: 8, decisions_only: true });
      const news = this.recent.filter((step) => step.revision > known && !step.by_person);
      if (news.length && this.#own.length) toast(`Checked again: ${news[0].summary}`, "agents");
    }
    // Between an edit and the start of its re-verification, a session looks stopped for a moment.
    this.stopped = [overview, this.overview ?? overview].every((o) => o.status.state === "failed");
    this.overview = overview;
  }

  async #readSetting() {
    const { film, ontology, formats } = await this.get("/setting");
    Object.assign(this, { ontology, formats, film: this.film ?? new Film(film, this.address) });
  }

  /**
   * Save an edit after all earlier ones. `seen` is the revision that the person was looking at.
   * Gives the receipt, or null after saying why it failed.
   */
  submit(edit, seen) {
    const saving = this.#enqueue(edit, seen);
    if (edit.op !== "undo") this.onedit?.(saving);
    return saving;
  }

  #enqueue(edit, seen) {
    this.unsaved += 1;
    this.onchange();
    return (this.#line = this.#line.then(async () => {
      try {
        const own = this.#own.filter((revision) => revision > seen);
        const body = { edit, seen: { revision: seen, own }, supervisor: this.supervisor };
        const receipt = await json(this.address("/edits"), body);
        this.#own.push(receipt.step.revision);
        if (edit.new) await this.#readSetting();
        return receipt;
      } catch (error) {
        this.#failures += 1;
        toast(`Not saved: ${error.message}.`, "failed");
        return null;
      } finally {
        this.unsaved -= 1;
        this.onchange();
      }
    }));
  }

  /** Like `submit`, and shows what was done without waiting for the next poll. */
  async edit(edit, seen) {
    const receipt = await this.submit(edit, seen);
    this.refresh();
    if (receipt)
      toast(receipt.undone ? `Took back: ${receipt.undone.summary}` : receipt.step.summary);
    return receipt;
  }

  /** Resolves once every edit made so far has been answered. */
  saved() {
    return this.#line;
  }

  async undo() {
    const [seen, failures] = [this.revision, this.#failures];
    await this.saved();
    // What the person meant to take back was never saved, and the edit before it must stay.
    if (failures !== this.#failures) return null;
    await this.refresh();
    const last = this.overview.undo;
    if (!last) return toast("There is nothing to undo.");
    if (last.actor !== this.supervisor && !this.#own.includes(last.revision)) {
      const text = `The last edit is by ${last.actor}, who ${last.summary}.`;
      if (!(await confirmed("Undo another person's edit?", text, "Undo"))) return null;
      return this.edit({ op: "undo" }, last.revision);
    }
    return this.edit({ op: "undo" }, seen);
  }

  async resume() {
    await json(this.address("/resume"), {});
    await this.refresh();
  }
}
