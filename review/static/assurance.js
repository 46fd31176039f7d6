// When to stop: the errors that are expected to be left, and the spot check.

import { dialog } from "./dialogs.js";
import { button, h } from "./dom.js";
import { counted } from "./words.js";

const SAMPLE = 30;
const percent = (share) => `${(100 * share).toFixed(1)}%`;

export function errorsLeft({ expected_errors: errors }) {
  return errors < 0.5 ? "< 1 error left" : `≈ ${counted(Math.round(errors), "error")} left`;
}

function finding({ wrong, answered, open, upper_bound: bound }) {
  const sofar = `Spot check: ${wrong} of ${answered} wrong${open ? `, ${open} still open` : ""}.`;
  if (bound === null) return sofar;
  return `${sofar} With 95% confidence, at most ${percent(bound)} of what the agents accepted is wrong.`;
}

export async function offerSpotCheck(session) {
  const { status } = session.overview;
  const start = await dialog(errorsLeft(status), (finish) => [
    h(
      "p",
      {},
      "That is the sum of the agents' doubts, and only as good as their calibration. A spot check " +
        `needs no trust in it: you are asked ${SAMPLE} accepted claims, drawn at random.`,
    ),
    status.spot_check && h("p", {}, h("strong", {}, finding(status.spot_check))),
    h(
      "footer",
      {},
      button("Close", () => finish(), { key: "Esc" }),
      button("Start a spot check", () => finish(true), { kind: "primary", autofocus: true }),
    ),
  ]);
  if (start && (await session.edit({ op: "spot_check", size: SAMPLE }, session.revision))) {
    session.focus = null;
    session.open("questions");
  }
}
