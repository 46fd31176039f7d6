// The selected claim: what can be done to it, its evidence and its history.

import { type ComponentChildren, Fragment } from "preact";
import { get } from "../api/client";
import type { ClaimRow, ClaimStatus } from "../api/types";
import { isProvisional } from "../state/outbox";
import { Button } from "../ui/button";
import { useFetched } from "../ui/hooks";
import { Badge, Section, Verdicts } from "../ui/parts";
import {
  classes,
  counted,
  framesFrom,
  keysOf,
  percent,
  sentence,
  statementOf,
  typeName,
  when,
  who,
} from "../ui/words";
import type { Action } from "./actions";
import type { Scene } from "./scene";

const MOST_RELATED = 30;
const MEANINGS: Record<ClaimStatus, string> = {
  accepted: "The agents or a person hold it true.",
  escalated: "It waits for your answer.",
  unverified: "Nobody has settled it. Drawn dashed.",
  rejected: "Left out of the graph and of exports.",
};

interface Props {
  scene: Scene;
  actions: () => Action[];
  failure: string | null;
}

export function Inspector({ scene, actions, failure }: Props) {
  const [claim, entity, relation] = [scene.claim.value, scene.entity.value, scene.relation.value];
  const { claims } = scene.graph.value;
  const ends = scene.subjects.value.flatMap(({ existence }) => claims.get(existence) ?? []);
  const span = relation && !scene.film.still ? `, ${framesFrom(relation.start, relation.end)}` : "";
  const segmenter = (
    <Section title={scene.film.still ? "Masks" : "Following and masks"}>
      <Buttons actions={actions} group="segmenter" />
    </Section>
  );
  return (
    <aside class="inspector">
      {failure && <p class="caveat">{failure}</p>}
      {claim ? (
        <>
          <p class="kind">
            {sentence(typeName(claim.type))} claim {!isProvisional(claim.id) && claim.id}
            <Badge of={claim} />
          </p>
          <h2 id="statement">{statementOf(claim)}</h2>
          <Buttons actions={actions} group="claim" />
          {entity && (
            <Section title={entity.name}>
              <Buttons actions={actions} group="entity" />
              <Related scene={scene} claims={entity.claims.filter((other) => other !== claim)} />
            </Section>
          )}
          {relation && (
            <Section title={`Relation ${relation.id}${span}`}>
              <Buttons actions={actions} group="relation" />
              <Related scene={scene} claims={ends} />
            </Section>
          )}
          {entity && segmenter}
          {!isProvisional(claim.id) && <Details scene={scene} claim={claim} />}
        </>
      ) : (
        <Introduction>{segmenter}</Introduction>
      )}
    </aside>
  );
}

function Buttons({ actions, group }: { actions: () => Action[]; group: Action["group"] }) {
  return (
    <div class="actions">
      {actions()
        .filter((action) => action.group === group)
        .map(({ key, label, enabled, run }) => (
          <Button key={key} label={label} hotkey={key.slice(0, 3)} disabled={!enabled} run={run} />
        ))}
    </div>
  );
}

function Related({ scene, claims }: { scene: Scene; claims: ClaimRow[] }) {
  return (
    <div class="related">
      {claims.slice(0, MOST_RELATED).map((claim) => (
        <button
          type="button"
          key={claim.id}
          title={claim.statement}
          onClick={() => scene.select(claim.id)}
        >
          <span>{statementOf(claim)}</span>
          <Badge of={claim} />
        </button>
      ))}
      {claims.length > MOST_RELATED && <small>and {claims.length - MOST_RELATED} more</small>}
    </div>
  );
}

function Details({ scene, claim }: { scene: Scene; claim: ClaimRow }) {
  const session = scene.session.id;
  const { value, failure } = useFetched(
    () =>
      Promise.all([
        get("/api/sessions/{session}/claim", { session, id: claim.id }),
        get("/api/sessions/{session}/history", { session, claim: claim.id }),
      ]),
    [claim.id, scene.rows.value?.revision],
  );
  if (value?.[0].claim.id !== claim.id) return failure && <p class="muted">{sentence(failure)}.</p>;
  const [card, steps] = value;
  return (
    <div>
      {!card.spot_check && (
        <>
          <p class="muted">
            {card.informed && `${percent(card.claim.belief)} likely to be right. `}
            {card.status === "unverified" &&
              card.claim.reason &&
              `${sentence(card.claim.reason)}. `}
            {counted(card.dependants, "dependant")}.
          </p>
          <Verdicts card={card} />
        </>
      )}
      <Section title="History of this claim">
        <ol class="steps">
          {steps.map((step) => (
            <li key={step.revision} class={classes(step.by_person && "by-person")}>
              <strong>{who(step)}</strong>{" "}
              {(step.lines[0]?.text ?? step.summary).replace(`“${claim.statement}”`, "it")}
              <small>
                Revision {step.revision} · {when(step.time)}
              </small>
            </li>
          ))}
        </ol>
      </Section>
    </div>
  );
}

function Introduction({ children }: { children: ComponentChildren }) {
  return (
    <>
      <h2>Nothing is selected</h2>
      <p class="muted">
        Click anything in a panel, or press <kbd>↓</kbd>.
      </p>
      {children}
      <Section title="Statuses">
        <div class="legend">
          {keysOf(MEANINGS).map((status) => (
            <Fragment key={status}>
              <Badge of={{ status }} />
              <span>{MEANINGS[status]}</span>
            </Fragment>
          ))}
          <Badge of={{ status: "accepted", locked: true }} />
          <span>Locked by a person.</span>
        </div>
      </Section>
    </>
  );
}
