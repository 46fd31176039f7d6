"""Many probes as one request: pictures with numbered marks, and a numbered item per question."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from ...memory.geometry import Box, centre, hull, intersection, size
from ...memory.record import Json
from ...video.pictures import WIDE_PADDING, View, crop, draw_marks, to_jpeg
from ...video.reader import Pixels
from ..protocols import Frames, Probe
from .providers import Provider

PICTURES_PER_REQUEST = 10
SMALLEST_SIDE, LARGEST_SIDE = 768, 1280
"""Of a picture's longer side: marks are legible from the first, and cost grows past the second."""
YES_NO = ("yes", "no")

Picture = tuple[int, bool, tuple[Box, ...]]
"""A frame, whether it is marked, and the boxes that it is enlarged around, if any."""


def picture_for(view: View) -> Picture:
    """A first look shares its frame with the others. A second, `wide` one gets a crop to itself."""
    return view.frame, bool(view.subjects), view.subjects if view.zoom == "wide" else ()


def questions_of(probe: Probe) -> list[str]:
    if probe.kind == "each":
        return [probe.question.replace("{}", option) for option in probe.options]
    return [probe.question]


def views_sent(probe: Probe, most: int) -> tuple[View, ...]:
    """A probe with more views than a request may have pictures shows some, evenly spread."""
    return probe.views[:: math.ceil(len(probe.views) / most) or 1]


def pack(probes: Sequence[Probe], questions: int, most_pictures: int) -> list[list[Probe]]:
    """Few requests of about equal size, with the probes of one frame side by side."""
    total = sum(len(questions_of(probe)) for probe in probes)
    share = total / max(math.ceil(total / questions), 1)
    batches: list[list[Probe]] = []
    items, pictures = 0, set[Picture]()
    for probe in sorted(probes, key=lambda probe: [view.frame for view in probe.views]):
        needed = set(map(picture_for, views_sent(probe, most_pictures)))
        if not batches or items >= share or len(pictures | needed) > most_pictures:
            batches.append([])
            items, pictures = 0, set()
        batches[-1].append(probe)
        items, pictures = items + len(questions_of(probe)), pictures | needed
    return batches


def fitted(picture: Pixels) -> Pixels:
    longest = max(picture.shape[:2])
    scale = min(max(longest, SMALLEST_SIDE), LARGEST_SIDE) / longest
    height, width = (max(round(side * scale), 1) for side in picture.shape[:2])
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture, (width, height), interpolation=method), np.uint8)


class Request:
    def __init__(self, probes: Sequence[Probe], most_pictures: int = PICTURES_PER_REQUEST) -> None:
        self.ids: dict[Probe, list[int]] = {}
        self._marks: dict[Picture, dict[Box, int]] = {}
        self._lists: dict[tuple[str, ...], str] = {}
        self._notes: dict[str, str] = {}
        self._items: list[Json] = []
        uses = Counter(probe.options for probe in probes if probe.kind == "one")
        for probe in probes:
            shared: Json = {"look": [*map(self._place, views_sent(probe, most_pictures))]}
            if probe.kind == "each":
                shared["options"] = YES_NO
            elif probe.kind == "one" and uses[probe.options] > 1:
                name = f"list {len(self._lists) + 1}"
                shared["options"] = self._lists.setdefault(probe.options, name)
            elif probe.kind == "one":
                shared["options"] = probe.options
            if probe.context:
                name = f"note {len(self._notes) + 1}"
                shared["note"] = self._notes.setdefault(probe.context, name)
            numbered = dict(enumerate(questions_of(probe), len(self._items) + 1))
            self._items += [{"id": id, "question": text} | shared for id, text in numbered.items()]
            self.ids[probe] = list(numbered)

    def _place(self, view: View) -> Json:
        marks = self._marks.setdefault(picture_for(view), {})
        place: Json = {"picture": list(self._marks).index(picture_for(view)) + 1}
        numbers = [marks.setdefault(box, len(marks) + 1) for box in view.subjects]
        return place | ({"marks": numbers} if numbers else {})

    def parts(self, frames: Frames, provider: Provider) -> list[str | bytes]:
        """Labels and captions travel as JSON strings, so none can pass for an instruction."""
        parts: list[str | bytes] = []
        for number, ((frame, _, focus), marks) in enumerate(self._marks.items(), 1):
            picture, boxes = _drawn(frames(frame), focus, marks)
            height, width = picture.shape[:2]
            grid = {n: provider.pixels_to_grid(box, width, height) for n, box in boxes.items()}
            about = {"picture": number, "frame": frame} | ({"marks": grid} if grid else {})
            parts += [compact(about), to_jpeg(picture)]
        shared = {
            "lists": {name: options for options, name in self._lists.items()},
            "notes": {name: note for note, name in self._notes.items()},
        }
        return [*parts, compact({k: v for k, v in shared.items() if v} | {"items": self._items})]


def compact(document: object) -> str:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def surroundings(boxes: Iterable[Box], picture_size: tuple[int, int]) -> Box:
    region = hull(boxes)
    (x, y), reach = centre(region), max(*size(region), 16) * (0.5 + WIDE_PADDING)
    around = x - reach, y - reach, x + reach, y + reach
    return intersection(around, (0, 0, *picture_size))


def _drawn(
    frame: Pixels, focus: tuple[Box, ...], marks: dict[Box, int]
) -> tuple[Pixels, dict[int, Box]]:
    """The picture to send, and where each mark is on it."""
    whole = frame.shape[1], frame.shape[0]
    region = surroundings(focus, whole) if focus else (0, 0, *whole)
    part = crop(frame, region)
    picture = fitted(part)
    scale, left, top = picture.shape[1] / part.shape[1], int(region[0]), int(region[1])
    boxes: dict[int, Box] = {
        number: ((x1 - left) * scale, (y1 - top) * scale, (x2 - left) * scale, (y2 - top) * scale)
        for (x1, y1, x2, y2), number in marks.items()
    }
    tags = {box: str(number) for number, box in boxes.items()}
    # Thin lines, since a crowded frame has twenty marks.
    return draw_marks(picture, tags, scale_to=max(picture.shape) * 0.7), boxes
