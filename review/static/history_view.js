// The history of the session, and the way back to any revision of it.

import { confirmed } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { complain } from "./toasts.js";
import { sentence, when, who } from "./words.js";

const PAGE = 50;

export function historyView(session) {
  const list = h("ol", { class: "history" });
  const [heading, more] = [h("div", { class: "title" }), h("div")];
  const opened = new Set();
  let [steps, revision, everything, exhausted] = [[], null, false, false];

  async function read(older) {
    const query = { limit: PAGE, decisions_only: !everything, before: older };
    const found = await session.get("/history", query);
    steps = older ? [...steps, ...found] : found;
    exhausted = found.length < PAGE;
    draw();
  }

  function toggle() {
    everything = !everything;
    read().catch(complain);
  }

  async function rollBack(step) {
    const seen = revision;
    const text =
      `The graph returns to how it stood just after this: ${who(step)} ${step.summary}. ` +
      "The history is kept, and the roll-back can be undone.";
    if (await confirmed(`Roll back to revision ${step.revision}?`, text, "Roll back")) {
      session.edit({ op: "rollback", revision: step.revision }, seen);
    }
  }

  function row(step) {
    const ontoggle = ({ target }) => opened[target.open ? "add" : "delete"](step.revision);
    const summary = h(
      "summary",
      { "data-focus": `step ${step.revision}` },
      h("span", { class: "revision" }, String(step.revision)),
      h("span", {}, h("strong", {}, who(step)), ` ${step.summary}`),
      h("time", {}, when(step.time)),
    );
    const lines = step.lines.map((line) =>
      h("li", {}, sentence(line.text), h("small", {}, line.reason)),
    );
    const hidden = Object.values(step.counts).reduce((a, b) => a + b, 0) - lines.length;
    const rest = step.lines.length > 1 && hidden > 1 && h("li", {}, `and ${hidden} more`);
    const model = step.model && h("li", { class: "muted" }, `Model: ${step.model}`);
    const back = { "aria-label": `Roll back to revision ${step.revision}`, kind: "quiet" };
    return h(
      "li",
      { class: step.by_person && "by-person", "data-revision": step.revision },
      h(
        "details",
        { open: opened.has(step.revision), ontoggle },
        summary,
        h("ul", {}, lines, rest, model),
      ),
      step.revision < revision
        ? button("Roll back to here", () => rollBack(step), back)
        : h("span", { class: "muted" }, "Present"),
    );
  }

  function draw() {
    const options = { key: "V", "aria-pressed": String(everything) };
    fill(heading, h("h1", {}, "History"), button("Show the verifiers too", toggle, options));
    fill(list, steps.map(row));
    const older = () => read(steps.at(-1).revision).catch(complain);
    fill(more, !exhausted && button("Show older", older));
  }

  const focused = () => [...list.children].findIndex((li) => li.contains(document.activeElement));
  const move = (key) =>
    list.children[Math.max(focused() + (key === "↓" ? 1 : -1), 0)]
      ?.querySelector("summary")
      .focus();
  const rollBackToFocus = () => steps[focused()]?.revision < revision && rollBack(steps[focused()]);

  return {
    element: h("div", { class: "page" }, h("div", {}, heading, list, more)),
    keys: () => [
      { keys: ["↑", "↓"], help: "Choose a revision", run: move, repeats: true },
      { keys: ["R"], help: "Roll back to it", run: rollBackToFocus },
      { keys: ["V"], help: "Show the verifiers too", run: toggle },
    ],
    update() {
      if (revision === session.revision) return;
      revision = session.revision;
      read().catch(complain);
    },
  };
}
