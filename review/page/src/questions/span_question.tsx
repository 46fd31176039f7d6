// When a relation starts and ends: the given span over the suggested one, and frames from both.

import type { Film } from "../state/film";
import { Mark, Screen, type Viewport } from "../ui/picture";
import { clock } from "../ui/words";
import { Answers, type QuestionProps } from "./answers";
import { Strip, useLooks } from "./looks";
import { useReplay } from "./replay";

type Span = readonly [number, number];

const within = (frame: number, [start, end]: Span) => start <= frame && frame <= end;
const inWords = (film: Film, span: Span) =>
  [...new Set(span.map((frame) => clock(film.timeOf(frame))))].join(" to ");

export function SpanQuestion({ card, queue }: QuestionProps) {
  const { film, subjects, question } = card;
  const [{ frame, boxes, entities }, looks] = useLooks(card);
  const replay = useReplay(film, frame);
  const given: Span = [question.start, question.end];
  const suggested: Span = card.suggested_span ?? given;
  const spans = Object.entries({ Given: given, Suggested: suggested });
  const [first, last] = [Math.min(given[0], suggested[0]), Math.max(given[1], suggested[1])];
  const share = (frames: number) => `${(100 * frames) / (last - first + 1)}%`;
  const holders = spans.filter(([, span]) => within(frame, span)).map(([name]) => name);

  const marks = (view: Viewport) =>
    subjects.map(({ id, tag }, role) => {
      const box = boxes[entities?.indexOf(id) ?? role];
      const look = { tone: `role-${role}`, tag, below: role > 0 };
      return box && <Mark key={id} box={box} view={view} {...look} />;
    });

  return (
    <>
      <div class="stage" style={{ "--shape": film.width / film.height }}>
        <Screen film={film} frame={frame} kind="frame" name="The frame" marks={marks}>
          {replay.video}
          <span>
            Frame {frame}
            {holders.length === 1 && `, only in the ${holders[0]?.toLowerCase()} span`}
          </span>
        </Screen>
      </div>
      <div class="spans">
        {spans.map(([name, span]) => (
          <div key={name} data-span={name}>
            <span>
              {name} <b>{inWords(film, span)}</b>
            </span>
            <div>
              <i style={{ left: share(span[0] - first), width: share(span[1] - span[0] + 1) }} />
              <u style={{ left: share(frame - first + 0.5) }} />
            </div>
          </div>
        ))}
      </div>
      <Strip card={card} frame={frame} looks={looks}>
        {replay.button}
      </Strip>
      <Answers card={card} queue={queue} yes="Yes, as given" no="No, take the suggested" />
    </>
  );
}
