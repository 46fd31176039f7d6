// A question about one claim: the frame with its subjects marked, and a closer look.

import { makeEdit } from "../state/editing";
import { Button } from "../ui/button";
import { useKeys } from "../ui/keys";
import { Mark, Screen, type Viewport } from "../ui/picture";
import { askForValue } from "../ui/values";
import { spoken } from "../ui/words";
import { Answers, type QuestionProps } from "./answers";
import { Strip, useLooks } from "./looks";
import type { Asked } from "./queue";
import { useReplay } from "./replay";

const candidates = ({ question }: Asked) =>
  question.options
    .filter((value) => value !== "yes" && value !== "no")
    .slice(0, 9)
    .map((value, at) => ({ hotkey: `${at + 1}`, label: spoken(value), value }));

export function ClaimQuestion({ card, queue }: QuestionProps) {
  const { film, subjects, claim, corrects } = card;
  const [{ frame, boxes }, looks] = useLooks(card);
  const replay = useReplay(film, frame);

  async function other() {
    if (!corrects || !queue.take("Other")) return;
    const edit = await askForValue(card.owner, corrects, claim);
    if (!edit) return;
    if (corrects === claim.id) queue.decide(card, edit);
    else queue.expectChange(makeEdit(card.owner, edit, card.revision).saving);
  }

  useKeys(() => [{ keys: ["O"], help: "Any other value", run: other }]);

  const marks = (tagged: boolean) => (view: Viewport) =>
    subjects.map(({ id, tag }, role) => {
      const box = boxes[role];
      const look = { tone: `role-${role}`, tag: tagged ? tag : null, below: role > 0 };
      return box && <Mark key={id} box={box} view={view} {...look} />;
    });

  const shown = { film, frame };
  // A claim that is rejected and still asked about waits for another value.
  const no = claim.status === "rejected" ? "Leave it without a label" : "No";
  return (
    <>
      <div class="stage" style={{ "--shape": film.width / film.height }}>
        <Screen {...shown} kind="frame" name="The frame" marks={marks(true)}>
          {replay.video}
          {!boxes.length && <span>No box was given for this.</span>}
        </Screen>
        {boxes.length > 0 && (
          <Screen
            {...shown}
            kind="crop"
            name="A closer look"
            closeUp={boxes}
            marks={marks(false)}
          />
        )}
      </div>
      <Strip card={card} frame={frame} looks={looks}>
        {replay.button}
      </Strip>
      <Answers card={card} queue={queue} no={no} numbered={candidates}>
        {corrects && (
          <Button
            label={corrects === claim.id ? "Other…" : "It is something else…"}
            hotkey="O"
            run={other}
          />
        )}
      </Answers>
    </>
  );
}
