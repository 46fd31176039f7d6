// Questions about where a box belongs: a suggested one beside the given one, or where there is none.

import { get } from "../api/client";
import type { Box, Look } from "../api/types";
import { useFetched } from "../ui/hooks";
import { Mark, Screen, type Viewport } from "../ui/picture";
import { Answers, type QuestionProps } from "./answers";
import { allBoxes, Strip, useLooks } from "./looks";
import type { Asked } from "./queue";
import { useReplay } from "./replay";

export function BoxQuestion({ card, queue }: QuestionProps) {
  const replaced = card.looks.some(({ suggested }) => suggested);
  return (
    <>
      <Comparison card={card} />
      <Answers
        card={card}
        queue={queue}
        yes="Yes, it fits"
        no={replaced ? "No, take the suggested" : "No, remove these boxes"}
      />
    </>
  );
}

export function MissingQuestion({ card, queue }: QuestionProps) {
  return (
    <>
      <Comparison card={card} />
      <Answers card={card} queue={queue} yes="Yes, add it" />
    </>
  );
}

/** The other boxes of a frame, which tell whether the thing has one already. */
function useNeighbours({ session, subjects, revision }: Asked, frame: number): Box[] {
  const read = () => get("/api/sessions/{session}/boxes", { session, start: frame });
  return Object.entries(useFetched(read, [frame, revision]).value?.tracks ?? {})
    .filter(([entity]) => !subjects.some(({ id }) => id === entity))
    .flatMap(([, boxes]) => boxes.filter(([at]) => at === frame).map(([, box]) => box));
}

interface Side {
  name: string;
  tone: string;
  look: Look;
  box: Box;
}

/** On a frame where its track has no box, the given one is taken from a frame that has. */
function sidesOf({ looks }: Asked, look: Look): Side[] {
  const known = look.boxes.length ? look : looks.find(({ boxes }) => boxes.length);
  const [given] = known?.boxes ?? [];
  const name = known === look ? "Given" : `Given on frame ${known?.frame}`;
  return [
    known && given && { name, tone: "role-0", look: known, box: given },
    look.suggested && { name: "Suggested", tone: "role-1", look, box: look.suggested },
  ].flatMap((side) => side ?? []);
}

function Comparison({ card }: { card: Asked }) {
  const { film } = card;
  const [look, looks] = useLooks(card);
  const { frame } = look;
  const [replay, neighbours] = [useReplay(film, frame), useNeighbours(card, frame)];
  const sides = sidesOf(card, look);
  const here = sides.filter((side) => side.look === look);

  const marks = (view: Viewport) => (
    <>
      {neighbours.map((box) => (
        <Mark key={box.join()} box={box} view={view} tone="unverified guessed" />
      ))}
      {here.map(({ name, tone, box }, at) => (
        <Mark key={tone} {...{ box, view, tone }} tag={name} below={at > 0} />
      ))}
    </>
  );

  return (
    <>
      <div class="stage" data-crops={sides.length} style={{ "--shape": film.width / film.height }}>
        <Screen film={film} frame={frame} kind="frame" name="The frame" marks={marks}>
          {replay.video}
          <span>Frame {frame}</span>
        </Screen>
        {sides.map(({ name, tone, look, box }) => (
          <Screen
            key={tone}
            film={film}
            frame={look.frame}
            kind="crop"
            name={name}
            closeUp={allBoxes(look)}
            marks={(view) => <Mark box={box} view={view} tone={tone} />}
          >
            <span class={tone}>{name}</span>
          </Screen>
        ))}
      </div>
      <Strip card={card} frame={frame} looks={looks}>
        {replay.button}
      </Strip>
    </>
  );
}
