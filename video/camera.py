"""How the camera moves, so that a thing's own movement can be told from the picture's."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from .reader import Pixels
from .working_copy import WorkingCopy

WIDTH = 240
GRID = 16, 12
FEWEST_POINTS = 20
STRAY = 1.0
"""Pixels, at that width, by which a point of the background may miss the common motion."""
FLAT = 1e-3
"""Optical flow's measure of texture, below which a point tells nothing."""

Steps = NDArray[np.complex128]
"""One row (a, b) for each step. With x + iy for a point, the background goes from z to az + b."""


def camera_steps(copy: WorkingCopy, samples: Sequence[int]) -> Steps:
    """From each of these frames of the copy to the next. Where it cannot be told, no motion."""
    scale = min(WIDTH / copy.footage.width, 1.0)
    small = (
        np.asarray(cv2.resize(grey, None, None, scale, scale, cv2.INTER_AREA), np.uint8)
        for grey in (cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) for _, pixels in copy.scan(samples))
    )
    steps = np.array([_step(*pair) for pair in pairwise(small)], np.complex128).reshape(-1, 2)
    steps[:, 1] /= scale
    return steps


def _step(before: Pixels, after: Pixels) -> tuple[complex, complex]:
    # An even grid, since corners crowd on the people in front.
    height, width = before.shape
    across, down = np.meshgrid(*((np.arange(n) + 0.5) / n for n in GRID))
    points = np.stack([across * width, down * height], -1).reshape(-1, 2).astype(np.float32)
    there, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), minEigThreshold=FLAT
    )
    kept = found.ravel() > 0
    if kept.sum() < FEWEST_POINTS:
        return 1, 0
    matrix, agree = cv2.estimateAffinePartial2D(
        points[kept], there[kept], ransacReprojThreshold=STRAY
    )
    if matrix is None or agree.sum() < FEWEST_POINTS:
        return 1, 0
    return complex(matrix[0, 0], matrix[1, 0]), complex(matrix[0, 2], matrix[1, 2])
