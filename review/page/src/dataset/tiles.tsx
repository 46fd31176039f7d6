// A page of the grid: its tiles, and the keys that mark them.

import { type Signal, useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import type { FoundClaim } from "../api/types";
import { useKeys } from "../ui/keys";
import { clamp } from "../ui/numbers";
import { classes, spoken } from "../ui/words";
import type { Said } from "./marks";
import { cropOf, keyOf, type Shown } from "./pages";

const COLUMNS = 6;
const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWX"];
const STEPS: Record<string, number> = { "←": -1, "→": 1, "↑": -COLUMNS, "↓": COLUMNS };
/** A key that is pressed twice must not confirm the next page unseen. */
const FIRST_GLANCE_MS = 400;
const WORDS = { odd: "marked", unseen: "no picture", reject: "wrong", remove: "not there" };

interface Props {
  shown: Shown;
  cursor: Signal<number>;
  /** Set once every picture has been on screen for a moment. */
  seen: Signal<boolean>;
}

export function Tiles({ shown: { page, marks }, cursor, seen }: Props) {
  const { claims } = page;
  const arrived = useSignal(new Set<string>());
  const whole = arrived.value.size >= claims.length;
  useLayoutEffect(() => {
    if (!whole) return;
    const glance = setTimeout(() => {
      seen.value = true;
    }, FIRST_GLANCE_MS);
    return () => clearTimeout(glance);
  }, [whole, seen]);

  const between = (one: number, other: number) =>
    claims.slice(Math.min(one, other), Math.max(one, other) + 1);
  const anchor = useSignal(0);

  function toggle(at: number, range = false) {
    const claim = claims[at];
    if (!claim) return;
    if (range) marks.mark(between(anchor.value, at));
    else marks.toggle(claim);
    [anchor.value, cursor.value] = [at, at];
  }

  function move(key: string) {
    const from = cursor.value;
    cursor.value = clamp(from + (STEPS[key.replace("Shift ", "")] ?? 0), 0, claims.length - 1);
    if (key.startsWith("Shift")) marks.mark(between(from, cursor.value));
  }

  const arrows = Object.keys(STEPS);
  useKeys(() => [
    { keys: arrows, help: "Choose one", run: move, repeats: true },
    { keys: ["Space"], help: "Mark it as odd, or not", run: () => toggle(cursor.value) },
    {
      keys: LETTERS.map((letter) => `Shift ${letter}`),
      help: "Mark by letter",
      run: (key) => toggle(LETTERS.indexOf(key.slice(-1))),
    },
    { keys: arrows.map((key) => `Shift ${key}`), help: "Mark a run", run: move, repeats: true },
    { keys: ["A"], help: "Mark all the others instead", run: () => marks.invert(claims) },
    { keys: ["Esc"], help: "Clear the marks", run: () => marks.say(claims, () => undefined) },
  ]);

  function arrive(claim: FoundClaim, failed: boolean) {
    if (failed) marks.missed(claim);
    arrived.value = new Set([...arrived.value, keyOf(claim)]);
  }

  return (
    <div class="tiles" data-ready={seen.value || undefined}>
      {claims.map((claim, at) => (
        <Tile
          key={keyOf(claim)}
          claim={claim}
          letter={LETTERS[at]}
          said={marks.of(claim)}
          chosen={cursor.value === at}
          captioned={!page.group}
          choose={() => {
            cursor.value = at;
          }}
          toggle={(range) => toggle(at, range)}
          arrive={(failed) => arrive(claim, failed)}
        />
      ))}
      <p class="spoken" role="status">
        {claims[cursor.value]?.says}, in {claims[cursor.value]?.video}
      </p>
    </div>
  );
}

interface TileProps {
  claim: FoundClaim;
  letter?: string;
  said?: Said;
  chosen: boolean;
  captioned: boolean;
  choose(): void;
  toggle(range: boolean): void;
  arrive(failed: boolean): void;
}

function Tile({ claim, letter, said, chosen, captioned, choose, toggle, arrive }: TileProps) {
  const word =
    said &&
    (said.op === "rewrite" ? `${spoken(said.value)}${said.suggested ? "?" : ""}` : WORDS[said.op]);
  return (
    <button
      type="button"
      class={classes("tile", chosen && "chosen", said?.op)}
      data-claim={keyOf(claim)}
      aria-pressed={Boolean(said)}
      aria-label={[`${claim.says}, in ${claim.video}`, word].filter(Boolean).join(": ")}
      aria-keyshortcuts={`Shift+${letter}`}
      onPointerMove={choose}
      onFocus={choose}
      onClick={(event) => toggle(event.shiftKey)}
    >
      <img src={cropOf(claim)} alt="" onLoad={() => arrive(false)} onError={() => arrive(true)} />
      {chosen && claim.moving && <img class="moving" src={cropOf(claim, "moving")} alt="" />}
      <kbd>{letter}</kbd>
      {word && <b>{word}</b>}
      {captioned && <small>{claim.says}</small>}
    </button>
  );
}
