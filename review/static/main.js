// The page's entry: which view the address names, and the keys that work in all of them.

import { AllSessions } from "./all_sessions.js";
import { askMemory } from "./asking.js";
import { offerSpotCheck } from "./assurance.js";
import { fill, h } from "./dom.js";
import { chooseExport } from "./exporting.js";
import { drawHeader, drawHeaderOfAll } from "./header.js";
import { historyView } from "./history_view.js";
import { listen, showKeys } from "./keys.js";
import { memoryView } from "./memory_view.js";
import { questionsView } from "./questions_view.js";
import { Session } from "./session.js";
import { sessionsView } from "./sessions_view.js";

/** A view is made from a session, and is { element, keys(), update(), undo?(), close?() }. */
const VIEWS = {
  questions: { title: "Questions", key: "Q", open: questionsView },
  memory: { title: "Memory", key: "W", open: memoryView },
  history: { title: "History", key: "E", open: historyView },
};

/** `all` is there in place of `session` while the one queue of all sessions is shown. */
let session, all, view, viewName;

const undo = () => (view?.undo ? view.undo() : session.undo());
const help = () => showKeys(bindings());

function bindings() {
  const everywhere = [{ keys: ["?"], help: "These keys", run: help }];
  if (all) everywhere.unshift({ keys: ["U", "Ctrl Z"], help: "Undo", run: undo });
  if (session?.film && session.overview) {
    everywhere.unshift(
      { keys: ["U", "Ctrl Z"], help: "Undo", run: undo },
      ...Object.entries(VIEWS).map(([name, { title, key }]) => ({
        keys: [key],
        help: `Go to ${title}`,
        run: () => (location.hash = session.link(name)),
      })),
      { keys: ["K"], help: "Ask the memory", run: () => askMemory(session) },
      { keys: ["P"], help: "Errors left, and spot check", run: () => offerSpotCheck(session) },
      { keys: ["D"], help: "Export", run: () => chooseExport(session) },
    );
  }
  return [...(view?.keys() ?? []), ...everywhere];
}

function show(next) {
  view?.close?.();
  view = next;
  const waiting = session?.trouble ? "" : session?.overview ? "Reading the video…" : "Opening…";
  fill(document.getElementById("view"), view?.element ?? h("p", { class: "nothing" }, waiting));
}

function update() {
  if (session && !view) {
    const ready = session.film && session.overview;
    if (ready) viewName ??= session.overview.status.state === "done" ? "memory" : "questions";
    show(ready ? VIEWS[viewName].open(session) : null);
  }
  if (all) drawHeaderOfAll(all, { undo, help });
  else drawHeader(session, { views: VIEWS, viewName, undo, help });
  view?.update();
}

function route() {
  const [, place, name] = location.hash.split("/").map(decodeURIComponent);
  const [id, last] = [place === "questions" ? undefined : place, all?.current];
  all?.close();
  all = place === "questions" ? new AllSessions(update) : undefined;
  if (session?.id !== id) {
    session?.close();
    session = id ? new Session(id, update) : undefined;
    if (id && last?.id === id) session.focus = last.focus;
  }
  viewName = Object.hasOwn(VIEWS, name) ? name : undefined;
  show(session ? null : all ? questionsView(all) : sessionsView());
  update();
}

addEventListener("hashchange", route);
addEventListener("beforeunload", (event) => (session ?? all)?.unsaved && event.preventDefault());
listen(bindings);
route();
