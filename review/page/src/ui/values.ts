// Choosing a label, a predicate or an attribute. The server says which there are, each time.

import { get } from "../api/client";
import type { Edit, ValuesQuery } from "../api/types";
import { allSaved, isProvisional } from "../state/outbox";
import type { Session } from "../state/session";
import { type Option, pick } from "./picker";
import { spoken } from "./words";

export interface Chosen {
  value: string;
  /** Whether the ontology is to gain it. */
  new: boolean;
}

export async function valuesOf(session: Session, query: ValuesQuery): Promise<Option<Chosen>[]> {
  const values = await get("/api/sessions/{session}/values", { session: session.id, ...query });
  return values.map(({ value, synonyms, related }) => ({
    value: { value, new: false },
    label: spoken(value),
    hint: synonyms.join(", "),
    words: synonyms,
    related,
  }));
}

export const chooseValue = (title: string, options: Promise<Option<Chosen>[]>) =>
  pick<Chosen>({
    title,
    options,
    unlisted: (value) => ({
      value: { value, new: true },
      label: `“${value}”`,
      hint: "add to the ontology",
    }),
  });

type Said = { type: string; about: string; name?: string | null };

function titleFor({ type, about, name }: Said) {
  if (name) return `The ${spoken(name)} of ${about}`;
  return type === "rel"
    ? "Which relation is it?"
    : `What is ${isProvisional(about) ? "it" : about}?`;
}

/** `claim` gets the value, as a correction of what was `said`. */
export async function askForValue(session: Session, claim: string, said: Said) {
  const known = isProvisional(claim) ? allSaved() : Promise.resolve();
  const options = known.then(() => valuesOf(session, { claim: session.outbox.realId(claim) }));
  const chosen = await chooseValue(titleFor(said), options);
  return chosen && ({ op: "rewrite", claim, ...chosen } satisfies Edit);
}
