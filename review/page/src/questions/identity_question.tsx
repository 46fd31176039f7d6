// Which of these is the same object? Each is shown as a short loop, above its whole frame.

import { urlOf } from "../api/client";
import type { Sighted } from "../api/types";
import { usePicture } from "../state/pictures";
import { Mark, Screen, type Viewport } from "../ui/picture";
import { Answers, type QuestionProps } from "./answers";
import { Strip } from "./looks";
import type { Asked } from "./queue";

const nameOf = ({ subjects }: Asked, { entity }: Sighted) =>
  subjects.find(({ id }) => id === entity)?.tag ?? "object";

const candidates = (card: Asked) =>
  card.question.sightings.slice(1).map((seen, at) => ({
    hotkey: `${at + 1}`,
    label: seen.entity ?? "",
    value: at ? `${at + 1}` : "yes",
  }));

export function IdentityQuestion({ card, queue }: QuestionProps) {
  const { sightings, frame } = card.question;
  const several = sightings.length > 2;
  return (
    <>
      <div class="line-up" style={{ "--shape": card.film.width / card.film.height }}>
        {sightings.map((seen, place) => (
          <Candidate key={`${seen.entity} ${seen.frame}`} card={card} seen={seen} place={place} />
        ))}
      </div>
      <Strip card={card} frame={frame} />
      <Answers
        card={card}
        queue={queue}
        yes={several ? "Yes, it is 1" : "Yes, the same"}
        no={several ? "None of them" : "No, another"}
        numbered={candidates}
      />
    </>
  );
}

function Candidate({ card, seen, place }: { card: Asked; seen: Sighted; place: number }) {
  const query = { session: card.session, claim: card.claim.id, sighting: place };
  const loop = usePicture(urlOf("/api/sessions/{session}/loop", query), "next");
  const [name, tone] = [nameOf(card, seen), `role-${Math.min(place, 1)}`];
  const shown = {
    film: card.film,
    frame: seen.frame,
    marks: (view: Viewport) => <Mark box={seen.box} view={view} tone={tone} />,
  };
  return (
    <figure class={tone}>
      <figcaption>
        {place > 0 && <kbd>{place}</kbd>}
        <b>{name}</b>
      </figcaption>
      <Screen {...shown} kind="loop" name={`${name}, from close by`} closeUp={[seen.box]}>
        {loop.src && <img src={loop.src} alt={`${name} in motion`} />}
      </Screen>
      <Screen {...shown} kind="frame" name="The whole frame">
        <span>Frame {seen.frame}</span>
      </Screen>
    </figure>
  );
}
