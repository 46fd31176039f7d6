"""Other tools' polygons and run lengths as masks. What is not a sound one gives None."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pycocotools import mask as rle

from ..memory import limits
from ..memory.masks import Mask

UNREADABLE = "outlines that cannot be read as masks are kept as they are, for"
LONGEST_OUTLINE = 1_000_000
"""Pixels. pycocotools takes memory for each, and does not survive running out."""


def mask_of_polygons(polygons: Sequence[Any], width: int, height: int) -> Mask | None:
    """Each is x, y, x, y, ... The pixels are those that pycocotools gives."""
    try:
        rings = [np.asarray(points, np.float64).reshape(-1, 2) for points in polygons]
    except (TypeError, ValueError, OverflowError):
        return None
    rings = [ring for ring in rings if len(ring) > 2]
    if not (rings and all((abs(ring) <= limits.COORDINATE).all() for ring in rings)):
        return None
    length = sum(abs(ring - np.roll(ring, 1, axis=0)).sum() for ring in rings)
    if length > LONGEST_OUTLINE or not is_picture(width, height):
        return None
    flat = [ring.ravel().tolist() for ring in rings]
    return _filled(rle.merge(rle.frPyObjects(flat, height, width))["counts"], width, height)  # type: ignore[arg-type]  # It takes floats too.


def mask_of_counts(counts: Any, width: int, height: int) -> Mask | None:
    """COCO's, which run down the columns: compressed, or a list."""
    if isinstance(counts, list) and is_picture(width, height) and _add_up(counts, width * height):
        listed: Any = {"size": [height, width], "counts": counts}
        counts = rle.frPyObjects(listed, height, width)["counts"]
    return _filled(counts, width, height) if is_picture(width, height) else None


def mask_of_patch(
    counts: list[int], patch: tuple[int, int, int, int], width: int, height: int
) -> Mask | None:
    """CVAT's, which run along the rows of a `patch`: left, top, width and height."""
    left, top, across, down = patch
    sound = is_picture(width, height) and is_picture(across, down) and min(left, top) >= 0
    if not (sound and _add_up(counts, across * down)):
        return None
    inside = np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(down, across)
    bitmap = np.zeros((height, width), bool, order="F")
    place = bitmap[top : top + down, left : left + across]
    place[:] = inside[: place.shape[0], : place.shape[1]]
    return Mask.of(bitmap) if place.any() else None


def patch_of(mask: Mask) -> tuple[list[int], tuple[int, int, int, int]]:
    """The inverse of `mask_of_patch`. The first count is of pixels outside the mask."""
    left, top, right, bottom = map(int, mask.bounds)
    pixels = mask.bitmap()[top:bottom, left:right].ravel()
    changes = np.flatnonzero(np.diff(pixels, prepend=False))
    counts: list[int] = np.diff(changes, prepend=0, append=len(pixels)).tolist()
    return counts, (left, top, right - left, bottom - top)


def is_picture(width: int, height: int) -> bool:
    return min(width, height) > 0 and width * height <= limits.PIXELS


def _add_up(counts: list[Any], pixels: int) -> bool:
    return all(isinstance(n, int) and n >= 0 for n in counts) and sum(counts) == pixels


def _filled(counts: Any, width: int, height: int) -> Mask | None:
    try:
        mask = Mask(size=(height, width), counts=counts)
    except ValueError:
        return None
    return mask if mask.area else None
