// The memory: video, graph, timeline and claims, with one selection among them.

import { claimList, filterBar } from "./claim_list.js";
import { h } from "./dom.js";
import { actionsFor } from "./edits.js";
import { graph } from "./graph.js";
import { inspector } from "./inspector.js";
import { player } from "./player.js";
import { Scene } from "./scene.js";
import { timeline } from "./timeline.js";
import { complain } from "./toasts.js";

export function memoryView(session) {
  const scene = new Scene(session.film, (what) => {
    if (scene.claim) session.focus = scene.selected;
    panels.forEach((panel) => panel.draw(what));
  });
  const actions = () => actionsFor(session, scene, video.editor);
  const addObject = () =>
    actions()
      .find(({ group }) => group === "scene")
      .run();
  const video = player(session, scene, addObject);
  const panels = [
    filterBar(scene),
    video,
    graph(scene),
    !session.film.still && timeline(scene, video.pause),
    claimList(scene),
    inspector(session, scene, actions),
  ].filter(Boolean);
  let reading = false;

  async function read() {
    const first = scene.revision === null;
    scene.load(await session.get("/scene"));
    if (!first) return;
    scene.goTo(session.film.keyframes[0] ?? 0);
    if (scene.claims.has(session.focus)) scene.select(session.focus);
  }

  function update() {
    if (reading || (scene.revision !== null && scene.revision >= session.revision)) return;
    reading = true;
    read()
      .then(() => setTimeout(update), complain)
      .finally(() => (reading = false));
  }

  return {
    element: h(
      "div",
      { class: ["memory", session.film.still && "still"] },
      panels.map((p) => p.element),
    ),
    update,
    close: video.pause,
    keys() {
      if (video.editor.drawing) return video.editor.keys;
      return [
        ...panels.flatMap((panel) => panel.keys ?? []),
        { keys: ["Esc"], help: "Select nothing", run: () => scene.select((session.focus = null)) },
        ...actions().map(({ key, label, run }) => ({
          keys: key === "Delete" ? [key, "Backspace"] : [key],
          help: label.replace("…", ""),
          run,
        })),
      ];
    },
  };
}
