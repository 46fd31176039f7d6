"""Boxes are x1, y1, x2, y2 in pixels of the upright picture."""

import math
from collections.abc import Iterable

Box = tuple[float, float, float, float]


def size(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def area(box: Box) -> float:
    width, height = size(box)
    return max(width, 0) * max(height, 0)


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def intersection(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def hull(boxes: Iterable[Box]) -> Box:
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return min(x1), min(y1), max(x2), max(y2)


def iou(a: Box, b: Box) -> float:
    shared = area(intersection(a, b))
    return shared / (area(a) + area(b) - shared) if shared else 0.0


def covered(box: Box, by: Box) -> float:
    """The share of `box` that lies inside `by`."""
    shared = area(intersection(box, by))
    return shared / area(box) if shared else 0.0


def gap(a: Box, b: Box) -> float:
    """The distance between two boxes, in sizes of the smaller one. Zero where they touch."""
    across, down = size(intersection(a, b))
    return math.hypot(min(across, 0), min(down, 0)) / max(math.sqrt(min(area(a), area(b))), 1)


def padded(box: Box, share: float) -> Box:
    width, height = size(box)
    dx, dy = width * share, height * share
    return box[0] - dx, box[1] - dy, box[2] + dx, box[3] + dy


def rounded(box: Iterable[float]) -> Box:
    x1, y1, x2, y2 = (round(float(value), 1) for value in box)
    return x1, y1, x2, y2
