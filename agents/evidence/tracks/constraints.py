"""What people have said about who is who, as rows of the boxes that they were shown."""

from collections.abc import Iterable

import numpy as np

from .findings import Answered
from .paths import Ints
from .table import BoxTable, Flags

Spans = tuple[Ints, Ints]
"""Two rows for each stretch of a track: its ends, in either order."""


def option(candidate: int) -> str:
    """The answer that picks a candidate, counted from 0."""
    return str(candidate + 1) if candidate else "yes"


class Constraints:
    def __init__(self, table: BoxTable, answered: Iterable[Answered]) -> None:
        self._same: list[tuple[int, int]] = []
        self._different: list[tuple[int, int]] = []
        for earlier in answered:
            if earlier.kind != "identity":
                continue
            subject, *candidates = map(table.row_of, earlier.sightings)
            for place, row in enumerate(candidates):
                picked = earlier.answer == option(place)
                if subject is not None and row is not None:
                    (self._same if picked else self._different).append((subject, row))
                if picked:
                    break  # A later candidate may be the same object too.
        self._table = table

    def vouched_for(self, rows: Ints) -> Flags:
        """Whether the step to each row lies between two boxes that were called one object."""
        settled = np.zeros(len(self._table.rows), np.bool_)
        for first, last in map(sorted, self._same):
            if self._table.track[first] == self._table.track[last]:
                settled[first + 1 : last + 1] = True
        return settled[rows]

    def told_apart(self, one: Spans, other: Spans) -> Flags:
        found = np.zeros(len(one[0]), np.bool_)
        (a, b), (c, d) = np.sort(one, axis=0), np.sort(other, axis=0)
        for pair in self._different:
            for x, y in (pair, pair[::-1]):
                found |= (a <= x) & (x <= b) & (c <= y) & (y <= d)
        return found
