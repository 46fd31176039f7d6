// When to stop: the errors that are expected to be left, and the spot checks.

import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import type { SpotCheckResult, Status } from "../api/types";
import { go, note } from "../state/address";
import { makeEdit } from "../state/editing";
import type { Session } from "../state/session";
import { Button } from "../ui/button";
import { Checked } from "../ui/coverage";
import { dialog } from "../ui/dialogs";
import { Section } from "../ui/parts";
import { counted, keysOf, percent } from "../ui/words";
import type { Asked } from "./queue";

const SAMPLE = 30;
/** By the field of the status that holds its result. */
const CHECKS = {
  spot_check: { name: "Spot check", whole: "what the agents accepted is" },
  box_check: { name: "Spot check of boxes", whole: "the boxes are" },
};

type Check = keyof typeof CHECKS;

const checkOf = ({ question }: Asked): Check =>
  question.kind === "box" ? "box_check" : "spot_check";

export const errorsLeft = ({ expected_errors: errors }: Status) =>
  errors < 0.5 ? "< 1 error left" : `≈ ${counted(Math.round(errors), "error")} left`;

function finding(check: Check, { wrong, answered, open, upper_bound: bound }: SpotCheckResult) {
  const { name, whole } = CHECKS[check];
  const sofar = `${name}: ${wrong} of ${answered} wrong${open ? `, ${open} still open` : ""}.`;
  if (bound === null) return sofar;
  return `${sofar} With 95% confidence, at most ${percent(bound, 1)} of ${whole} wrong.`;
}

/** What has been checked, by the agents and by spot checks. */
export function Assurance({ session, status }: { session: Session; status: Status }) {
  return (
    <>
      {!session.setting.value?.film.still && <Checked coverage={status.coverage} />}
      {keysOf(CHECKS).map((check) => {
        const result = status[check];
        return result && <strong key={check}>{finding(check, result)}</strong>;
      })}
    </>
  );
}

export function spotCheckProgress(card: Asked) {
  const [{ name }, result] = [
    CHECKS[checkOf(card)],
    card.owner.overview.value?.status[checkOf(card)],
  ];
  return result ? `${name}: ${result.answered} of ${result.answered + result.open} answered` : name;
}

export async function offerSpotCheck(session: Session) {
  const status = session.overview.value?.status;
  if (!status) return;
  const sample = await dialog<{ boxes: boolean }>(
    errorsLeft(status),
    (finish) => (
      <>
        <p>
          That is the sum of the agents' doubts, and only as good as their calibration. A spot check
          needs no trust in it: you are asked {SAMPLE} accepted claims, or boxes, drawn at random.
        </p>
        <Assurance session={session} status={status} />
        <footer>
          <Button label="Close" hotkey="Esc" run={() => finish()} />
          <Button label="Spot-check boxes" run={() => finish({ boxes: true })} />
          <Button
            label="Start a spot check"
            kind="primary"
            autofocus
            run={() => finish({ boxes: false })}
          />
        </footer>
      </>
    ),
    "wide",
  );
  if (!sample) return;
  const { saving } = makeEdit(
    session,
    { op: "spot_check", size: SAMPLE, ...sample },
    status.revision,
  );
  const first = (await saving)?.step.claim;
  if (!first) return;
  note(session.id, { question: first });
  go(session.id, "questions");
}

export function SpotCheckPanel() {
  return (
    <Section title="Spot check">
      <p class="muted">
        This was drawn at random. What the agents think of it is hidden, so that your answer
        measures them. Do not skip the hard ones: that would make the result look better than it is.
      </p>
    </Section>
  );
}

/** The result of a spot check that came to its end while it was on screen. */
export function SpotCheckEnd({ card }: { card?: Asked }) {
  const watched = useSignal<Asked | null>(null);
  useLayoutEffect(() => {
    if (card?.spot_check) watched.value = card;
  }, [card]);
  const last = watched.value;
  const result = last?.owner.overview.value?.status[checkOf(last)];
  if (!last || !result || result.open || card?.spot_check) return null;
  const close = () => {
    watched.value = null;
  };
  return (
    <p class="result" role="status">
      <span>{finding(checkOf(last), result)}</span>
      <Button label="Close" kind="quiet" run={close} />
    </p>
  );
}
