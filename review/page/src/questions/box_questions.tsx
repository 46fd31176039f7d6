// Questions about where a box belongs: a suggested one beside the given one, or where there is none.

import { get } from "../api/client";
import type { Box } from "../api/types";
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

function Comparison({ card }: { card: Asked }) {
  const { film } = card;
  const [look, looks] = useLooks(card);
  const { frame, boxes, suggested } = look;
  const [replay, neighbours] = [useReplay(film, frame), useNeighbours(card, frame)];
  const sides = [
    { name: "Given", tone: "role-0", box: boxes[0] },
    { name: "Suggested", tone: "role-1", box: suggested },
  ].flatMap(({ box, ...side }) => (box ? [{ box, ...side }] : []));

  const marks = (shown: typeof sides, tagged: boolean) => (view: Viewport) => (
    <>
      {neighbours.map((box) => (
        <Mark key={box.join()} box={box} view={view} tone="unverified guessed faint" />
      ))}
      {shown.map(({ name, tone, box }, at) => (
        <Mark key={name} {...{ box, view, tone }} tag={tagged ? name : null} below={at > 0} />
      ))}
    </>
  );

  return (
    <>
      <div class="stage" data-crops={sides.length} style={{ "--shape": film.width / film.height }}>
        <Screen film={film} frame={frame} kind="frame" name="The frame" marks={marks(sides, true)}>
          {replay.video}
          <span>Frame {frame}</span>
        </Screen>
        {sides.map((side) => (
          <Screen
            key={side.name}
            {...{ film, frame }}
            kind="crop"
            name={`${side.name} box`}
            closeUp={allBoxes(look)}
            marks={marks([side], false)}
          >
            <span class={side.tone}>{side.name}</span>
          </Screen>
        ))}
      </div>
      <Strip card={card} frame={frame} looks={looks}>
        {replay.button}
      </Strip>
    </>
  );
}
