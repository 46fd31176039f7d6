// The strip of frames below a question's pictures.

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { Look } from "../api/types";
import { go, note } from "../state/address";
import { Button } from "../ui/button";
import { useKeys } from "../ui/keys";
import { MarksButton } from "../ui/marks_button";
import { clamp } from "../ui/numbers";
import { Thumbnail } from "../ui/picture";
import { clock } from "../ui/words";
import type { Asked } from "./queue";

export const allBoxes = ({ boxes, suggested }: Look) => (suggested ? [...boxes, suggested] : boxes);

/** The look that is chosen, and the buttons that choose another. */
export function useLooks({ film, looks, question }: Asked): [Look, ComponentChildren] {
  const chosen = useSignal(looks.findIndex(({ frame }) => frame === question.frame));
  const at = clamp(chosen.value, 0, looks.length - 1);
  const choose = (index: number) => {
    chosen.value = clamp(index, 0, looks.length - 1);
  };
  const step = (key: string) => choose(at + (key === "→" ? 1 : -1));
  useKeys(() => [{ keys: ["←", "→"], help: "Other frames", run: step }]);
  const buttons = looks.length > 1 && (
    <>
      {looks.map((look, index) => (
        <button
          type="button"
          key={look.frame}
          title={`Frame ${look.frame}`}
          aria-pressed={index === at}
          onClick={() => choose(index)}
        >
          <Thumbnail film={film} frame={look.frame} boxes={allBoxes(look)} />
          <span>{clock(film.timeOf(look.frame))}</span>
        </button>
      ))}
      <span class="muted">
        <kbd>←</kbd>
        <kbd>→</kbd>
      </span>
    </>
  );
  return [looks[at] ?? { ...question, suggested: null, entities: null }, buttons];
}

interface Props {
  card: Asked;
  frame: number;
  looks?: ComponentChildren;
  children?: ComponentChildren;
}

export function Strip({ card, frame, looks, children }: Props) {
  function fix() {
    note(card.session, { claim: card.claim.id, frame });
    go(card.session, "memory");
  }
  useKeys(() => [{ keys: ["W"], help: "Fix it in Memory", run: fix }]);
  return (
    <div class="looks">
      {looks}
      <span class="spacer" />
      {children}
      <MarksButton />
      <Button label="Fix in Memory" hotkey="W" kind="quiet" run={fix} />
    </div>
  );
}
