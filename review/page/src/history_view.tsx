// The history of the session, and the way back to any revision of it.

import { useSignal } from "@preact/signals";
import { get } from "./api/client";
import type { Step } from "./api/types";
import { note, noted } from "./state/address";
import { makeEdit } from "./state/editing";
import type { Session } from "./state/session";
import { Button } from "./ui/button";
import { confirmed } from "./ui/dialogs";
import { useFetched } from "./ui/hooks";
import { focusKeys, useKeys } from "./ui/keys";
import { claimsIn } from "./ui/parts";
import { classes, sentence, when, who } from "./ui/words";

const PAGE = 50;
const MOST_A_REQUEST = 500;

async function readSteps(session: string, count: number, verifiers: boolean) {
  const steps: Step[] = [];
  for (let more = true; more && steps.length < count; ) {
    const limit = Math.min(count - steps.length, MOST_A_REQUEST);
    const query = { session, limit, decisions_only: !verifiers, before: steps.at(-1)?.revision };
    const found = await get("/api/sessions/{session}/history", query);
    steps.push(...found);
    more = found.length === limit;
  }
  return steps;
}

export function HistoryView({ session }: { session: Session }) {
  const count = useSignal(
    Math.max(Number.parseInt(noted(session.id, "steps") ?? "", 10) || 0, PAGE),
  );
  const verifiers = useSignal(noted(session.id, "verifiers") !== null);
  const { value, failure } = useFetched(async () => {
    const revision = session.revision.value;
    return { revision, steps: await readSteps(session.id, count.value + 1, verifiers.value) };
  }, [session.revision.value, count.value, verifiers.value]);
  const { revision = 0, steps = [] } = value ?? {};

  function toggle() {
    verifiers.value = !verifiers.value;
    note(session.id, { verifiers: verifiers.value ? 1 : null });
  }

  function showOlder() {
    count.value += PAGE;
    note(session.id, { steps: count.value });
  }

  async function rollBack(step?: Step) {
    if (!step || step.revision >= revision) return;
    const text =
      `The graph returns to how it stood just after this: ${who(step)} ${step.summary}. ` +
      "The history is kept, and the roll-back can be undone.";
    if (await confirmed(`Roll back to revision ${step.revision}?`, text, "Roll back"))
      makeEdit(session, { op: "rollback", revision: step.revision }, revision);
  }

  function rollBackToFocus() {
    const focused = document.activeElement?.closest<HTMLElement>("[data-revision]");
    rollBack(steps.find((step) => `${step.revision}` === focused?.dataset.revision));
  }

  useKeys(() => [
    focusKeys("Choose a revision", ".history summary"),
    { keys: ["R"], help: "Roll back to it", run: rollBackToFocus },
    { keys: ["V"], help: "Show the verifiers too", run: toggle },
  ]);

  return (
    <div class="page">
      <div>
        <div class="title">
          <h1>History</h1>
          <Button
            label="Show the verifiers too"
            hotkey="V"
            aria-pressed={verifiers.value}
            run={toggle}
          />
        </div>
        {failure && <p class="nothing">{sentence(failure)}.</p>}
        <ol class="history">
          {steps.slice(0, count.value).map((step) => (
            <li
              key={`${step.revision} ${step.time}`}
              class={classes(step.by_person && "by-person")}
              data-revision={step.revision}
            >
              <Details step={step} />
              {step.revision < revision ? (
                <Button
                  label="Roll back to here"
                  aria-label={`Roll back to revision ${step.revision}`}
                  kind="quiet"
                  run={() => rollBack(step)}
                />
              ) : (
                <span class="muted">Present</span>
              )}
            </li>
          ))}
        </ol>
        <div class="more">
          {steps.length > count.value && <Button label="Show older" run={showOlder} />}
        </div>
      </div>
    </div>
  );
}

function Details({ step }: { step: Step }) {
  const hidden = claimsIn(step) - step.lines.length;
  return (
    <details>
      <summary>
        <span class="revision">{step.revision}</span>
        <span>
          <strong>{who(step)}</strong> {step.summary}
        </span>
        <time>{when(step.time)}</time>
      </summary>
      <ul>
        {step.lines.map((line) => (
          <li key={`${line.claim} ${line.text}`}>
            {sentence(line.text)}
            <small>{line.reason}</small>
          </li>
        ))}
        {step.lines.length > 1 && hidden > 1 && <li>and {hidden} more</li>}
        {step.model && <li class="muted">Model: {step.model}</li>}
      </ul>
    </details>
  );
}
