// Drawing, moving and resizing a box, with the mouse or with the arrow keys.

import { batch, signal } from "@preact/signals";
import type { Box } from "../api/types";
import type { Film } from "../state/film";
import type { Binding } from "../ui/keys";
import { clamp } from "../ui/numbers";
import type { Viewport } from "../ui/picture";
import { toast } from "../ui/toasts";
import type { Clicks, Point } from "./clicks";

type Side = 0 | 1 | 2 | 3;

/** Which of x1, y1, x2, y2 each handle drags. */
const HANDLES: Side[][] = [[0, 1], [1], [2, 1], [2], [2, 3], [3], [0, 3], [0]];
const CURSORS = ["nwse", "ns", "nesw", "ew"];
const ARROWS: Record<string, Point> = { "←": [-1, 0], "→": [1, 0], "↑": [0, -1], "↓": [0, 1] };
const LEAST_DRAG = 4;
const HANDLE_SIZE = 9;

/** A box, or true for the clicks. */
type Pointed = Box | true | undefined;

interface Asking {
  text: string;
  clicks?: Clicks;
  finish: (made?: Pointed) => void;
}

export class BoxEditor {
  readonly draft = signal<Box | null>(null);
  /** Set while the person is asked to draw a box. */
  readonly asking = signal<Asking | null>(null);

  constructor(readonly film: Film) {}

  /** Gives the box that the person draws, or undefined. */
  async draw(text: string, start?: Box): Promise<Box | undefined> {
    const made = await this.point(text, undefined, start);
    return made === true ? undefined : made;
  }

  /** The same, but the person may click instead. Clicks that correct a mask take no box. */
  point(text: string, clicks?: Clicks, start?: Box): Promise<Pointed> {
    this.asking.value?.finish();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    return new Promise((resolve) => {
      const show = (asking: typeof this.asking.value, draft: Box | null) =>
        batch(() => {
          [this.asking.value, this.draft.value] = [asking, draft];
        });
      const finish = (made?: Pointed) => {
        show(null, null);
        resolve(made);
      };
      show({ text, clicks, finish }, start ?? null);
    });
  }

  /** A press on the picture. `keep` gets the box that is drawn from there. */
  begin(down: PointerEvent, keep: (box: Box) => void) {
    const [x, y] = pointOn(canvasOf(down), down);
    const asking = this.asking.value;
    const inPicture = x >= 0 && y >= 0 && x < this.film.width && y < this.film.height;
    const click = () => inPicture && asking?.clicks?.add([x, y], !down.shiftKey && !down.button);
    if (asking?.clicks?.entity || down.button === 2) click();
    else if (asking)
      this.#drag(down, (by) => this.#stretched([x, y, x, y], [2, 3], by), keep, click);
  }

  /** A press on a box, or with `sides`, on one of its handles. */
  grab(down: PointerEvent, box: Box, save: (box: Box) => void, sides?: Side[]) {
    const boxFor = (by: Point) => (sides ? this.#stretched(box, sides, by) : this.#moved(box, by));
    this.#drag(down, boxFor, (changed) =>
      batch(() => {
        save(changed);
        this.draft.value = null;
      }),
    );
  }

  keys(region: Box, keep: (box: Box) => void): Binding[] {
    const [arrows, run] = [Object.keys(ARROWS), (key: string) => this.#nudge(key, region)];
    const { clicks, finish } = this.asking.value ?? {};
    const moving = [
      { keys: arrows, help: "Move the box", run, repeats: true },
      { keys: arrows.map((key) => `Shift ${key}`), help: "Resize it", run, repeats: true },
    ];
    const takeBack = { keys: ["Backspace", "U", "Ctrl Z"], help: "Take back a click" };
    const enter = () => {
      if (this.draft.value) keep(this.draft.value);
      // A mask is kept only once it has been seen.
      else if (clicks?.notice.value) toast(`Not kept yet. ${clicks.notice.value}`, "held");
      else if (clicks?.path.value) finish?.(true);
    };
    return [
      ...(clicks?.entity ? [] : moving),
      ...(clicks ? [{ ...takeBack, run: () => clicks.takeBack() }] : []),
      { keys: ["Enter"], help: "Keep it", run: enter },
      { keys: ["Esc"], help: "Cancel", run: () => finish?.() },
    ];
  }

  #nudge(key: string, [x1, y1, x2, y2]: Box) {
    const step = Math.max(x2 - x1, y2 - y1) / 160;
    const [across, down] = ARROWS[key.slice(-1)] ?? [0, 0];
    const [x, y, half] = [(x1 + x2) / 2, (y1 + y2) / 2, 10 * step];
    const box = this.draft.value ?? this.#tidy([x - half, y - half, x + half, y + half]);
    const by: Point = [across * step, down * step];
    this.draft.value = key.startsWith("Shift")
      ? this.#stretched(box, [2, 3], by)
      : this.#moved(box, by);
  }

