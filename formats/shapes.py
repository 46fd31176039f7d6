"""The ways in which other tools write a box, and ours."""

import math
from collections.abc import Iterable

from ..memory.geometry import Box, hull, size

Point = tuple[float, float]


def tidy(number: float) -> float:
    """Without the noise of arithmetic, and an integer if it is whole."""
    return int(number) if (number := round(float(number), 6)).is_integer() else number


def xywh_to_xyxy(x: float, y: float, width: float, height: float) -> Box:
    return x, y, tidy(x + width), tidy(y + height)


def xyxy_to_xywh(box: Box) -> list[float]:
    return [tidy(value) for value in (*box[:2], *size(box))]


def around(points: Iterable[Point]) -> Box:
    return hull((x, y, x, y) for x, y in points)


def around_turned(box: Box, degrees: float, pivot: Point) -> Box:
    """The upright box around one that is turned clockwise."""
    if not degrees % 360:
        return box
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = [(x - pivot[0], y - pivot[1]) for x in box[::2] for y in box[1::2]]
    return around(
        (tidy(pivot[0] + x * cos - y * sin), tidy(pivot[1] + x * sin + y * cos)) for x, y in offsets
    )


def box_between(start: Box, end: Box, share: float, digits: int) -> Box:
    x1, y1, x2, y2 = (round(a + (b - a) * share, digits) for a, b in zip(start, end, strict=True))
    return x1, y1, x2, y2


def angle_between(start: float, end: float, share: float) -> float:
    """The short way round, as CVAT and Label Studio turn a box."""
    return tidy((start + math.remainder(end - start, 360) * share) % 360)
