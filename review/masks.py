"""Masks as the page draws them."""

import cv2
import numpy as np

from ..memory.masks import Mask
from ..memory.record import Record
from ..memory.state import Memory


class FrameMasks(Record):
    revision: int
    paths: dict[str, str]
    """By entity."""


def frame_masks(memory: Memory, frame: int) -> FrameMasks:
    paths = {
        key: path_of(mask)
        for key, track in memory.entities.items()
        if track.extent and track.extent[0] <= frame <= track.extent[1]
        for mask in track.boxes_between(frame, frame).masks.values()
    }
    return FrameMasks(revision=memory.revision, paths=paths)


def path_of(mask: Mask) -> str:
    """An SVG path through the pixels on its edges, to be filled by the rule `evenodd`."""
    pixels = np.ascontiguousarray(mask.bitmap(), np.uint8)
    edges, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return "".join(f"M{' '.join(map(str, edge.ravel().tolist()))}Z" for edge in edges)
