"""Every box of every track in one set of arrays, so that no check loops over boxes."""

from collections.abc import Sequence
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

from ....memory.footage import Footage
from ....memory.sampling import Span
from .findings import Sighted
from .paths import Floats, Ints, Path, areas, ious, shared_areas

Flags = NDArray[np.bool_]

EDGE = 0.15
"""In box sizes."""
EDGE_SECONDS = 0.2
FEW_ENDS = 6
STILL_THAT_BOX = 0.5
"""The IoU from which a box that was moved since is taken for the one that a person was shown."""


class BoxTable:
    """One row for each box, track by track and then by frame."""

    def __init__(self, paths: Sequence[Path], footage: Footage, span: Span | None = None) -> None:
        """With a `span`, a track that seems to end outside it was only cut off there."""
        self.paths, self.footage = paths, footage
        lengths = np.array([len(path.frames) for path in paths])
        self.track: Ints = np.repeat(np.arange(len(paths)), lengths)
        self.frame: Ints = np.concatenate([path.frames for path in paths])
        self.box: Floats = np.concatenate([path.boxes for path in paths])
        self.rows: Ints = np.arange(len(self.frame))
        self.last: Ints = (lengths.cumsum() - 1)[self.track]
        """The last row of each row's track."""
        self.first: Ints = self.last - lengths[self.track] + 1
        self.time: Floats = self.frame / footage.rate
        self.centre: Floats = (self.box[:, :2] + self.box[:, 2:]) / 2
        self.size: Floats = np.maximum(self.box[:, 2:] - self.box[:, :2], 1)
        steps = np.diff(self.frame)[np.diff(self.track) == 0]
        self.step = int(np.median(steps)) if len(steps) else 1
        """How many frames usually lie from one box to the next."""
        self._by_frame = np.argsort(self.frame, kind="stable")
        self._frames_in_order = self.frame[self._by_frame]
        self.touching = self._touching()
        """Pairs of rows whose boxes share some of a frame, each pair both ways round."""
        mine, theirs = (self.box[rows] for rows in self.touching)
        self.overlap = self.most_among_touching(ious(mine, theirs))
        self.covered = self.most_among_touching(shared_areas(mine, theirs) / areas(mine))
        self.clearness: Floats = (1.1 - self.covered) ** 2
        """How much a box is worth as a view of its own object."""
        picture = np.array([footage.width, footage.height])
        margins = np.minimum(self.box[:, :2], picture - self.box[:, 2:]) / self.size
        self.outward: Floats = np.sign(self.centre - picture / 2) * (margins < EDGE)
        """For a box at the picture's edge, the way out, across and down. Otherwise 0."""
        cuts = [b.start for a, b in pairwise(footage.segments) if a.shot != b.shot]
        bounds = np.array([0, *cuts, footage.frames])
        self.shot: Ints = bounds[:-1].searchsorted(self.frame, "right") - 1
        inside = np.minimum(self.frame - bounds[self.shot], bounds[self.shot + 1] - 1 - self.frame)
        spare = (inside - self.step + 1) / footage.rate
        start, end = span or (0, footage.frames)
        in_span = (start <= self.frame) & (self.frame <= end)
        self.stranded: Flags = ~self.outward.any(axis=1) & (spare > EDGE_SECONDS) & in_span
        """Whether a track that ended or began at this row would do so for no plain reason."""
        ends = np.concatenate([np.unique(self.first), np.unique(self.last)])
        self.untidiness = float(self.stranded[ends].sum() / (len(ends) + FEW_ENDS))
        """Near 0 for tracks that people drew, and about 0.5 for a tracker's."""

    def _touching(self) -> tuple[Ints, Ints]:
        found = [np.empty((2, 0), np.int64)]
        for apart in count(1):
            pairs = np.stack([self._by_frame[:-apart], self._by_frame[apart:]])
            pairs = pairs[:, self.frame[pairs[0]] == self.frame[pairs[1]]]
            if not pairs.size:
                break
            found.append(pairs[:, shared_areas(self.box[pairs[0]], self.box[pairs[1]]) > 0])
        one, other = np.concatenate(found, axis=1)
        return np.concatenate([one, other]), np.concatenate([other, one])

    def most_among_touching(self, values: Floats, otherwise: float = 0.0) -> Floats:
        most = np.full(len(self.rows), otherwise)
        np.maximum.at(most, self.touching[0], values)
        return most

    def boxes_in(self, seconds: float) -> int:
        return max(round(seconds * self.footage.rate / self.step), 1)

    def around(self, rows: Ints, offsets: Ints) -> tuple[Ints, Flags]:
        """For each row, those at these offsets from it, and whether they are of its track."""
        wanted = rows[:, None] + offsets
        found = wanted.clip(self.first[rows, None], self.last[rows, None])
        return found, found == wanted

    def path_of(self, row: int) -> Path:
        return self.paths[int(self.track[row])]

    def sighted(self, row: int) -> Sighted:
        path = self.path_of(row)
        return Sighted(path.id, int(self.frame[row]), path.box(row - self.first[row]))

    def rows_on(self, frame: int) -> Ints:
        first, after = self._frames_in_order.searchsorted([frame, frame + 1])
        return self._by_frame[first:after]

    def row_of(self, seen: Sighted) -> int | None:
        """Found by its place, since its track may have been split, joined or swapped since."""
        rows = self.rows_on(seen.frame)
        overlap = ious(self.box[rows], np.array(seen.box))
        if not len(rows) or overlap.max() < STILL_THAT_BOX:
            return None
        best = rows[overlap == overlap.max()].tolist()
        return int(max(best, key=lambda row: self.path_of(row).id == seen.entity))


def weighted_mean(values: Floats, weights: Floats) -> Floats:
    """Over the second axis. `values` has a third, which `weights` lacks."""
    total = np.maximum(weights.sum(axis=1), 1e-9)[:, None]
    return np.asarray(np.einsum("ij,ijk->ik", weights, values) / total)


def best_of_each(groups: Ints, scores: Floats) -> Ints:
    """The index of each group's highest score, in the order of the groups."""
    order = np.lexsort((-scores, groups))
    return order[np.unique(groups[order], return_index=True)[1]]