  /** Follow the pointer until it is let go. `done` gets the box, unless it was only a click. */
  #drag(
    down: PointerEvent,
    boxFor: (by: Point) => Box,
    done: (box: Box) => void,
    click?: () => void,
  ) {
    if (down.button) return;
    down.stopPropagation();
    const [canvas, listening] = [canvasOf(down), new AbortController()];
    const [x, y] = pointOn(canvas, down);
    let box: Box | undefined;
    const follow = (event: PointerEvent) => {
      const far = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY);
      if (!box && far < LEAST_DRAG) return;
      const now = pointOn(canvas, event);
      box = boxFor([now[0] - x, now[1] - y]);
      this.draft.value = box;
    };
    const release = (event: PointerEvent) => {
      listening.abort();
      if (event.type === "pointercancel") this.draft.value = null;
      else if (box) done(box);
      else click?.();
    };
    addEventListener("pointermove", follow, listening);
    addEventListener("pointerup", release, listening);
    addEventListener("pointercancel", release, listening);
  }

  #tidy([x1, y1, x2, y2]: Box): Box {
    const [x, y] = [this.film.width, this.film.height];
    const [left, right] = [Math.min(x1, x2), Math.max(x1, x2)];
    const [top, bottom] = [Math.min(y1, y2), Math.max(y1, y2)];
    return [clamp(left, 0, x), clamp(top, 0, y), clamp(right, 0, x), clamp(bottom, 0, y)];
  }

  #moved([x1, y1, x2, y2]: Box, by: Point): Box {
    // A box that a file put partly outside the picture may stay there, but go no further.
    const x = clamp(by[0], Math.min(-x1, 0), Math.max(this.film.width - x2, 0));
    const y = clamp(by[1], Math.min(-y1, 0), Math.max(this.film.height - y2, 0));
    return [x1 + x, y1 + y, x2 + x, y2 + y];
  }

  #stretched(box: Box, sides: Side[], [x, y]: Point): Box {
    const moved: Box = [...box];
    for (const side of sides) moved[side] += side % 2 ? y : x;
    return this.#tidy(moved);
  }
}

const canvasOf = ({ target }: PointerEvent) => (target as Element).closest("svg");

function pointOn(canvas: SVGSVGElement | null, { clientX, clientY }: PointerEvent): Point {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
    canvas?.getScreenCTM()?.inverse(),
  );
  return [x, y];
}

interface Props {
  box: Box;
  view: Viewport;
  grab: (down: PointerEvent, sides: Side[]) => void;
}

export function Handles({ box, view, grab }: Props) {
  const size = HANDLE_SIZE * view.unit;
  const place = (sides: Side[], low: Side, high: Side) => {
    const side = sides.find((one) => one === low || one === high);
    return (side === undefined ? (box[low] + box[high]) / 2 : box[side]) - size / 2;
  };
  return HANDLES.map((sides, at) => (
    <rect
      key={sides.join()}
      class="handle"
      x={place(sides, 0, 2)}
      y={place(sides, 1, 3)}
      width={size}
      height={size}
      style={{ cursor: `${CURSORS[at % 4]}-resize` }}
      onPointerDown={(down) => grab(down, sides)}
    />
  ));
}
