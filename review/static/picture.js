// Frames, crops and marks, drawn as SVG in the pixels of the source picture.

import { clamp, svg } from "./dom.js";

const SMALLEST_CROP = 96;
const THUMBNAIL_DELAY_MS = 600;

export const whole = (film) => [0, 0, film.width, film.height];
export const viewBox = ([x1, y1, x2, y2]) => `${x1} ${y1} ${x2 - x1} ${y2 - y1}`;
export const rectangle = ([x1, y1, x2, y2]) => ({ x: x1, y: y1, width: x2 - x1, height: y2 - y1 });

/** A region around some boxes, as near to the shape `aspect` as the picture allows. */
export function around(film, boxes, aspect, margin = 0.3) {
  if (!boxes.length) return whole(film);
  const [x1, y1] = [0, 1].map((at) => Math.min(...boxes.map((box) => box[at])));
  const [x2, y2] = [2, 3].map((at) => Math.max(...boxes.map((box) => box[at])));
  const tall = Math.max(Math.max((x2 - x1) / aspect, y2 - y1) * (1 + margin), SMALLEST_CROP);
  const [width, height] = [Math.min(tall * aspect, film.width), Math.min(tall, film.height)];
  const left = clamp((x1 + x2 - width) / 2, 0, film.width - width);
  const top = clamp((y1 + y2 - height) / 2, 0, film.height - height);
  return [left, top, left + width, top + height];
}

/** Pixels of the picture to one of the screen, when `region` is fitted into `element`. */
export function unitOf(element, [x1, y1, x2, y2]) {
  return Math.max((x2 - x1) / (element.clientWidth || 1), (y2 - y1) / (element.clientHeight || 1));
}

export const image = (film, frame) =>
  svg("image", {
    href: film.picture(frame),
    ...rectangle(whole(film)),
    preserveAspectRatio: "none",
  });

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(text) {
  ruler.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

/** A box with a tag that keeps its size on the screen, and stays inside `region`. */
export function mark(box, text, unit, region, properties, below = false) {
  const [width, height] = [textWidth(text ?? "") + 10, 18];
  const x = Math.max(Math.min(box[0] - unit, region[2] - width * unit), region[0]);
  const wanted = below ? box[3] : box[1] - height * unit;
  const y = clamp(wanted, region[1], region[3] - height * unit);
  return svg(
    "g",
    { ...properties, class: ["mark", properties.class].flat() },
    svg("rect", { class: "halo", ...rectangle(box) }),
    svg("rect", { class: "outline", ...rectangle(box) }),
    text &&
      svg(
        "g",
        { class: "tag", transform: `translate(${x} ${y}) scale(${unit})` },
        svg("rect", { width, height, rx: 3 }),
        svg("text", { x: 5, y: 13 }, text),
      ),
  );
}

const asked = new Set();

/** It loads late, so that the server first decodes the frames that the person is waiting for. */
export function thumbnail(film, frame, boxes) {
  const region = viewBox(around(film, boxes, 4 / 3, 0.15));
  const properties = { class: "thumbnail", viewBox: region, preserveAspectRatio: "xMidYMid slice" };
  const element = svg("svg", properties);
  const load = () => {
    if (!element.isConnected) return;
    asked.add(film.picture(frame));
    element.append(image(film, frame));
  };
  if (asked.has(film.picture(frame))) element.append(image(film, frame));
  else setTimeout(load, THUMBNAIL_DELAY_MS);
  return element;
}
