"""Whether anything happens in a picture, however small it is.

Optical flow sees only what fills a fiftieth of the picture. This sees a thousandth.
"""

import cv2
import numpy as np

from .reader import Pixels

CONTRAST = 14
"""Levels, in any colour, by which a pixel must differ. A thumbnail averages noise well below it."""
FEWEST_PIXELS = 6
HABIT_SECONDS, RESTLESS = 10, 0.5
"""A place that changed in this share of the last seconds, such as a clock or leaves, is ignored."""
SURROUNDINGS = np.ones((5, 5), np.uint8)


def differing(one: Pixels, other: Pixels) -> Pixels:
    """A mask of the pixels that differ."""
    red, green, blue = cv2.split(cv2.absdiff(one, other))
    return np.asarray(cv2.max(cv2.max(red, green), blue) >= CONTRAST).view(np.uint8)


class ChangeWatch:
    """Compares with the picture at the last change, so that slow changes add up too."""

    def __init__(self, first: Pixels) -> None:
        self._settled = first
        self._second = 0
        self._this_second = np.zeros(first.shape[:2], np.uint8)
        self._habit = np.zeros(first.shape[:2])
        self._heeded = np.ones(first.shape[:2], np.uint8)

    def extent(self, thumbnail: Pixels) -> int:
        """How many pixels are new, or 0 if too few to be anything."""
        count = cv2.countNonZero(differing(thumbnail, self._settled) & self._heeded)
        return count if count >= FEWEST_PIXELS else 0

    def advance(self, thumbnail: Pixels, before: Pixels, time: float) -> bool:
        """Whether the scene has changed. If so, this is what later pictures are compared with."""
        if changed := bool(self.extent(thumbnail)):
            self._settled = thumbnail
        self._this_second |= differing(thumbnail, before)
        if int(time) > self._second:
            self._habit += (self._this_second - self._habit) / HABIT_SECONDS
            restless = cv2.dilate((self._habit > RESTLESS).view(np.uint8), SURROUNDINGS)
            # What came to rest while it was ignored is a change like any other.
            self._heeded = np.asarray(restless == 0).view(np.uint8)
            self._second, self._this_second = int(time), np.zeros_like(self._this_second)
        return changed
