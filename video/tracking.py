"""Telling where a box went, and whether two boxes look alike."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from ..memory.geometry import Box, padded, rounded, size
from .pictures import crop
from .reader import Pixels
from .working_copy import WorkingCopy

TRACKING_WIDTH = 480
MOST_STEPS = 40
GRID = 6
ROUND_TRIP_ERROR = 2.0
"""Pixels by which a point may miss its start when followed there and back."""
FEWEST_POINTS = 4
STILL_ITSELF = 0.6
"""The likeness of colours that a followed box must keep."""

Points = NDArray[np.float32]


def follow(copy: WorkingCopy, boxes: Sequence[Box], start: int, end: int) -> list[Box | None]:
    """Carry boxes from one frame to another by optical flow. None where one was lost."""
    path = copy.footage.samples_between(min(start, end), max(start, end))[
        :: 1 if start < end else -1
    ]
    frames = [*path[: -1 : max(len(path) // MOST_STEPS, 1)], end]
    scale, pictures = _shrunk(copy, frames)
    moved: list[Box | None] = [_scaled(box, scale) for box in boxes]
    for before, after in pairwise(map(_grey, pictures)):
        moved = [box and _step(box, before, after) for box in moved]
    return [box and _scaled(box, 1 / scale) for box in moved]


def trail(
    copy: WorkingCopy, boxes: Sequence[Box], frames: Sequence[int]
) -> Iterator[tuple[Box, ...]]:
    """The first frame's boxes on each further one, until one is lost or slips off its object."""
    scale, pictures = _shrunk(copy, frames)
    moved = [_scaled(box, scale) for box in boxes]
    looks = [appearance(pictures[0], box) for box in moved]
    for picture, greys in zip(pictures[1:], pairwise(map(_grey, pictures)), strict=True):
        moved = [
            there
            for box, look in zip(moved, looks, strict=True)
            if (there := _step(box, *greys)) and appearance(picture, there) @ look >= STILL_ITSELF
        ]
        if len(moved) < len(boxes):
            return
        yield tuple(_scaled(box, 1 / scale) for box in moved)


def _shrunk(copy: WorkingCopy, frames: Sequence[int]) -> tuple[float, list[Pixels]]:
    scale = min(TRACKING_WIDTH / copy.footage.width, 1.0)
    samples = [copy.footage.nearest_sample(frame) for frame in frames]
    small = {
        number: np.asarray(cv2.resize(pixels, None, fx=scale, fy=scale), np.uint8)
        for number, pixels in copy.scan(sorted(set(samples)))
    }
    return scale, [small[number] for number in samples]


def _grey(picture: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)


def _scaled(box: Box, scale: float) -> Box:
    return rounded(side * scale for side in box)


def _step(box: Box, before: Pixels, after: Pixels) -> Box | None:
    x1, y1, x2, y2 = padded(box, -0.2)
    grid = np.meshgrid(np.linspace(x1, x2, GRID), np.linspace(y1, y2, GRID))
    points = np.stack(grid, axis=-1).reshape(-1, 2).astype(np.float32)
    there, found = _flow(before, after, points)
    back, found_back = _flow(after, before, there)
    sure = found & found_back & (np.linalg.norm(back - points, axis=1) < ROUND_TRIP_ERROR)
    if sure.sum() < FEWEST_POINTS:
        return None
    dx, dy = np.median(there[sure] - points[sure], axis=0)
    return rounded((box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy))


def _flow(before: Pixels, after: Pixels, points: Points) -> tuple[Points, NDArray[np.bool_]]:
    there, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy())
    return np.asarray(there, np.float32), np.asarray(found, np.bool_).ravel()


def appearance(frame: Pixels, box: Box) -> Points:
    """Colours of the upper and lower half, scaled so that a dot product is a likeness."""
    x1, y1, x2, y2 = inner = padded(box, -0.15)
    middle = y1 + size(inner)[1] / 2
    halves = [
        cv2.calcHist(
            [cv2.cvtColor(crop(frame, half), cv2.COLOR_RGB2HSV)],
            [0, 1, 2],
            None,
            [8, 4, 4],
            [0, 180, 0, 256, 0, 256],
        ).ravel()
        for half in ((x1, y1, x2, middle), (x1, middle, x2, y2))
    ]
    return np.concatenate([np.sqrt(half / half.sum() / 2) for half in halves], dtype=np.float32)
