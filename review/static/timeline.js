// When each entity is seen and each relation holds. A relation stands under its subject.

import { button, clamp, fill, h, longList } from "./dom.js";
import { clock, spoken } from "./words.js";

const ROW = 24;
const MOST_TICKS = 7;
const STEPS = [0.2, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];
const FEWEST_FRAMES = 20;

export function timeline(scene, pause) {
  const { film } = scene;
  const list = longList(ROW, row, "Nothing matches the filter.");
  const [ruler, playhead] = [
    h("div", { class: "ruler", onpointerdown: scrub }),
    h("i", { class: "playhead" }),
  ];
  let [first, length] = [0, film.frames];

  const place = (frame) => `${((frame - first) / length) * 100}%`;
  const frameAt = ({ clientX }) => {
    const { left, width } = ruler.getBoundingClientRect();
    return first + clamp((clientX - left) / width, 0, 1) * length;
  };

  function scrub(down) {
    pause();
    ruler.setPointerCapture(down.pointerId);
    scene.goTo(frameAt(down));
  }

  function row(item) {
    const claim = item.claim ?? item.existence;
    const spans = item.claim ? [[item.start, item.end]] : [...item.runs.values()];
    const name = item.claim ? `${spoken(claim.value)} → ${item.ends[1].name}` : item.name;
    const bars = spans.map(([start, end]) =>
      h("i", {
        class: item.status ?? claim.status,
        style: { left: place(start), width: `${((end + 1 - start) / length) * 100}%` },
      }),
    );
    const selected = item === (scene.relation ?? scene.entity);
    const onclick = (event) => {
      if (event.target.matches("i")) scene.frame = film.nearest(frameAt(event));
      scene.select(claim.id);
    };
    return h(
      "div",
      { class: ["row", item.claim && "link", selected && "selected"], "data-id": item.id, onclick },
      h("span", { title: name }, name),
      h("div", { class: "track" }, bars),
    );
  }

  function drawRows() {
    const under = Map.groupBy(scene.shown.relations, (link) => link.subject);
    list.show(scene.shown.entities.flatMap((entity) => [entity, ...(under.get(entity.id) ?? [])]));
    const inView = (frame) => frame >= first && frame < first + length;
    const cuts = film.segments.filter((s, at) => at && s.shot !== film.segments[at - 1].shot);
    const [from, to] = [film.timeOf(first), film.timeOf(first + length)];
    const every = STEPS.find((seconds) => (to - from) / seconds <= MOST_TICKS) ?? to - from;
    const ticks = Array.from(
      { length: MOST_TICKS + 1 },
      (_, at) => (Math.ceil(from / every) + at) * every,
    )
      .filter((seconds) => seconds < to - (to - from) / 12)
      .map((seconds) =>
        h(
          "span",
          { style: { left: place(film.frameAt(seconds)) } },
          clock(seconds).replace(".0", ""),
        ),
      );
    const marks = (kind, title, frames) =>
      frames
        .filter(inView)
        .map((frame) => h("i", { class: kind, title, style: { left: place(frame) } }));
    const keyframes = film.keyframes.filter(inView);
    fill(
      ruler,
      marks(
        "cut",
        "A cut",
        cuts.map(({ start }) => start),
      ),
      keyframes.length <= 60 && marks("keyframe", "A keyframe", keyframes),
      ticks,
    );
  }

  function centre() {
    first = clamp(scene.frame - length / 2, 0, film.frames - length);
  }

  function zoom(key) {
    length = clamp(
      key === "-" ? length * 2 : length / 2,
      Math.min(FEWEST_FRAMES, film.frames),
      film.frames,
    );
    centre();
    draw("data");
  }

  function draw(what) {
    const outside = scene.frame < first || scene.frame >= first + length;
    if (outside) centre();
    if (outside || what !== "frame") drawRows();
    if (what === "selection") list.reveal((item) => item === (scene.relation ?? scene.entity));
    playhead.style.left = place(scene.frame);
  }

  ruler.addEventListener("pointermove", (event) => {
    if (ruler.hasPointerCapture(event.pointerId)) scene.goTo(frameAt(event));
  });
  const zooming = [
    button("−", () => zoom("-"), { kind: "quiet", "aria-label": "Zoom the timeline out" }),
    button("+", () => zoom("+"), { kind: "quiet", "aria-label": "Zoom the timeline in" }),
  ];
  const head = h("div", { class: "head" }, h("span", {}, h("h3", {}, "Timeline"), zooming), ruler);
  return {
    element: h(
      "div",
      { class: "panel timeline" },
      head,
      list.element,
      h("div", { class: "overlay" }, playhead),
    ),
    draw,
    keys: [{ keys: ["+", "=", "-"], help: "Zoom the timeline", run: zoom }],
  };
}
