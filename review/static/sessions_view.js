// The list of sessions, live while they run.

import { address, json, poll } from "./api.js";
import { fill, h } from "./dom.js";
import { progressBar } from "./parts.js";
import { counted, sentence, when } from "./words.js";

export function sessionsView() {
  const list = h("div", { class: "sessions" });
  let drawn;

  async function read() {
    const found = await json(address("")).catch((error) => error.message);
    if (JSON.stringify(found) === drawn) return;
    drawn = JSON.stringify(found);
    if (typeof found === "string") fill(list, h("p", { class: "nothing" }, `${sentence(found)}.`));
    else fill(list, found.length ? found.map(row) : welcome());
  }

  function move(key) {
    const links = [...list.querySelectorAll("a")];
    links[Math.max(links.indexOf(document.activeElement) + (key === "↓" ? 1 : -1), 0)]?.focus();
  }

  return {
    element: h("div", { class: "page" }, h("div", {}, h("h1", {}, "Sessions"), list)),
    keys: () => [{ keys: ["↑", "↓"], help: "Choose a session", run: move, repeats: true }],
    update() {},
    close: poll(read),
  };
}

function row(status) {
  const id = encodeURIComponent(status.session);
  const states = { waiting: counted(status.questions, "question"), failed: "stopped" };
  const src = status.revision > 0 && address(`/${id}/frames/0`);
  return h(
    "a",
    { href: `#/${id}`, "data-focus": status.session },
    src ? h("img", { src, alt: "", loading: "lazy" }) : h("i"),
    h(
      "span",
      {},
      h("strong", {}, status.video),
      h("small", {}, `${status.session.slice(0, 8)} · ${when(status.created)}`),
      status.error && h("small", {}, sentence(status.error)),
    ),
    progressBar(status),
    h("span", { class: ["badge", status.state] }, states[status.state] ?? status.state),
  );
}

const welcome = () =>
  h(
    "p",
    { class: "nothing" },
    "No sessions yet. Start one with ",
    h("code", {}, "impact-cycle run VIDEO"),
    " and it will appear here.",
  );
