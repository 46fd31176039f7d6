// When each entity is seen and each relation holds. A relation stands under its subject.

import { useSignal, useSignalEffect } from "@preact/signals";
import type { CSSProperties } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { ClaimRow } from "../api/types";
import type { Film } from "../state/film";
import { Button } from "../ui/button";
import { useKeys } from "../ui/keys";
import { LongList } from "../ui/long_list";
import { clamp, range } from "../ui/numbers";
import { classes, clock, framesFrom, sentence, spoken } from "../ui/words";
import type { Scene } from "./scene";

const ROW = 24;
const MOST_TICKS = 7;
const MOST_KEYFRAMES = 60;
const STEPS = [0.2, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];
const FEWEST_FRAMES = 20;

/** The frames in view. */
interface Stretch {
  first: number;
  length: number;
}

interface Lane {
  id: string;
  name: string;
  claim: string | null;
  status: string;
  spans: [number, number][];
  /** Open claims about some of its frames. */
  doubts: ClaimRow[];
  minor?: boolean;
}

const place = ({ first, length }: Stretch, frame: number) => `${((frame - first) / length) * 100}%`;
const bar = (stretch: Stretch, [start, end]: [number, number]) => ({
  left: place(stretch, start),
  width: `${((end + 1 - start) / stretch.length) * 100}%`,
});
const overlaps = ({ first, length }: Stretch, start: number, end = start) =>
  end >= first && start < first + length;

function lanesOf(scene: Scene): Lane[] {
  const { entities, relations, claims } = scene.shown.value;
  const under = Map.groupBy(relations, ({ subject }) => subject);
  const isDoubt = ({ frames, status }: ClaimRow) => frames && status === "escalated";
  const lanes = entities.flatMap((entity): Lane[] => [
    {
      ...entity,
      claim: entity.existence,
      spans: entity.runs,
      doubts: entity.claims.filter((claim) => isDoubt(claim) && claim.about === entity.id),
    },
    ...(under.get(entity.id) ?? []).map(
      ({ id, claim, object, start, end }): Lane => ({
        id,
        name: `${spoken(claim.value)} → ${scene.entitiesNamed([object])[0]?.name}`,
        claim: claim.id,
        status: claim.status,
        spans: [[start, end]],
        doubts: [],
        minor: true,
      }),
    ),
  ]);
  const doubts = claims.filter((claim) => isDoubt(claim) && !claim.subjects.length);
  const leftOut = { id: "", name: "left out?", claim: null, status: "", spans: [], doubts };
  const checked = (scene.session.overview.value?.status.coverage ?? []).map(({ check, spans }) => {
    const name = `${spans.length ? "checked" : "not checked"} for ${check}`;
    return { id: "", name, claim: null, status: "checked", spans, doubts: [], minor: true };
  });
  return [...(doubts.length ? [leftOut] : []), ...lanes, ...checked];
}

