"""What the boxes look like, a few times a second."""

from collections.abc import Mapping

import cv2
import numpy as np
import scipy

from ....memory.geometry import Box
from ....video.pictures import crop
from ....video.reader import Pixels
from .paths import Floats, Ints
from .table import BoxTable

SIDE = 48
BANDS = 4
"""From top to bottom: on a person, head, chest, hips and legs."""
BINS = np.array([8, 4, 4])
COLOURS = BANDS * int(BINS.prod())
HSV_RANGE = np.array([180, 256, 256])
MIDDLE = np.exp(-0.5 * (np.linspace(-0.5, 0.5, SIDE) / 0.22) ** 2)
"""A column's weight. The sides of a box are mostly background."""
ALIKE_ANYWAY = 0.05
"""Keeps the looks of a file with one object from being all noise once their mean is taken off."""

Vectors = Mapping[int, Mapping[Box, Floats]]
"""By frame and box, which no change of ids alters."""


def colours(picture: Pixels, box: Box) -> Floats:
    """A histogram for each band of the box, as a vector of length 1."""
    small = cv2.resize(crop(picture, box), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    hue, saturation, value = (cv2.cvtColor(small, cv2.COLOR_RGB2HSV) * BINS // HSV_RANGE).T
    band = np.arange(SIDE) * BANDS // SIDE
    cells = ((band * BINS[0] + hue) * BINS[1] + saturation) * BINS[2] + value
    counts = np.bincount(cells.ravel(), MIDDLE.repeat(SIDE), COLOURS)
    return np.asarray(np.sqrt(counts / counts.sum()))


class Looks:
    """The colours by row of a table, less the file's mean: what sets an object apart."""

    def __init__(self, table: BoxTable, vectors: Vectors) -> None:
        rows = np.flatnonzero(np.isin(table.frame, list(vectors)))
        places = zip(
            rows.tolist(), table.frame[rows].tolist(), table.box[rows].tolist(), strict=True
        )
        found = {
            row: vector
            for row, frame, box in places
            if (vector := vectors[frame].get(tuple(box))) is not None
        }
        self.known = np.isin(table.rows, list(found))
        self._index = np.maximum(self.known.cumsum() - 1, 0)
        self._vectors = np.array(list(found.values()) or [np.zeros(1)], np.float32)
        if found:
            self._vectors -= np.average(self._vectors, 0, table.clearness[self.known])

    def mean(self, rows: Ints, weights: Floats) -> tuple[Floats, Floats]:
        """The mean look of each line of rows, and how far it can be relied on, from 0 to 1."""
        weights = weights * self.known[rows]
        line, place = weights.nonzero()
        total = weights.sum(axis=1)
        shares = scipy.sparse.csr_array(
            (
                (weights[line, place] / total[line]).astype(np.float32),
                (line, self._index[rows[line, place]]),
            ),
            (len(rows), len(self._vectors)),
        )
        return shares @ self._vectors, total / (total + 0.1)

    def unlike(self, rows: Ints, looks: Floats) -> Floats:
        """How far each row of a line is from the line's look. 1 where nothing was seen."""
        found = np.ones(rows.shape)
        line, place = self.known[rows].nonzero()
        found[line, place] = contrast(self._vectors[self._index[rows[line, place]]], looks[line])
        return found


def distance(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", a - b, a - b))


def contrast(a: Floats, b: Floats) -> Floats:
    """0 for the same look, and about 1 for two objects of the file taken at random."""
    lengths = np.einsum("ij,ij->i", a, a) + np.einsum("ij,ij->i", b, b)
    return np.asarray(distance(a, b) / (lengths + ALIKE_ANYWAY))
