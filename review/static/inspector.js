// The selected claim: what can be done to it, its evidence and its history.

import { statementOf } from "./claim_list.js";
import { button, fill, h, section } from "./dom.js";
import { badge, informed, verdicts } from "./parts.js";
import { complain } from "./toasts.js";
import { TYPES, counted, percent, sentence, when, who } from "./words.js";

const MOST_RELATED = 30;

export function inspector(session, scene, actions) {
  const [top, details] = [h("div"), h("div")];
  let [asked, drawn] = [null, null];

  function buttons(group) {
    const row = ({ key, label, enabled }) => {
      // Looked up at the click, since the frame may have moved since this was drawn.
      const run = () =>
        actions()
          .find((action) => action.key === key)
          .run();
      return button(label, run, { key: key.slice(0, 3), disabled: !enabled, "data-focus": key });
    };
    return h(
      "div",
      { class: "actions" },
      actions()
        .filter((a) => a.group === group)
        .map(row),
    );
  }

  function related(claims) {
    const rows = claims
      .slice(0, MOST_RELATED)
      .map((claim) =>
        h(
          "button",
          { onclick: () => scene.select(claim.id), "data-focus": claim.id },
          h("span", {}, statementOf(claim)),
          badge(claim),
        ),
      );
    return h("div", { class: "related" }, rows);
  }

  function drawTop() {
    const { claim, entity, relation } = scene;
    if (!claim) return fill(top, introduction());
    const others = entity && [...entity.claims, ...entity.links.map((link) => link.claim)];
    const frames = relation && [...new Set([relation.start, relation.end])];
    const span =
      frames && !scene.film.still && `, frame${frames[1] ? "s" : ""} ${frames.join(" to ")}`;
    fill(
      top,
      h("p", { class: "kind" }, `${sentence(TYPES[claim.type])} claim ${claim.id}`, badge(claim)),
      h("h2", { id: "statement" }, statementOf(claim)),
      buttons("claim"),
      entity && section(entity.name, buttons("entity"), related(others.filter((c) => c !== claim))),
      relation &&
        section(
          `Relation ${relation.id}${span || ""}`,
          buttons("relation"),
          related(relation.ends.map((end) => end.existence)),
        ),
    );
  }

  async function drawDetails() {
    const id = scene.claim?.id;
    const wanted = (asked = id && `${scene.revision} ${id}`);
    if (details.dataset.claim !== id) fill(details);
    if (!id) return;
    const [card, steps] = await Promise.all([
      session.get("/claim", { id }),
      session.get("/history", { claim: id }),
    ]);
    if (wanted !== asked) return;
    details.dataset.claim = id;
    const belief = informed(card) && `${percent(card.claim.belief)} likely to be right. `;
    const why =
      card.status === "unverified" && card.claim.reason && `${sentence(card.claim.reason)}. `;
    const stakes = h(
      "p",
      { class: "muted" },
      belief,
      why,
      `${counted(card.dependants, "dependant")}.`,
    );
    const history = h("ol", { class: "steps" }, steps.map(step));
    fill(details, stakes, verdicts(card), section("History of this claim", history));
  }

  const step = (one) =>
    h(
      "li",
      { class: one.by_person && "by-person" },
      h("strong", {}, who(one)),
      ` ${one.lines[0]?.text ?? one.summary}`.replace(`“${scene.claim?.statement}”`, "it"),
      h("small", {}, `Revision ${one.revision} · ${when(one.time)}`),
    );

  return {
    element: h("aside", { class: "inspector" }, top, details),
    draw(what) {
      const enabled = JSON.stringify(actions().map((action) => action.enabled));
      if (what !== "frame" || enabled !== drawn) drawTop();
      drawn = enabled;
      if (asked !== `${scene.revision} ${scene.claim?.id}`) drawDetails().catch(complain);
    },
  };
}

function introduction() {
  const meanings = {
    accepted: "The agents or a person hold it true.",
    escalated: "It waits for your answer.",
    unverified: "Nobody has settled it. Drawn dashed.",
    rejected: "Left out of the graph and of exports.",
  };
  const rows = Object.entries(meanings).map(([status, text]) => [
    badge({ status }),
    h("span", {}, text),
  ]);
  const locked = [
    badge({ status: "accepted", locked: true }),
    h("span", {}, "Locked by a person."),
  ];
  return [
    h("h2", {}, "Nothing is selected"),
    h("p", { class: "muted" }, "Click anything in a panel, or press ", h("kbd", {}, "↓"), "."),
    section("Statuses", h("div", { class: "legend" }, rows, locked)),
  ];
}
