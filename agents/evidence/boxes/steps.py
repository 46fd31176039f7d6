"""Where a box moves, or changes its size, more suddenly than its own motion explains."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..tracks.paths import Floats, Path
from .habits import sides

SMALLEST = 0.1
"""In sides of the box."""
TREMOR = 0.02
"""No hand is taken to be steadier than this."""
SURPRISING = 2.5
NEIGHBOURHOOD = 21


@dataclass(frozen=True, eq=False)
class Step:
    at: int
    """The number of the box after it."""
    offset: Floats
    surprise: float
    """Its size, in the tremors that are usual around it."""


def steps_of(path: Path) -> list[Step]:
    if len(path.frames) < 6:
        return []
    elapsed = np.diff(path.frames)[:, None]
    speeds = np.diff(path.boxes, axis=0) / elapsed
    rows = np.arange(len(speeds))[:, None]
    nearest = (rows - 2).clip(0, len(speeds) - 5) + np.arange(5)
    usual = np.median(speeds[nearest[nearest != rows].reshape(-1, 4)], axis=1)
    offsets = (speeds - usual) * elapsed
    sizes = np.abs(offsets) / sides((path.boxes[1:] + path.boxes[:-1]) / 2)
    large = np.flatnonzero(_typical(sizes) >= SMALLEST)
    if not len(large):
        return []
    tremor = (
        scipy.ndimage.percentile_filter(sizes, 70, size=(NEIGHBOURHOOD, 1), mode="mirror") + TREMOR
    )
    surprises = _typical(sizes / tremor)
    return [
        Step(at + 1, offsets[at], float(surprises[at]))
        for at in large.tolist()
        if surprises[at] >= SURPRISING
    ]


def _typical(corners: Floats) -> Floats:
    return np.asarray(np.sqrt((corners**2).mean(axis=-1)))
