// Reading again and again, without a slow reply ever replacing a newer one.

const POLL_MS = 1000;

/** Run `task` now, and then about once a second while the tab is seen. Gives a way to stop. */
export function poll(task: () => Promise<unknown>): () => void {
  let running = true;
  (async () => {
    for (let first = true; running; first = false) {
      if (first || !document.hidden) await task();
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  })();
  return () => {
    running = false;
  };
}

/**
 * One run of `task` at a time. Calls that arrive meanwhile share the next, so each call resolves
 * after a run that began after it. `task` handles its own failures.
 */
export function oneAtATime(task: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let waiting = false;
  const run = () => {
    waiting = false;
    return task();
  };
  return () => {
    if (!waiting) last = last.then(run, run);
    waiting = true;
    return last;
  };
}
