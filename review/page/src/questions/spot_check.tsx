// When to stop: the errors that are expected to be left, and the spot check.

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
import { counted, percent } from "../ui/words";

const SAMPLE = 30;

export const errorsLeft = ({ expected_errors: errors }: Status) =>
  errors < 0.5 ? "< 1 error left" : `≈ ${counted(Math.round(errors), "error")} left`;

export function finding({ wrong, answered, open, upper_bound: bound }: SpotCheckResult) {
  const sofar = `Spot check: ${wrong} of ${answered} wrong${open ? `, ${open} still open` : ""}.`;
  if (bound === null) return sofar;
  const share = percent(bound, 1);
  return `${sofar} With 95% confidence, at most ${share} of what the agents accepted is wrong.`;
}

export function spotCheckProgress(session: Session) {
  const check = session.overview.value?.status.spot_check;
  if (!check) return "Spot check";
  return `Spot check: ${check.answered} of ${check.answered + check.open} answered`;
}

export async function offerSpotCheck(session: Session) {
  const status = session.overview.value?.status;
  if (!status) return;
  const start = await dialog<true>(errorsLeft(status), (finish) => (
    <>
      <p>
        That is the sum of the agents' doubts, and only as good as their calibration. A spot check
        needs no trust in it: you are asked {SAMPLE} accepted claims, drawn at random.
      </p>
      {!session.setting.value?.film.still && <Checked coverage={status.coverage} />}
      {status.spot_check && <strong>{finding(status.spot_check)}</strong>}
      <footer>
        <Button label="Close" hotkey="Esc" run={() => finish()} />
        <Button label="Start a spot check" kind="primary" autofocus run={() => finish(true)} />
      </footer>
    </>
  ));
  if (!start) return;
  if (!(await makeEdit(session, { op: "spot_check", size: SAMPLE }, status.revision).saving))
    return;
  note(session.id, { question: null });
  go(session.id, "questions");
}

export function SpotCheckPanel() {
  return (
    <Section title="Spot check">
      <p class="muted">
        This claim was drawn at random. What the agents think of it is hidden, so that your answer
        measures them. Do not skip the hard ones: that would make the result look better than it is.
      </p>
    </Section>
  );
}

/** The result of a spot check that came to its end while it was on screen. */
export function SpotCheckEnd({ session }: { session?: Session }) {
  const watched = useSignal<Session | null>(null);
  const running = Boolean(session?.overview.value?.status.spot_check?.open);
  useLayoutEffect(() => {
    if (running && session) watched.value = session;
  }, [running, session, watched]);
  const result = watched.value?.overview.value?.status.spot_check;
  if (!result || result.open) return null;
  const close = () => {
    watched.value = null;
  };
  return (
    <p class="result" role="status">
      <span>{finding(result)}</span>
      <Button label="Close" kind="quiet" run={close} />
    </p>
  );
}
