// Small things that several views show: statuses, progress, evidence and steps of the history.

import { h, section } from "./dom.js";
import { STATUSES, agent, counted, percent, sentence, who } from "./words.js";

const VERDICTS = {
  1: ["agrees", "for"],
  0: ["cannot tell", "neither"],
  "-1": ["disagrees", "against"],
};

export function badge({ status, locked, checking }) {
  const text = checking ? "checking" : STATUSES[status];
  const title = locked && "Locked: no agent can change it";
  return h("span", { class: ["badge", status, locked && "locked"], title }, text);
}

export function progressBar({ claims }) {
  const order = ["accepted", "rejected", "escalated", "unverified"];
  const total = order.reduce((sum, status) => sum + claims[status], 0);
  const title = order.map((status) => `${claims[status]} ${STATUSES[status]}`).join(", ");
  const shares = order.map((status) => h("i", { class: status, style: { flex: claims[status] } }));
  const settled = (claims.accepted + claims.rejected).toLocaleString();
  return h(
    "span",
    { class: "progress", title },
    h("span", { role: "img", "aria-label": title }, shares),
    `${settled} of ${total.toLocaleString()} settled`,
  );
}

/** Each agent's verdicts, with its reasons. */
export function verdicts({ evidence, claim }) {
  const groups = Map.groupBy(evidence, (item) => item.role);
  const rows = [...groups].map(([role, items]) =>
    h(
      "li",
      {},
      h("strong", {}, agent(role)),
      items.map((item) => {
        const [word, kind] = item.valid ? VERDICTS[item.verdict] : ["failed", "neither"];
        const named = item.source === "model" || item.reason.includes(item.source);
        const source = !named && `${sentence(item.source)}: `;
        const earlier = item.value !== claim.value && ` (about “${item.value}”)`;
        const reason = h("span", {}, source, item.reason, earlier);
        return h("p", {}, h("span", { class: ["verdict", kind] }, word), reason);
      }),
    ),
  );
  const none = h("p", { class: "muted" }, claim.due ? "They are checking it." : "None has looked.");
  return section("What the agents say", rows.length ? h("ul", { class: "verdicts" }, rows) : none);
}

/** Without evidence, a belief is only a placeholder. */
export const informed = ({ claim, evidence }) =>
  claim.locked || evidence.some((item) => item.support !== null);

export function stakes(card) {
  const { claim, dependants } = card;
  const figure = (value, text) => h("div", {}, h("b", {}, value), text);
  const verb = dependants === 1 ? "claim depends" : "claims depend";
  return h(
    "div",
    { class: "stakes" },
    figure(informed(card) ? percent(claim.belief) : "–", "likely to be right"),
    figure(dependants.toLocaleString(), `${verb} on it`),
  );
}

/** Of the arbiter's work, the claims that it changed are named. */
export function recentSteps(steps) {
  const changes = (step) => step.lines.filter((n) => ["rewrite", "reject"].includes(n.operation));
  const rows = steps
    .filter((step) => step.actor !== "memory_constructor" || step.by_person)
    .map((step) => {
      const named = step.by_person || step.lines.length === 1 ? [] : changes(step);
      return h(
        "li",
        { class: step.by_person && "by-person" },
        h("strong", {}, who(step)),
        ` ${step.summary}`,
        named.slice(0, 3).map((line) => h("small", {}, sentence(line.text))),
        named.length > 3 && h("small", {}, `and ${counted(named.length - 3, "other")}`),
      );
    });
  return h("ol", { class: "steps" }, rows);
}
