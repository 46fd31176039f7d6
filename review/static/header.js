// The bar above every view, and the banner that says when something is wrong.

import { askMemory } from "./asking.js";
import { errorsLeft, offerSpotCheck } from "./assurance.js";
import { form } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { chooseExport } from "./exporting.js";
import { progressBar } from "./parts.js";
import { complain } from "./toasts.js";
import { counted, sentence } from "./words.js";

let drawn;

export function drawHeader(session, shell) {
  const { overview, unsaved, trouble, stopped } = session ?? {};
  if (isDrawn(overview, unsaved, trouble, stopped, shell.viewName)) return;
  draw(overview?.status.video, overview && controls(session, shell), banner(session));
}

export function drawHeaderOfAll(all, { undo, help }) {
  const { unsaved, trouble, canUndo, current } = all;
  if (isDrawn("all", unsaved, trouble, canUndo, Boolean(current))) return;
  const title = "All questions";
  const parts = [
    h("strong", { class: "video" }, title),
    saving(all),
    button("Undo", undo, { key: "U", disabled: !canUndo }),
    current && nameButton(current),
    button("Keys", help, { key: "?", kind: "quiet" }),
  ];
  draw(title, parts, banner(all));
}

/** Drawing it anew each second would close its tooltips and swallow clicks. */
function isDrawn(...state) {
  const before = drawn;
  drawn = JSON.stringify([state, localStorage.supervisor]);
  return drawn === before;
}

function draw(title, parts, warning) {
  document.title = title ? `${title} · IMPACT-CYCLE` : "IMPACT-CYCLE";
  const home = h(
    "a",
    { class: "home", href: "#/", title: "All sessions", "data-focus": "home" },
    h("img", { src: "icon.svg", alt: "" }),
    title ? "Sessions" : "IMPACT-CYCLE",
  );
  fill(document.getElementById("header"), home, parts);
  fill(document.getElementById("banner"), warning);
}

const nameButton = (session) =>
  button(session.supervisor, () => rename(session), {
    kind: "quiet",
    title: "Your name in the log",
  });

function controls(session, { views, viewName, undo, help }) {
  const { status, undo: last } = session.overview;
  const tabs = Object.entries(views).map(([name, { title, key }]) =>
    h(
      "a",
      {
        href: session.link(name),
        title: `Key: ${key}`,
        "aria-current": name === viewName && "page",
        "data-focus": name,
      },
      title,
      name === "questions" && status.questions > 0 && h("b", {}, status.questions.toLocaleString()),
    ),
  );
  return [
    h("strong", { class: "video", title: status.session }, status.video),
    h("nav", {}, tabs),
    activity(session),
    progressBar(status),
    button(errorsLeft(status), () => offerSpotCheck(session), {
      key: "P",
      kind: "quiet",
      title: "How many errors are left, and a spot check",
    }),
    button("Ask", () => askMemory(session), { key: "K", title: "Ask the memory a question" }),
    button("Undo", undo, {
      key: "U",
      disabled: !last,
      title: last && `Take back: ${last.summary}`,
    }),
    button("Export", () => chooseExport(session), { key: "D", disabled: !session.film }),
    nameButton(session),
    button("Keys", help, { key: "?", kind: "quiet" }),
  ];
}

function activity(session) {
  const { status, activity, checking } = session.overview;
  if (status.state !== "running") return saving(session);
  if (status.queued) return saving(session, "Waiting for a worker");
  const work = activity ?? `Checking ${counted(checking, "claim")}`;
  return saving(session, checking ? work : "Building the memory");
}

function saving({ unsaved, trouble }, work) {
  const text = unsaved ? "Saving…" : trouble ? "Offline" : (work ?? "All saved");
  return h("span", { id: "activity", class: (work || unsaved) && "busy" }, text);
}

function banner(session) {
  if (session?.trouble) return h("p", {}, `${sentence(session.trouble)}. Trying again…`);
  if (!session?.stopped) return null;
  const { status } = session.overview;
  const resume = button("Resume", () => session.resume().catch(complain));
  return h("p", {}, `The agents are not running: ${status.error}. Nothing is lost.`, resume);
}

async function rename(session) {
  const field = { value: session.supervisor, maxlength: 100 };
  const [name] = (await form("Who is reviewing?", { "Name in the log": field }, "Save")) ?? [];
  if (name) localStorage.setItem("supervisor", name.trim());
  session.onchange();
}
