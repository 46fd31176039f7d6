// One session as the server last told it.

import { batch, computed, signal } from "@preact/signals";
import { Failure, get, messageOf, post } from "../api/client";
import { oneAtATime } from "../api/reading";
import type { Overview, Setting, Step } from "../api/types";
import { toast } from "../ui/toasts";
import { type Film, filmOf } from "./film";
import { Outbox } from "./outbox";
import { name } from "./reviewer";

const RECENT_STEPS = 8;
const MOST_KEPT = 60;

export class Session {
  readonly overview = signal<Overview | null>(null);
  readonly setting = signal<{ film: Film; formats: Setting["formats"] } | null>(null);
  /** The latest decisions of people and of the arbiter, the newest first. */
  readonly recent = signal<Step[]>([]);
  readonly trouble = signal<string | null>(null);
  readonly missing = signal(false);
  readonly stopped = signal(false);
  readonly outbox: Outbox;
  /** The newest that is known of, be it from a poll or from an edit's receipt. */
  readonly revision = computed(() =>
    Math.max(this.overview.value?.status.revision ?? 0, this.outbox.own.value.at(-1) ?? 0),
  );

  constructor(readonly id: string) {
    this.outbox = new Outbox(id);
  }

  readonly refresh = oneAtATime(async () => {
    try {
      await this.#read();
      this.trouble.value = null;
      this.missing.value = false;
    } catch (error) {
      this.trouble.value = messageOf(error);
      this.missing.value = error instanceof Failure && error.status === 404;
    }
  });

  async #read() {
    const session = this.id;
    const before = this.overview.value;
    const overview = await get("/api/sessions/{session}", { session });
    const { revision } = overview.status;
    const latest = { session, limit: RECENT_STEPS, decisions_only: true };
    const [setting, recent] = await Promise.all([
      revision > 0 && !this.setting.value && get("/api/sessions/{session}/setting", { session }),
      revision !== before?.status.revision && get("/api/sessions/{session}/history", latest),
    ]);
    batch(() => {
      if (setting) this.setting.value = { ...setting, film: filmOf(session, setting.film) };
      if (recent) this.recent.value = recent;
      if (JSON.stringify(overview) !== JSON.stringify(before)) this.overview.value = overview;
      // Between an edit and the start of its re-verification, a session looks stopped for a moment.
      this.stopped.value = [overview, before ?? overview].every((o) => o.status.state === "failed");
    });
    const news = recent && before && recent.find((step) => !step.by_person);
    if (news && news.revision > before.status.revision && this.outbox.own.value.length)
      toast(`Checked again: ${news.summary}`, "agents");
  }

  async resume() {
    await post(
      "/api/sessions/{session}/resume",
      { session: this.id, supervisor: name.value },
      undefined,
    );
    await this.refresh();
  }
}

const sessions = new Map<string, Session>();

/** The same object in every view, so that its edits stay in order and in sight. */
export function sessionFor(id: string): Session {
  const session = sessions.get(id) ?? new Session(id);
  sessions.delete(id);
  sessions.set(id, session);
  const [oldest] = sessions.keys();
  if (oldest && sessions.size > MOST_KEPT) sessions.delete(oldest);
  return session;
}
