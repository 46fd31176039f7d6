// Which frames the agents checked for what. "Done" and "errors left" speak only of those.

import type { Coverage } from "../api/types";
import { framesFrom, sentence } from "./words";

const MOST_SPANS = 4;

function where({ spans }: Coverage): string {
  if (!spans.length) return "not checked";
  const named = spans.slice(0, MOST_SPANS).map((span) => framesFrom(...span));
  const more = spans.length > MOST_SPANS ? ` and ${spans.length - MOST_SPANS} more stretches` : "";
  return `checked on ${named.join(", ")}${more}`;
}

export function Checked({ coverage }: { coverage: Coverage[] }) {
  if (!coverage.length) return <p class="muted">No track was checked frame by frame.</p>;
  return (
    <ul class="coverage">
      {coverage.map((one) => (
        <li key={one.check} class={one.spans.length ? "accepted" : "escalated"}>
          <strong>{sentence(one.check)}:</strong> {where(one)}
          {one.note && <small>{sentence(one.note)}</small>}
        </li>
      ))}
    </ul>
  );
}
