// The claims behind a figure of the report. Each leads to its place in its video.

import { useSignal } from "@preact/signals";
import { get } from "../api/client";
import type { FoundClaim } from "../api/types";
import { Shell } from "../shell";
import { CLAIMS, GRID, go, link, note, REPORT, wholePlace } from "../state/address";
import { Button } from "../ui/button";
import { useFetched } from "../ui/hooks";
import { focusKeys, useKeys } from "../ui/keys";
import { agent, counted, sentence, spoken, typeName } from "../ui/words";
import { doubtOf, memoryOf } from "./links";
import { cropOf, keyOf } from "./pages";

const PAGE = 24;
const TONES: Record<string, string> = {
  open: "escalated",
  corrected: "running",
  added: "running",
  retired: "rejected",
};

const STATES: Record<string, string> = {
  open: "open questions",
  found: "errors found",
  doubtful: "may still be wrong",
  overruled: "found wrong by a person",
};

const person = (actor: string) => (actor.startsWith("human:") ? actor.slice(6) : agent(actor));

export function ClaimsPage() {
  const [selection, offset] = [wholePlace(CLAIMS), useSignal(0)];
  const read = () => get("/api/claims", { ...selection, limit: PAGE, offset: offset.value });
  const { value: found, failure } = useFetched(read, [offset.value]);
  const turn = (pages: number) => {
    const wanted = offset.value + pages * PAGE;
    if (found && wanted >= 0 && wanted < found.total) offset.value = wanted;
  };
  const alike = selection.given ?? selection.label ?? selection.value;
  const kind = selection.label ? "label" : selection.kind;
  const inGrid = alike && (kind === "label" || kind === "rel");
  function check() {
    note(GRID, { kind, name: null, value: alike });
    go(GRID);
  }
  useKeys(() => [
    focusKeys("Choose a claim", ".sessions a"),
    { keys: ["←", "→"], help: "Turn the page", run: (key) => turn(key === "←" ? -1 : 1) },
  ]);
  return (
    <Shell place={REPORT}>
      <div class="page found">
        <div>
          <div class="title">
            <h1>{found ? counted(found.total, "claim") : "Claims"}</h1>
            <span class="spacer" />
            {selection.session && (
              <Button label="Open the video" run={() => go(selection.session ?? "")} />
            )}
            {inGrid && <Button label={`Check “${spoken(alike)}” in the grid`} run={check} />}
          </div>
          <p class="muted">
            <a href={link(REPORT)}>Report</a> / {inWords(selection, found?.claims[0])}
          </p>
          {failure && <p class="nothing">{sentence(failure)}.</p>}
          {found && found.total > 0 && (
            <div class="sessions">
              {found.claims.map((claim) => (
                <Row key={keyOf(claim)} {...claim} />
              ))}
            </div>
          )}
          {found && found.total > PAGE && (
            <div class="more">
              <Button label="Back" hotkey="←" disabled={!offset.value} run={() => turn(-1)} />
              {offset.value + 1} to {offset.value + found.claims.length}
              <Button
                label="On"
                hotkey="→"
                disabled={offset.value + PAGE >= found.total}
                run={() => turn(1)}
              />
            </div>
          )}
        </div>
      </div>
    </Shell>
  );
}

function inWords(selection: Record<string, string>, first?: FoundClaim) {
  const words: Record<string, (value: string) => string> = {
    session: (id) => first?.video ?? id,
    kind: typeName,
    label: (name) => `class ${name}`,
    given: (value) => `given as ${value}`,
    value: (value) => `now ${value}`,
    rival: (value) => `suspected to be ${value}`,
    decider: (actor) => `decided by ${person(actor)}`,
    until: (time) => `decided by ${new Date(time).toLocaleString()}`,
    sample: (part) => `spot check: ${part}`,
    state: (state) => STATES[state] ?? state,
  };
  const parts = Object.entries(selection).map(([name, value]) => words[name]?.(value) ?? value);
  return parts.join(" · ") || "all claims";
}

function Row(claim: FoundClaim) {
  const { says, video, given, value, state, decider } = claim;
  return (
    <a href={memoryOf(claim)}>
      <img src={cropOf(claim)} alt="" loading="lazy" />
      <span>
        <strong>
          {says}
          {given !== value && ` (was ${given})`}
        </strong>
        <small>{video}</small>
      </span>
      <small>{[decider && person(decider), doubtOf(claim)].filter(Boolean).join(" · ")}</small>
      <span class={`badge ${TONES[state] ?? state}`}>{state === "open" ? "question" : state}</span>
    </a>
  );
}
