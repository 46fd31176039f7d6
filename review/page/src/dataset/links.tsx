// The ways from the data set's views to single claims and to lists of them.

import type { Done, FoundClaim, Selection } from "../api/types";
import { CLAIMS, go, link, note } from "../state/address";
import { Button } from "../ui/button";
import { percent, spoken } from "../ui/words";

type Named = { session: string; claim: string | null };

export const memoryOf = ({ session, claim }: Named) =>
  `${link(session, "memory")}?${new URLSearchParams(claim ? { claim } : {})}`;

export function openInMemory({ session, claim }: Named) {
  note(session, { claim, frame: null, search: null });
  go(session, "memory");
}

export function listOf(selection: Selection) {
  const given = Object.entries(selection).filter(([, value]) => value !== null);
  return `${link(CLAIMS)}?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}`;
}

/** An even chance is what a claim has when nothing is known of it. */
export function doubtOf({ risk, rival }: FoundClaim) {
  const chance = risk > 0 && risk !== 0.5 && `${percent(risk)} likely to be wrong`;
  return [chance, rival && `may be ${spoken(rival)}`].filter(Boolean).join(" · ");
}

/** The parts of a joint edit that were not made. It stays until it is dismissed. */
export function Left(props: { title: string; left: Done["left"]; dismiss(): void }) {
  return (
    <div class="left">
      <p>
        {props.title}.
        <Button label="Dismiss" run={props.dismiss} />
      </p>
      <ul>
        {props.left.map((part) => (
          <li key={`${part.session} ${part.claim} ${part.why}`}>
            <a href={memoryOf(part)}>{part.video}</a>: {part.why}
          </li>
        ))}
      </ul>
    </div>
  );
}
