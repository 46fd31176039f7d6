"""Crops and marks: what a model or a person is shown of a frame."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from ..memory.geometry import Box, centre, hull, padded, size
from .reader import Pixels

CLOSE_PADDING = 0.12
WIDE_PADDING = 0.6
SMALLEST_CROP = 8
MARK_COLOURS = [(230, 25, 25), (0, 110, 255), (0, 170, 60), (240, 130, 0), (170, 50, 220)]


@dataclass(frozen=True)
class View:
    """A way of looking at one frame. Each backend draws it as suits its model."""

    frame: int
    subjects: tuple[Box, ...] = ()
    """Nothing for the whole scene; one box for an entity; subject and object for a relation."""
    zoom: Literal["close", "wide"] = "close"


def render(view: View, frame: Pixels) -> Pixels:
    """A close view is a bare crop. A wide one has its surroundings, so its subjects are marked."""
    if not view.subjects:
        return frame
    region = hull(view.subjects)
    if view.zoom == "close":
        return crop(frame, padded(region, CLOSE_PADDING))
    x, y = centre(region)
    reach = max(size(region)) * (0.5 + WIDE_PADDING)
    marked = draw_marks(frame, dict.fromkeys(view.subjects, ""), scale_to=2 * reach)
    return crop(marked, (x - reach, y - reach, x + reach, y + reach))


def crop(frame: Pixels, box: Box) -> Pixels:
    """Never empty, even for a box that is a line or lies off the picture."""
    height, width = frame.shape[:2]
    left = max(min(math.floor(box[0]), width - SMALLEST_CROP), 0)
    top = max(min(math.floor(box[1]), height - SMALLEST_CROP), 0)
    right = max(math.ceil(box[2]), left + SMALLEST_CROP)
    bottom = max(math.ceil(box[3]), top + SMALLEST_CROP)
    return np.ascontiguousarray(frame[top:bottom, left:right])


def draw_marks(frame: Pixels, marks: Mapping[Box, str], scale_to: float | None = None) -> Pixels:
    """The frame with each box outlined and tagged, in lines that suit `scale_to` pixels."""
    picture = frame.copy()
    extent = min(scale_to or math.inf, max(frame.shape[:2]))
    thickness = max(round(extent / 250), 1)
    font, font_scale = cv2.FONT_HERSHEY_SIMPLEX, max(extent / 1200, 0.4)
    for index, (box, tag) in enumerate(marks.items()):
        colour = MARK_COLOURS[index % len(MARK_COLOURS)]
        x1, y1, x2, y2 = (round(value) for value in box)
        cv2.rectangle(picture, (x1, y1), (x2, y2), colour, thickness)
        if tag:
            (width, height), _ = cv2.getTextSize(tag, font, font_scale, 1)
            x, y = max(x1, 0), max(y1, height + 4)
            cv2.rectangle(picture, (x, y - height - 4), (x + width + 4, y), colour, cv2.FILLED)
            cv2.putText(picture, tag, (x + 2, y - 2), font, font_scale, (255, 255, 255), 1)
    return picture


def to_jpeg(picture: Pixels) -> bytes:
    bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
