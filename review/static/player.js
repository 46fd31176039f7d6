// The video with its boxes. While it plays the browser decodes it; at rest, the exact frame is shown.

import { boxEditor } from "./box_editor.js";
import { button, clamp, fill, h, onResize, svg } from "./dom.js";
import { around, image, mark, unitOf, viewBox, whole } from "./picture.js";
import { toast } from "./toasts.js";
import { clock } from "./words.js";

const MOST_TAGS = 12;

export function player(session, scene, addObject) {
  const { film } = scene;
  const video = h("video", { src: film.video, playsinline: true, onpause: draw, onplay: draw });
  const [still, marks] = [svg("g"), svg("g")];
  const canvas = svg("svg", {
    id: "canvas",
    role: "img",
    "aria-label": "The video with its boxes",
  });
  const editor = boxEditor(film, canvas, view, pause);
  const screen = h("div", { class: "screen" }, video, canvas, editor.prompt);
  const [controls, position] = [h("div", { class: "bar" }), h("span", { id: "position" })];
  let [shown, controlsShown, zoom, marked] = [null, null, null, true];

  function view() {
    const region = zoom ?? whole(film);
    return { region, unit: unitOf(screen, region) };
  }

  function follow(_, { mediaTime }) {
    if (!video.paused) scene.goTo(film.frameAt(mediaTime));
    video.requestVideoFrameCallback(follow);
  }

  function pause() {
    video.pause();
    draw();
  }

  function play() {
    if (!video.paused || film.still) return pause();
    if (scene.frame === film.samples.at(-1)) scene.goTo(0);
    zoom = null;
    video
      .play()
      .catch(
        () => video.error && toast("This browser cannot play H.264. The arrow keys still work."),
      );
  }

  function step(by) {
    video.pause();
    scene.goTo(film.samples[clamp(film.indexOf(scene.frame) + by, 0, film.samples.length - 1)]);
  }

  function leap(by) {
    video.pause();
    const ahead = film.keyframes.filter((frame) => (frame - scene.frame) * by > 0);
    scene.goTo(ahead.at(by > 0 ? 0 : -1) ?? scene.frame);
  }

  function toggleZoom() {
    const boxes = scene.subjects.flatMap((entity) => [scene.boxOf(entity)?.box].filter(Boolean));
    const aspect = screen.clientWidth / screen.clientHeight;
    zoom = zoom || !boxes.length ? null : around(film, boxes, aspect, 0.8);
    pause();
  }

  function toggleMarks() {
    marked = !marked;
    draw();
  }

  /** The video seeks at once, so that dragging through the timeline need not wait for pictures. */
  function drawPicture() {
    const wanted = video.paused ? scene.frame : null;
    if (wanted === shown) return;
    shown = wanted;
    fill(still);
    if (wanted === null) return;
    video.currentTime = film.timeOf(wanted) + 0.015;
    setTimeout(() => shown === wanted && fill(still, image(film, wanted)), zoom ? 0 : 80);
  }

  function drawMarks() {
    const { region, unit } = view();
    const { subjects } = scene;
    const area = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
    const seen = [...new Set([...scene.shown.entities, ...subjects])]
      .map((entity) => ({ entity, chosen: subjects.includes(entity), ...scene.boxOf(entity) }))
      .filter(({ box }) => box)
      // Small boxes lie on top, so that every box can be clicked.
      .sort((a, b) => area(b) - area(a));
    const grips = [];
    const drawn = seen.map(({ entity, box, given, chosen }) => {
      const tagged = chosen || (seen.length <= MOST_TAGS && !subjects.length);
      const role = chosen && (scene.relation ? `role-${subjects.indexOf(entity)}` : "selected");
      const element = mark(box, tagged ? entity.name : null, unit, region, {
        class: [entity.status, role, !given && "guessed", !chosen && subjects.length && "faint"],
        "data-entity": entity.id,
        onclick: () =>
          editor.drawing || entity === scene.entity || scene.select(entity.existence.id),
      });
      element.append(svg("title", {}, entity.name));
      if (
        entity === scene.entity &&
        entity.status !== "rejected" &&
        video.paused &&
        !editor.drawing
      ) {
        const [edit, revision] = [
          { op: "set_box", entity: entity.id, frame: scene.frame },
          scene.revision,
        ];
        const save = (changed) => session.edit({ ...edit, box: changed }, revision);
        grips.push(editor.grips(element, box, save));
      }
      return element;
    });
    fill(marks, marked && [drawn, grips]);
  }

  function drawControls() {
    fill(position, !film.still && `${clock(film.timeOf(scene.frame))} · frame ${scene.frame}`);
    const state = JSON.stringify([video.paused, zoom, marked, Boolean(scene.claim)]);
    if (state === controlsShown) return;
    controlsShown = state;
    const quiet = (key, more) => ({ key, kind: "quiet", ...more });
    fill(
      controls,
      !film.still && button(video.paused ? "Play" : "Pause", play, quiet("Space")),
      position,
      h("span", { class: "spacer" }),
      button(
        "Zoom",
        toggleZoom,
        quiet("Z", { "aria-pressed": String(Boolean(zoom)), disabled: !zoom && !scene.claim }),
      ),
      button(marked ? "Hide marks" : "Show marks", toggleMarks, quiet("H")),
      button("Add object", addObject, { key: "A" }),
    );
  }

  function draw() {
    canvas.setAttribute("viewBox", viewBox(view().region));
    canvas.classList.toggle("drawing", editor.drawing);
    video.hidden = Boolean(zoom);
    drawPicture();
    drawMarks();
    drawControls();
  }

  fill(canvas, still, marks, editor.layer);
  video.muted = true;
  video.requestVideoFrameCallback(follow);
  onResize(screen, draw);
  return {
    element: h("div", { class: "panel player" }, screen, controls),
    editor,
    pause,
    draw(what) {
      if (what === "selection") {
        zoom = null;
        video.pause();
      }
      editor.clear();
      draw();
    },
    keys: [
      { keys: ["Space"], help: "Play or pause", run: play },
      { keys: ["←", "→"], help: "Step", run: (key) => step(key === "→" ? 1 : -1), repeats: true },
      {
        keys: ["Shift ←", "Shift →"],
        help: "Keyframes",
        run: (key) => leap(key.endsWith("→") ? 1 : -1),
      },
      { keys: ["Z"], help: "Zoom to the selection", run: toggleZoom },
      { keys: ["H"], help: "Hide or show the marks", run: toggleMarks },
    ],
  };
}
