// The claims that pass the filter, and the filter itself, which every panel obeys.

import { fill, h, longList } from "./dom.js";
import { badge } from "./parts.js";
import { STATUSES, TYPES, sentence } from "./words.js";

const ROW = 28;

export function claimList(scene) {
  const list = longList(ROW, row, "Nothing matches the filter.");
  const count = h("span", { class: "muted" });

  function row(claim) {
    const selected = claim === scene.claim;
    return h(
      "div",
      {
        class: ["row", selected && "selected"],
        "data-id": claim.id,
        onclick: () => scene.select(claim.id),
      },
      h("span", { title: claim.statement }, statementOf(claim)),
      badge(claim),
    );
  }

  /** A claim that was just rejected has left the list, and the next is the one after its place. */
  function move(key) {
    const { claims } = scene.shown;
    const order = new Map([...scene.claims.keys()].map((id, at) => [id, at]));
    const here = order.get(scene.selected) ?? -1;
    const next =
      key === "↓"
        ? claims.find(({ id }) => order.get(id) > here)
        : claims.findLast(({ id }) => order.get(id) < here);
    if (next) scene.select(next.id);
  }

  const head = h("div", { class: "head" }, h("h3", {}, "Claims"), count);
  return {
    element: h("div", { class: "panel claims" }, head, list.element),
    draw(what) {
      if (what === "frame") return;
      fill(
        count,
        `${scene.shown.claims.length.toLocaleString()} of ${scene.claims.size.toLocaleString()}`,
      );
      list.show(scene.shown.claims);
      if (what === "selection") list.reveal((claim) => claim === scene.claim);
    },
    keys: [{ keys: ["↑", "↓"], help: "Choose a claim", run: move, repeats: true }],
  };
}

/** An id that begins a sentence keeps its case. */
export const statementOf = ({ type, statement }) =>
  type === "label" ? statement : sentence(statement);

export function filterBar(scene) {
  const { filter } = scene;
  const chips = h("div", { class: "chips" });
  const search = h("input", {
    type: "search",
    placeholder: "Search claims   /",
    "aria-label": "Search claims",
    oninput() {
      filter.text = search.value;
      scene.applyFilter();
    },
  });

  function chip(chosen, value, label, count) {
    const onclick = () => {
      chosen.delete(value) || chosen.add(value);
      scene.applyFilter();
    };
    const pressed = String(chosen.has(value));
    const properties = {
      class: ["chip", value],
      "aria-pressed": pressed,
      "data-focus": value,
      onclick,
    };
    return h(
      "button",
      properties,
      label,
      count !== undefined && h("small", {}, count.toLocaleString()),
    );
  }

  return {
    element: h("div", { class: "filters" }, search, chips),
    draw(what) {
      if (what !== "data") return;
      const byStatus = Map.groupBy(scene.claims.values(), (claim) => claim.status);
      fill(
        chips,
        Object.entries(STATUSES).map(([status, label]) =>
          chip(filter.statuses, status, label, byStatus.get(status)?.length ?? 0),
        ),
        h("span", { class: "muted" }, "Only"),
        Object.entries(TYPES).map(([type, label]) => chip(filter.types, type, label)),
      );
    },
    keys: [{ keys: ["/"], help: "Search", run: () => search.focus() }],
  };
}
