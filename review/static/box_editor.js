// Drawing, moving and resizing a box, with the mouse or with the arrow keys.

import { clamp, fill, h, svg } from "./dom.js";
import { mark } from "./picture.js";

/** Which of x1, y1, x2, y2 each handle drags. */
const HANDLES = [[0, 1], [1], [2, 1], [2], [2, 3], [3], [0, 3], [0]];
const CURSORS = ["nwse", "ns", "nesw", "ew"];
const ARROWS = { "←": [-1, 0], "→": [1, 0], "↑": [0, -1], "↓": [0, 1] };
const LEAST_DRAG = 4;

/** `view()` gives the { region, unit } that the canvas shows. */
export function boxEditor(film, canvas, view, onchange) {
  const layer = svg("g", { class: "draft" });
  const prompt = h("p", { class: "prompt", hidden: true });
  let [draft, finish] = [null, null];

  const limit = (at) => (at % 2 ? film.height : film.width);
  const tidy = (box) => {
    const [x1, y1, x2, y2] = box.map((value, at) => clamp(value, 0, limit(at)));
    return [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
  };
  const moved = (box, by) => {
    const allowed = by.map((step, at) => clamp(step, -box[at], limit(at) - box[at + 2]));
    return box.map((value, at) => value + allowed[at % 2]);
  };
  const stretched = (box, sides, by) =>
    tidy(box.map((value, at) => (sides.includes(at) ? value + by[at % 2] : value)));

  function pointOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
      canvas.getScreenCTM().inverse(),
    );
    return [x, y];
  }

  function show(box) {
    draft = box;
    fill(layer, box && mark(box, null, view().unit, view().region, { class: "selected" }));
  }

  /** Follow the pointer until it is let go. `done` gets the box, unless it was only a click. */
  function drag(down, boxFor, done) {
    if (down.button) return;
    down.stopPropagation();
    const [origin, listening] = [pointOf(down), new AbortController()];
    let box;
    const follow = (event) => {
      const far = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY);
      if (box || far >= LEAST_DRAG)
        show((box = boxFor(pointOf(event).map((v, at) => v - origin[at]))));
    };
    const release = () => {
      listening.abort();
      if (box) done(box);
    };
    addEventListener("pointermove", follow, { signal: listening.signal });
    addEventListener("pointerup", release, { signal: listening.signal });
  }

  canvas.addEventListener("pointerdown", (down) => {
    const corner = [...pointOf(down), ...pointOf(down)];
    if (finish) drag(down, (by) => stretched(corner, [2, 3], by), finish);
  });

  function nudge(key) {
    const [x1, y1, x2, y2] = view().region;
    const step = Math.max(x2 - x1, y2 - y1) / 160;
    const by = ARROWS[key.at(-1)].map((sign) => sign * step);
    const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
    const box = draft ?? tidy([x - 10 * step, y - 10 * step, x + 10 * step, y + 10 * step]);
    show(key.startsWith("Shift") ? stretched(box, [2, 3], by) : moved(box, by));
  }

  const arrows = Object.keys(ARROWS);
  return {
    layer,
    prompt,
    clear: () => finish || show(null),
    get drawing() {
      return Boolean(finish);
    },
    keys: [
      { keys: arrows, help: "Move the box", run: nudge, repeats: true },
      { keys: arrows.map((key) => `Shift ${key}`), help: "Resize it", run: nudge, repeats: true },
      { keys: ["Enter"], help: "Keep it", run: () => draft && finish(draft) },
      { keys: ["Esc"], help: "Cancel", run: () => finish() },
    ],

    /** Gives the box that the person draws, or undefined. */
    draw(text, start) {
      finish?.();
      return new Promise((resolve) => {
        finish = (box) => {
          [finish, prompt.hidden] = [null, true];
          show(null);
          resolve(box);
          onchange();
        };
        document.activeElement.blur();
        prompt.hidden = false;
        fill(
          prompt,
          h("b", {}, text),
          " · or arrows to move, Shift to resize, Enter · Esc cancels",
        );
        onchange();
        show(start ?? null);
      });
    },

    /** Make a mark movable, and give the handles that resize it. */
    grips(element, box, save) {
      // The draft stays until the saved box is drawn in its place.
      const done = async (changed) => (await save(changed)) || show(null);
      const size = 9 * view().unit;
      element.addEventListener("pointerdown", (down) => drag(down, (by) => moved(box, by), done));
      return HANDLES.map((sides, n) => {
        const [x, y] = [0, 1].map(
          (axis) => box[sides.find((s) => s % 2 === axis)] ?? (box[axis] + box[axis + 2]) / 2,
        );
        return svg("rect", {
          class: "handle",
          x: x - size / 2,
          y: y - size / 2,
          width: size,
          height: size,
          style: { cursor: `${CURSORS[n % 4]}-resize` },
          onpointerdown: (down) => drag(down, (by) => stretched(box, sides, by), done),
        });
      });
    },
  };
}
