// What every kind of question has below its pictures.

import type { ComponentChildren } from "preact";
import { Button } from "../ui/button";
import { useKeys } from "../ui/keys";
import { sentence } from "../ui/words";
import type { Asked, Queue } from "./queue";

const DIGITS = [..."123456789"];

export interface QuestionProps {
  card: Asked;
  queue: Queue;
}

export interface Choice {
  hotkey: string;
  label: string;
  value: string;
}

interface Props extends QuestionProps {
  yes?: string;
  no?: string;
  /** The answers that are picked by number. */
  numbered?: (card: Asked) => Choice[];
  children?: ComponentChildren;
}

export function Answers({ card, queue, yes = "Yes", no = "No", numbered, children }: Props) {
  const say = (value: string) => queue.answer({ name: sentence(value), value: () => value });
  const pickNumber = (name: string) =>
    queue.answer({
      name,
      value: (asked) => numbered?.(asked).find((c) => c.hotkey === name)?.value,
    });
  useKeys(() => [
    { keys: ["Y"], help: yes, run: () => say("yes") },
    { keys: ["N"], help: no, run: () => say("no") },
    { keys: DIGITS, help: "Another of the answers", run: pickNumber },
    { keys: ["S"], help: "Skip", run: () => queue.skip() },
  ]);
  return (
    <div class="answers">
      <Button label={yes} hotkey="Y" kind="yes" run={() => say("yes")} />
      <Button label={no} hotkey="N" kind="no" run={() => say("no")} />
      {numbered?.(card).map(({ hotkey, label }) => (
        <Button key={hotkey} label={label} hotkey={hotkey} run={() => pickNumber(hotkey)} />
      ))}
      {children}
      <span class="spacer" />
      <Button label="Skip" hotkey="S" kind="quiet" run={() => queue.skip()} />
    </div>
  );
}
