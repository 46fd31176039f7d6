"""Drawing a scene graph on a frame. What is not `sure` is dashed, and its tag is dark."""

import math
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np

from ..memory.geometry import Box, centre, covered
from ..memory.masks import Mask
from .reader import Pixels

Colour = tuple[int, int, int]
Point = tuple[float, float]

LONGEST_SIDE = 1920
LONGEST_TAG = 60
TAG_ROWS = 0, -1, -2, -3, 1, 2
MASK_OPACITY, UNSURE_MASK_OPACITY = 0.45, 0.2
DARK, LIGHT = (20, 20, 20), (255, 255, 255)
FONT = cv2.FONT_HERSHEY_SIMPLEX


class Canvas:
    """Places are in the frame's own pixels, also where a large one is drawn smaller."""

    def __init__(self, frame: Pixels) -> None:
        self._scale = min(LONGEST_SIDE / max(frame.shape[:2]), 1)
        size = [max(round(side * self._scale), 1) for side in frame.shape[1::-1]]
        self.pixels = np.asarray(cv2.resize(frame, size, interpolation=cv2.INTER_AREA), np.uint8)
        self._width, self._height = size
        self._thickness = max(round(max(size) / 400), 1)
        self._font_scale = max(max(size) / 1600, 0.4)
        self._tags: list[Box] = []

    def mask(self, mask: Mask, colour: Colour, sure: bool) -> None:
        mask = mask.resized(self._width, self._height)
        left, top, right, bottom = map(int, mask.bounds)
        near, inside = self.pixels[top:bottom, left:right], mask.bitmap()[top:bottom, left:right]
        opacity = MASK_OPACITY if sure else UNSURE_MASK_OPACITY
        near[inside] = near[inside] * (1 - opacity) + np.array(colour) * opacity

    def box(self, box: Box, colour: Colour, sure: bool) -> None:
        x1, y1, x2, y2 = self._placed(box)
        for start, end in pairwise([(x1, y1), (x2, y1), (x2, y2), (x1, y2), (x1, y1)]):
            self._line(start, end, colour, sure)

    def arrow(self, source: Box, target: Box, sure: bool) -> None:
        start, end = centre(self._placed(source)), centre(self._placed(target))
        self._line(start, end, LIGHT, sure)
        back, length = math.atan2(start[1] - end[1], start[0] - end[0]), 6 * self._thickness
        for angle in (back - 0.5, back + 0.5):
            tip = end[0] + length * math.cos(angle), end[1] + length * math.sin(angle)
            self._line(end, tip, LIGHT, True)

    def name_box(self, box: Box, text: str, colour: Colour, sure: bool) -> None:
        x, y, *_ = self._placed(box)
        tag = _tag(text, colour, sure, self._font_scale)
        self._paste(tag, x, y - len(tag))

    def caption(self, line: int, text: str, sure: bool) -> None:
        """Lines count up from the bottom. On the arrows, they would hide what they speak of."""
        tag = _tag(text, LIGHT, sure, self._font_scale)
        self._paste(tag, 0, self._height - (line + 1) * len(tag))

    def _placed(self, box: Box) -> Box:
        limits = (self._width - 1, self._height - 1) * 2
        x1, y1, x2, y2 = (min(max(v * self._scale, 0), n) for v, n in zip(box, limits, strict=True))
        return x1, y1, x2, y2

    def _line(self, start: Point, end: Point, colour: Colour, sure: bool) -> None:
        dashes = 1 if sure else max(round(math.dist(start, end) / (10 * self._thickness)), 1)
        ends = np.linspace(start, end, 2 * dashes).round().astype(np.int32).reshape(-1, 2, 2)
        cv2.polylines(self.pixels, list(ends), False, colour, self._thickness, cv2.LINE_AA)

    def _paste(self, tag: Pixels, x: float, y: float) -> None:
        """Within the picture, and if it can be, clear of the other tags: above them, or below."""
        tag = tag[: self._height, : self._width]
        height, width = tag.shape[:2]
        left = max(min(round(x), self._width - width), 0)
        wanted = max(min(round(y), self._height - height), 0)
        free = (
            top
            for top in (wanted + rows * height for rows in TAG_ROWS)
            if 0 <= top <= self._height - height
            and not any(covered((left, top, left + width, top + height), t) for t in self._tags)
        )
        top = next(free, wanted)
        self.pixels[top : top + height, left : left + width] = tag
        self._tags.append((left, top, left + width, top + height))


@lru_cache(256)
def _tag(text: str, colour: Colour, sure: bool, scale: float) -> Pixels:
    text = text if len(text) <= LONGEST_TAG else f"{text[: LONGEST_TAG - 3]}..."
    text += "" if sure else "?"
    (width, _), _ = cv2.getTextSize(text, FONT, scale, 1)
    tag = np.full((round(36 * scale), width + 6, 3), colour if sure else DARK, np.uint8)
    ink = DARK if sure else colour
    cv2.putText(tag, text, (3, round(26 * scale)), FONT, scale, ink, 1, cv2.LINE_AA)
    return tag
