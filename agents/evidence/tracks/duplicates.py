"""One object under two ids at once."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from .constraints import Constraints
from .findings import Finding, Join, Outcome
from .paths import Ints, ious
from .sides import Features, Witnessed
from .weights import SUREST, Weights, log_odds

NEAR = 0.35
"""The median IoU from which two tracks are weighed as duplicates."""


class Duplicates:
    """Pairs of tracks that lie on each other for most of the time that they share."""

    def __init__(self, known: Witnessed, said: Constraints) -> None:
        self._table = table = known.table
        one, other = table.touching
        near = (one < other) & (ious(table.box[one], table.box[other]) >= NEAR)
        firsts = np.unique([table.first[one[near]], table.first[other[near]]], axis=1)
        firsts = firsts[:, ~said.told_apart(*((rows, table.last[rows]) for rows in firsts))]
        shown, measured = [], []
        for a, b in firsts.T.tolist():
            rows = self._side_by_side(a, b)
            overlap = ious(*table.box[rows])
            if np.median(overlap) >= NEAR:
                seen = known.looks.known[rows[0]]
                shown.append(rows[:, (overlap + 0.1 * seen).argmax()])
                shorter = min(table.last[a] - a, table.last[b] - b) + 1
                measured.append([*np.quantile(overlap, [0.1, 0.5]), len(overlap), shorter])
        self.shown: Ints = np.array(shown, np.int64).reshape(-1, 2)
        least, usual, self._shared, self._shorter = np.array(measured).reshape(-1, 4).T
        self._usual = usual
        self.features: Features = {
            "least_overlap": least,
            "usual_overlap": usual,
            "shared": self._shared / self._shorter,
        }

    def _side_by_side(self, a: int, b: int) -> Ints:
        of_a, of_b = (self._table.path_of(row).frames for row in (a, b))
        _, in_a, in_b = np.intersect1d(of_a, of_b, assume_unique=True, return_indices=True)
        return np.stack([a + in_a, b + in_b])

    def findings(self, weights: Weights) -> Iterator[Finding]:
        table = self._table
        chances = SUREST * expit(log_odds(weights["duplicate"], self.features))
        for at, chance in enumerate(chances.tolist()):
            rows = sorted(
                self.shown[at].tolist(), key=lambda row: table.first[row] - table.last[row]
            )
            kept, extra = map(table.path_of, rows)
            yield Finding(
                kind="identity",
                check="duplicate",
                start=max(kept.start, extra.start),
                end=min(kept.end, extra.end),
                sightings=tuple(map(table.sighted, rows)),
                outcomes={
                    "yes": Outcome(chance, (Join(extra.id, into=kept.id),)),
                    "no": Outcome(1 - chance),
                },
                stake=float(self._shorter[at] - self._shared[at] / 2),
                reason=f"{kept.id} and {extra.id} lie on each other on {self._shared[at]:.0f} "
                f"frames, with {self._usual[at]:.0%} of their area in common",
            )
