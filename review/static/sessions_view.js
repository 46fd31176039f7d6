// The list of sessions, live while they run.

import { address, json, poll, route } from "./api.js";
import { button, fill, h } from "./dom.js";
import { progressBar } from "./parts.js";
import { counted, sentence, when } from "./words.js";

const PAGE = 50;

// As the commands show it: `short_id` in graph_flow/store.py.
const shortId = (id) => (["4", "5"].includes(id[14]) ? id.slice(0, 8) : id);

export function sessionsView() {
  const list = h("div", { class: "sessions" });
  const [offer, more] = [h("div"), h("div", { class: "more" })];
  const search = h("input", {
    type: "search",
    placeholder: "Find a video",
    "aria-label": "Find a video",
    oninput: () => show(PAGE),
  });
  let [limit, asked, questions, drawn] = [PAGE, 0, 0, null];

  function show(count) {
    limit = count;
    read();
  }

  async function read() {
    const turn = ++asked;
    const replies = await Promise.all([
      json(address("", { limit: limit + 1, search: search.value })),
      json(route("/questions", { limit: 0 })),
    ]).catch((error) => error.message);
    const shown = JSON.stringify([replies, limit, Boolean(search.value)]);
    if (turn !== asked || shown === drawn) return;
    drawn = shown;
    if (typeof replies === "string") return fill(list, nothing(`${sentence(replies)}.`));
    const [found, { total, sessions }] = replies;
    questions = total;
    const none = search.value ? nothing("No video has such a name.") : welcome();
    const text = `Answer ${counted(total, "question")} in ${counted(sessions, "video")}`;
    fill(list, found.length ? found.slice(0, limit).map(row) : none);
    fill(offer, total > 0 && button(text, answerAll, { key: "Q", kind: "primary" }));
    fill(more, found.length > limit && button("Show more", () => show(limit + PAGE)));
  }

  function move(key) {
    const links = [...list.querySelectorAll("a")];
    links[Math.max(links.indexOf(document.activeElement) + (key === "↓" ? 1 : -1), 0)]?.focus();
  }

  const answerAll = () => questions > 0 && (location.hash = "#/questions");
  const title = h("div", { class: "title" }, h("h1", {}, "Sessions"), search, offer);
  return {
    element: h("div", { class: "page" }, h("div", {}, title, list, more)),
    keys: () => [
      { keys: ["Q"], help: "Answer the questions of all videos", run: answerAll },
      { keys: ["/"], help: "Find a video", run: () => search.focus() },
      { keys: ["↑", "↓"], help: "Choose a session", run: move, repeats: true },
    ],
    update() {},
    close: poll(read),
  };
}

const nothing = (...text) => h("p", { class: "nothing" }, text);

function row(status) {
  const id = encodeURIComponent(status.session);
  const states = { waiting: counted(status.questions, "question"), failed: "stopped" };
  if (status.queued) states.running = "queued";
  const src = status.revision > 0 && address(`/${id}/thumbnail`);
  return h(
    "a",
    { href: `#/${id}`, "data-focus": status.session },
    src ? h("img", { src, alt: "", loading: "lazy" }) : h("i"),
    h(
      "span",
      {},
      h("strong", {}, status.video),
      h("small", {}, `${shortId(status.session)} · ${when(status.created)}`),
      status.error && h("small", {}, sentence(status.error)),
    ),
    progressBar(status),
    h("span", { class: ["badge", status.state] }, states[status.state] ?? status.state),
  );
}

const welcome = () =>
  nothing(
    "No sessions yet. Start one with ",
    h("code", {}, "impact-cycle run VIDEO"),
    " and it will appear here.",
  );
