// Frames, crops and marks, drawn as SVG in the pixels of the source picture.

import type { ComponentChildren, SVGAttributes } from "preact";
import type { Box } from "../api/types";
import type { Film } from "../state/film";
import { usePicture } from "../state/pictures";
import { type Size, useSize } from "./hooks";
import { marksShown } from "./marks_button";
import { clamp } from "./numbers";
import { classes } from "./words";

const SMALLEST_CROP = 96;
const TAG_HEIGHT = 18;

/** The part of a frame that is shown, and how many of its pixels go to one of the screen. */
export interface Viewport {
  region: Box;
  unit: number;
}

export const viewBox = ([x1, y1, x2, y2]: Box) => `${x1} ${y1} ${x2 - x1} ${y2 - y1}`;
export const rectangle = ([x1, y1, x2, y2]: Box) => ({
  x: x1,
  y: y1,
  width: x2 - x1,
  height: y2 - y1,
});
export const area = ([x1, y1, x2, y2]: Box) => (x2 - x1) * (y2 - y1);

export function viewport(region: Box, screen: Size): Viewport {
  const { width, height } = rectangle(region);
  return { region, unit: Math.max(width / screen.width, height / screen.height) };
}

/** A region around some boxes, as near to the shape `aspect` as the picture allows. */
export function around(film: Film, boxes: Box[], aspect: number, margin = 0.3): Box {
  if (!boxes.length) return film.whole;
  const side = (at: 0 | 1 | 2 | 3) => boxes.map((box) => box[at]);
  const [x1, y1] = [Math.min(...side(0)), Math.min(...side(1))];
  const [x2, y2] = [Math.max(...side(2)), Math.max(...side(3))];
  const tall = Math.max(Math.max((x2 - x1) / aspect, y2 - y1) * (1 + margin), SMALLEST_CROP);
  const [width, height] = [Math.min(tall * aspect, film.width), Math.min(tall, film.height)];
  const left = clamp((x1 + x2 - width) / 2, 0, film.width - width);
  const top = clamp((y1 + y2 - height) / 2, 0, film.height - height);
  return [left, top, left + width, top + height];
}

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text: string): number {
  if (!ruler) return text.length * 7;
  if (!ruler.font.startsWith("600"))
    ruler.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

export function FrameImage(props: { film: Film; frame: number; preview?: boolean }) {
  const { film, frame, preview } = props;
  const { src } = usePicture(
    (preview ? film.preview : film.picture)(frame),
    preview ? "later" : "now",
  );
  if (!src) return null;
  return (
    <image href={src} data-frame={frame} {...rectangle(film.whole)} preserveAspectRatio="none" />
  );
}

interface MarkProps extends SVGAttributes<SVGGElement> {
  box: Box;
  view: Viewport;
  tone: string;
  tag?: string | null;
  below?: boolean;
}

/** A box with a tag that keeps its size on the screen, and stays in view. */
export function Mark({ box, view, tone, tag, below, children, ...more }: MarkProps) {
  const { region, unit } = view;
  const width = tag ? textWidth(tag) + 10 : 0;
  const x = clamp(box[0] - unit, region[0], region[2] - width * unit);
  const y = clamp(
    below ? box[3] : box[1] - TAG_HEIGHT * unit,
    region[1],
    region[3] - TAG_HEIGHT * unit,
  );
  return (
    <g class={classes("mark", tone)} {...more}>
      <rect class="halo" {...rectangle(box)} />
      <rect class="outline" {...rectangle(box)} />
      {tag && (
        <g class="tag" transform={`translate(${x} ${y}) scale(${unit})`}>
          <rect width={width} height={TAG_HEIGHT} rx={3} />
          <text x={5} y={13}>
            {tag}
          </text>
        </g>
      )}
      {children}
    </g>
  );
}

interface ScreenProps {
  film: Film;
  frame: number;
  name: string;
  kind: string;
  /** The boxes to look at closely. Without any, the whole frame is shown. */
  closeUp?: Box[];
  marks: (view: Viewport) => ComponentChildren;
  children?: ComponentChildren;
}

/** One frame with its marks. They wait for the picture, so that none is judged over black. */
export function Screen({ film, frame, name, kind, closeUp = [], marks, children }: ScreenProps) {
  const [ref, size] = useSize<HTMLDivElement>();
  const { src, failure } = usePicture(film.picture(frame));
  const view = viewport(around(film, closeUp, size.width / size.height), size);
  return (
    <div class={classes("screen", kind)} ref={ref}>
      <svg viewBox={viewBox(view.region)} role="img" aria-label={name}>
        <FrameImage film={film} frame={frame} />
        {src && marksShown.value && marks(view)}
      </svg>
      {!src && <Veil frame={frame} failure={failure} />}
      {children}
    </div>
  );
}

export function Veil({ frame, failure }: { frame: number; failure?: string }) {
  return (
    <p class={classes("veil", failure && "failed")}>
      {failure
        ? `Frame ${frame} did not load: ${failure}. Trying again…`
        : `Loading frame ${frame}…`}
    </p>
  );
}

export function Thumbnail({ film, frame, boxes }: { film: Film; frame: number; boxes: Box[] }) {
  const region = viewBox(around(film, boxes, 4 / 3, 0.15));
  return (
    <svg class="thumbnail" viewBox={region} preserveAspectRatio="xMidYMid slice" aria-hidden="true">
      <FrameImage film={film} frame={frame} preview />
    </svg>
  );
}
