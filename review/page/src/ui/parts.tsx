// Small things that several views show: statuses, progress, evidence and steps of the history.

import type { ComponentChildren } from "preact";
import type { Card, ClaimStatus, Status, Step } from "../api/types";
import { agent, classes, counted, STATUSES, sentence, who } from "./words";

const VERDICTS = {
  "1": ["agrees", "for"],
  "0": ["cannot tell", "neither"],
  "-1": ["disagrees", "against"],
} as const;
const MOST_NAMED = 4;
const CHANGES = ["rewrite", "reject"];

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

export function Badge({
  of,
}: {
  of: { status: ClaimStatus; locked?: boolean; checking?: boolean };
}) {
  return (
    <span
      class={classes("badge", of.status, of.locked && "locked")}
      title={of.locked ? "Locked: no agent can change it" : undefined}
    >
      {of.checking ? "checking" : STATUSES[of.status]}
    </span>
  );
}

export function Progress({ status }: { status: Status }) {
  const order = ["accepted", "rejected", "escalated", "unverified"] as const;
  const count = (name: ClaimStatus) => status.claims[name] ?? 0;
  const total = order.reduce((sum, name) => sum + count(name), 0);
  const title = order.map((name) => `${count(name)} ${STATUSES[name]}`).join(", ");
  return (
    <span class="progress" title={title}>
      <span role="img" aria-label={title}>
        {order.map((name) => (
          <i key={name} class={name} style={{ flex: count(name) }} />
        ))}
      </span>
      {(count("accepted") + count("rejected")).toLocaleString()} of {total.toLocaleString()} settled
    </span>
  );
}

function Verdict({ item, value }: { item: Card["evidence"][number]; value: string }) {
  const [word, kind] = item.valid ? VERDICTS[item.verdict] : ["failed", "neither"];
  const named = item.source === "model" || item.reason.includes(item.source);
  return (
    <p>
      <span class={`verdict ${kind}`}>{word}</span>
      <span>
        {!named && `${sentence(item.source)}: `}
        {item.reason}
        {item.value !== value && ` (about “${item.value}”)`}
      </span>
    </p>
  );
}

/** Each agent's verdicts, with its reasons. */
export function Verdicts({ card: { evidence, claim } }: { card: Card }) {
  return (
    <Section title="What the agents say">
      {!evidence.length && (
        <p class="muted">{claim.due ? "They are checking it." : "None has looked."}</p>
      )}
      <ul class="verdicts">
        {[...Map.groupBy(evidence, (item) => item.role)].map(([role, items]) => (
          <li key={role}>
            <strong>{agent(role)}</strong>
            {items.map((item) => (
              <Verdict key={item} item={item} value={claim.value} />
            ))}
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** Each with the claims that it changed or had checked again. */
export function RecentSteps({ steps }: { steps: Step[] }) {
  const shown = steps.filter((step) => step.by_person || step.actor !== "memory_constructor");
  return (
    <ol class="steps">
      {shown.map((step, at) => {
        const again = shown.slice(at).some((earlier) => earlier.by_person);
        const worthNaming = ({ operation, text }: Step["lines"][number]) =>
          text !== step.summary &&
          (step.by_person ? operation === "schedule" : again || CHANGES.includes(operation));
        const named = step.lines.filter(worthNaming);
        const kinds = new Set(named.map(({ operation }) => operation));
        const all = [...kinds].reduce((sum, kind) => sum + (step.counts[kind] ?? 0), 0);
        const others = named.length > MOST_NAMED ? all - MOST_NAMED : 0;
        return (
          <li key={step.revision} class={classes(step.by_person && "by-person")}>
            <strong>{who(step)}</strong> {step.summary}
            {named.slice(0, MOST_NAMED).map((line) => (
              <small key={line.text}>{sentence(line.text)}</small>
            ))}
            {others > 0 && <small>and {counted(others, "other")}</small>}
          </li>
        );
      })}
    </ol>
  );
}

export const claimsIn = (step: Step) => Object.values(step.counts).reduce((a, b) => a + b, 0);