export function Timeline({ scene }: { scene: Scene }) {
  const { film } = scene;
  const stretch = useSignal<Stretch>({ first: 0, length: film.frames });
  const ruler = useRef<HTMLDivElement>(null);
  const lanes = useMemo(() => lanesOf(scene), [scene.shown.value, scene.session.overview.value]);
  const selected = (scene.relation.value ?? scene.entity.value)?.id;

  function centre(length: number) {
    stretch.value = {
      first: clamp(scene.frame.peek() - length / 2, 0, film.frames - length),
      length,
    };
  }

  function zoom(key: string) {
    const length = stretch.value.length * (key === "-" ? 2 : 0.5);
    centre(clamp(length, Math.min(FEWEST_FRAMES, film.frames), film.frames));
  }

  function frameAt({ clientX }: PointerEvent) {
    const { left, width } = ruler.current?.getBoundingClientRect() ?? { left: 0, width: 1 };
    const { first, length } = stretch.value;
    return film.step(Math.floor(first + clamp((clientX - left) / width, 0, 0.9999) * length));
  }

  function scrub(event: PointerEvent) {
    if (!ruler.current?.hasPointerCapture(event.pointerId)) return;
    scene.motion.value = "scrub";
    scene.frame.value = film.playedAt(film.playTime(frameAt(event)));
  }

  useSignalEffect(() => {
    if (!overlaps(stretch.peek(), scene.frame.value, scene.frame.value + 1))
      centre(stretch.peek().length);
  });
  useKeys(() => [{ keys: ["+", "=", "-"], help: "Zoom the timeline", run: zoom }]);

  const row = (lane: Lane, style: CSSProperties) => {
    function press(event: PointerEvent) {
      const { target } = event;
      if (!(target instanceof HTMLElement)) return;
      if (target.matches("i")) scene.goTo(frameAt(event));
      scene.select(target.dataset.claim ?? lane.claim);
    }
    return (
      <div
        key={lane.claim ?? lane.name}
        class={classes("row", lane.minor && "link", lane.id === selected && "selected")}
        style={style}
        data-id={lane.id}
        onPointerDown={press}
      >
        <span title={lane.name}>{lane.name}</span>
        <Bars lane={lane} stretch={stretch.value} />
      </div>
    );
  };

  const reveal = lanes.findIndex(({ id }) => id === selected);
  return (
    <div class="panel timeline">
      <div class="head">
        <span>
          <h3>Timeline</h3>
          <Button label="−" kind="quiet" aria-label="Zoom the timeline out" run={() => zoom("-")} />
          <Button label="+" kind="quiet" aria-label="Zoom the timeline in" run={() => zoom("+")} />
        </span>
        <div
          class="ruler"
          ref={ruler}
          onPointerDown={(down) => {
            down.currentTarget.setPointerCapture(down.pointerId);
            scene.goTo(frameAt(down));
          }}
          onPointerMove={scrub}
          onPointerUp={(up) => scene.motion.value === "scrub" && scene.goTo(frameAt(up))}
          onLostPointerCapture={() => scene.goTo(scene.frame.value)}
        >
          <Ticks film={film} stretch={stretch.value} />
        </div>
      </div>
      <LongList items={lanes} height={ROW} reveal={reveal} nothing="Nothing matches the filter.">
        {row}
      </LongList>
      <Playhead scene={scene} stretch={stretch.value} />
    </div>
  );
}

function Bars({ lane, stretch }: { lane: Lane; stretch: Stretch }) {
  return (
    <div class="track">
      {lane.spans
        .filter((span) => overlaps(stretch, ...span))
        .map((span) => (
          <i
            key={span[0]}
            class={lane.status}
            style={bar(stretch, span)}
            title={framesFrom(...span)}
          />
        ))}
      {lane.doubts.map(
        ({ id, frames, statement }) =>
          frames && (
            <i
              key={id}
              class="doubt"
              style={bar(stretch, frames)}
              data-claim={id}
              title={`${sentence(statement)}?`}
            />
          ),
      )}
    </div>
  );
}

function Playhead({ scene, stretch }: { scene: Scene; stretch: Stretch }) {
  return (
    <div class="overlay">
      <i class="playhead" style={{ left: place(stretch, scene.frame.value + 0.5) }} />
    </div>
  );
}

function Ticks({ film, stretch }: { film: Film; stretch: Stretch }) {
  const [from, to] = [film.timeOf(stretch.first), film.timeOf(stretch.first + stretch.length)];
  const every = STEPS.find((seconds) => (to - from) / seconds <= MOST_TICKS) ?? to - from;
  const ticks = range(0, MOST_TICKS)
    .map((at) => (Math.ceil(from / every) + at) * every)
    .filter((seconds) => seconds < to - (to - from) / 12);
  const cuts = film.segments.filter(({ shot }, at) => at && shot !== film.segments[at - 1]?.shot);
  const keyframes = film.keyframes.filter((frame) => overlaps(stretch, frame));
  const at = (frame: number) => ({ left: place(stretch, frame) });
  return (
    <>
      {cuts.map(({ start }) => (
        <i key={start} class="cut" title="A cut" style={at(start)} />
      ))}
      {keyframes.length <= MOST_KEYFRAMES &&
        keyframes.map((frame) => (
          <i key={frame} class="keyframe" title="A keyframe" style={at(frame + 0.5)} />
        ))}
      {ticks.map((seconds) => (
        <span key={seconds} style={at(film.frameAt(seconds))}>
          {clock(seconds).replace(".0", "")}
        </span>
      ))}
    </>
  );
}
