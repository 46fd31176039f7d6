"""How each box follows from the one before it, and so where a track may change its object."""

import numpy as np

from .paths import Floats, Ints
from .table import BoxTable, Flags, best_of_each

STRETCH_SECONDS = 0.4
"""A track is examined at the most suspect step of each stretch this long."""
RETURN_SECONDS = 2.5
LEAST_NOISE = 0.01
"""In box sizes. Boxes drawn between keyframes have none at all."""
LEAP = 4.0
"""In the jumps that are usual around it."""
TAKEN_BACK = 0.7
NEIGHBOURS = np.array([*range(-8, 0), *range(1, 9)])


class Steps:
    """Each row describes the step that leads to it. Distances are in sizes of the box."""

    def __init__(self, table: BoxTable) -> None:
        self._table = table
        previous = np.maximum(table.rows - 1, table.first)
        self._frames = np.maximum(table.frame - table.frame[previous], 1)[:, None]
        self._moved = table.box - table.box[previous]
        self._scale = np.tile(table.size + table.size[previous], 2) / 2
        self._moved -= self._shake(self._unforeseen(np.array([-3, -2, -1, 1, 2, 3])))
        onward, backward = (self._unforeseen(np.array(by)) for by in ([-1, -2, -3], [1, 2, 3]))
        # An object that turns surprises from one side only. A jump surprises from both.
        smaller = _length(onward / self._scale) < _length(backward / self._scale)
        self._surprise = np.where(smaller[:, None], onward, backward)
        self.jump = _length(self._surprise / self._scale)
        self.shift = _length(
            (self._surprise[:, :2] + self._surprise[:, 2:]) / self._scale[:, :2] / 2
        )
        """The part of the jump that moves the box, and does not just resize it."""
        near, inside = table.around(table.rows, NEIGHBOURS)
        noise = (self.jump[near] * inside).sum(axis=1) / np.maximum(inside.sum(axis=1), 1)
        self.noise = noise + LEAST_NOISE
        self.missed = np.maximum(self._frames[:, 0] - table.step, 0) / table.footage.rate
        """Seconds without a box."""
        self.crossed = self._crossed(table.box - onward)

    def _unforeseen(self, offsets: Ints) -> Floats:
        """What is left of each step after the motion of the steps at these offsets."""
        table = self._table
        rows = (table.rows[:, None] + offsets).clip(table.first[:, None] + 1, table.last[:, None])
        speeds = (self._moved / self._frames)[rows] * (rows != table.rows[:, None])[..., None]
        # One step's motion says little about a long gap.
        foreseen = np.median(speeds, axis=1) * np.minimum(self._frames, 5 * table.step)
        return np.where((table.rows == table.first)[:, None], 0, self._moved - foreseen)

    def _shake(self, unforeseen: Floats) -> Floats:
        """What surprises in most boxes of a frame alike is the camera's doing."""
        table, shake = self._table, np.zeros_like(unforeseen)
        rows = table.rows[(table.rows > table.first) & (self._frames[:, 0] == table.step)]
        _, frame, boxes = np.unique(table.frame[rows], return_inverse=True, return_counts=True)
        middle = boxes.cumsum() - boxes + np.stack([(boxes - 1) // 2, boxes // 2])
        for axis in (0, 1):
            moved = unforeseen[rows, axis::2].mean(axis=1)
            median = moved[np.lexsort((moved, frame))][middle].mean(axis=0)
            shake[rows, axis::2] = np.where(boxes >= 3, median, 0)[frame, None]
        return shake

    def _crossed(self, expected: Floats) -> Floats:
        """The log of how much better two tracks would go on with each other's box."""
        table, (one, other) = self._table, self._table.touching

        def miss(track: Ints, box: Ints) -> Floats:
            return _length((table.box[box] - expected[track]) / self._scale[track]) + LEAST_NOISE

        gain = (miss(one, one) + miss(other, other)) / (miss(one, other) + miss(other, one))
        return table.most_among_touching(np.log(gain), otherwise=-3.0)

    def suspects(self) -> Ints:
        """The rows at which a track is examined for a change of object."""
        table = self._table
        rows = table.rows[table.rows > table.first]
        stretch = (table.time[rows] / STRETCH_SECONDS).astype(np.int64)
        groups = table.track[rows] * (stretch.max(initial=0) + 1) + stretch
        suspicion = np.log(self.jump + LEAST_NOISE) + self.crossed + 10 * self.missed
        return rows[best_of_each(groups, suspicion[rows])]

    def strays(self, rows: Ints) -> Flags:
        """Whether a box leaps away here and soon back, or back from such a leap, on its own."""
        sudden = (self.jump[rows] >= LEAP * self.noise[rows]) & (self.missed[rows] == 0)
        return np.asarray(sudden & (self.crossed[rows] < 0) & (self.undone(rows) >= TAKEN_BACK))

    def undone(self, rows: Ints) -> Floats:
        """The share of a jump that another takes back nearby: a stray box, not another object."""
        reach = self._table.boxes_in(RETURN_SECONDS)
        near, _ = self._table.around(rows, np.arange(-reach, reach + 1))
        left = _length(self._surprise[near] + self._surprise[rows, None]).min(axis=1)
        return np.asarray(1 - left / np.maximum(_length(self._surprise[rows]), 1e-9)).clip(0, 1)


def _length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(vectors**2, axis=-1)))
