// The segmenter's jobs of a session: their progress while they run, and then what they did.

import { signal } from "@preact/signals";
import { get, post } from "../api/client";
import { poll } from "../api/reading";
import type { components } from "../api/schema";
import { allSaved } from "../state/outbox";
import { ownEdits } from "../state/own_edits";
import { knownName } from "../state/reviewer";
import type { Session } from "../state/session";
import { Button } from "../ui/button";
import { complain } from "../ui/toasts";
import { classes, percent, sentence } from "../ui/words";
import type { Scene } from "./scene";

type Job = components["schemas"]["JobState"];

const known = new WeakMap<Session, Jobs>();

/** They outlive the view, so that one that ends while another is open still counts as this tab's. */
export function jobsOf(session: Session): Jobs {
  const jobs = known.get(session) ?? new Jobs(session);
  known.set(session, jobs);
  return jobs;
}

class Jobs {
  readonly shown = signal<Job[]>([]);
  readonly #own = new Set<string>();
  #stopPolling?: () => void;

  constructor(readonly session: Session) {
    this.#watch();
  }

  /** `send` runs once every earlier edit is saved. */
  async start(send: (supervisor: string) => Promise<Job>) {
    try {
      const supervisor = await knownName();
      if (!supervisor) throw new Error("an edit needs your name for the log");
      await allSaved();
      const job = await send(supervisor);
      this.#own.add(job.id);
      const running = this.shown.value.filter(({ id, outcome }) => !outcome && id !== job.id);
      this.shown.value = [...running, job];
      this.#watch();
    } catch (error) {
      complain(error);
    }
  }

  stop({ id: job }: Job) {
    const values = { session: this.session.id, job };
    post("/api/sessions/{session}/jobs/{job}/stop", values, undefined).catch(complain);
  }

  dismiss({ id }: Job) {
    this.shown.value = this.shown.value.filter((job) => job.id !== id);
  }

  #watch() {
    this.#stopPolling ??= poll(() => this.#read().catch(() => {}));
  }

  async #read() {
    const before = new Map(this.shown.value.map((job) => [job.id, job]));
    const now = await get("/api/sessions/{session}/jobs", { session: this.session.id });
    const told = new Map(now.map((job) => [job.id, job]));
    const updated = this.shown.value.map((job) => {
      const gone = !job.outcome && before.has(job.id) && !told.has(job.id);
      const next = gone ? { ...job, outcome: FORGOTTEN, failed: true } : (told.get(job.id) ?? job);
      if (next.outcome && !job.outcome) this.#ended(next);
      return job.outcome ? job : next;
    });
    const others = now.filter(({ id, outcome }) => !outcome && updated.every((j) => j.id !== id));
    this.shown.value = [...updated, ...others];
    if (this.shown.value.some(({ outcome }) => !outcome)) return;
    this.#stopPolling?.();
    this.#stopPolling = undefined;
  }

  #ended({ id, step }: Job) {
    const { session } = this;
    if (step && this.#own.has(id)) {
      session.outbox.own.value = [...session.outbox.own.value, step.revision].sort((a, b) => a - b);
      if (step.revision > (ownEdits.latest(session.id)?.revision ?? 0))
        ownEdits.add(session.id, step);
    }
    session.refresh();
  }
}

const FORGOTTEN = "The server was restarted before this was known to be done.";

export function JobList({ scene }: { scene: Scene }) {
  const jobs = jobsOf(scene.session);
  return jobs.shown.value.map((job) => (
    <div key={job.id} class={classes("job", job.failed && "failed")} role="status">
      {job.outcome ? (
        <>
          <span>{job.outcome}</span>
          {job.lost_at.map((frame) => (
            <Button key={frame} label={`Frame ${frame}`} run={() => scene.goTo(frame)} />
          ))}
          <Button label="Close" kind="quiet" run={() => jobs.dismiss(job)} />
        </>
      ) : (
        <>
          <span>
            {sentence(job.task)}
            {typeof job.share === "number" ? `, ${percent(job.share)}` : "…"}
          </span>
          <progress value={job.share ?? undefined} aria-label={job.task} />
          <Button label="Stop" disabled={job.stopping} run={() => jobs.stop(job)} />
        </>
      )}
    </div>
  ));
}
