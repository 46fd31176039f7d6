"""A track's boxes, as immutable arrays outside the state.

They are cut into runs, one for each block of frames. The state lists a track's runs, and a dense
run only by its digest. So reading or changing some frames costs only their runs.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .blobs import Blobs
from .record import Json
from .scene import FrameBox, Placed

BLOCK = 256
"""Frames. Stored writes are replayed with it, so it belongs to the format."""
MOST_INLINE = 8
"""A run of so few boxes stands in the state itself."""
NO_END = 2**62

Rows = NDArray[np.float64]
"""One for each box: frame, x1, y1, x2, y2."""
StoredRun = list[Any]


class _Run(NamedTuple):
    first: int
    last: int
    size: int
    content: str | list[list[float]] | Rows
    """A digest, or its rows."""


def _runs_of(rows: Rows) -> list[_Run]:
    parts = np.split(rows, np.flatnonzero(np.diff(rows[:, 0] // BLOCK)) + 1) if len(rows) else []
    return [_Run(int(part[0, 0]), int(part[-1, 0]), len(part), part) for part in parts]


class Boxes(Sequence[FrameBox]):
    """In the order of their frames, one a frame. Nothing is loaded until it is asked for."""

    def __init__(self, runs: Iterable[Sequence[Any]], blobs: Blobs) -> None:
        self._runs, self._blobs = [_Run(*run) for run in runs], blobs

    @classmethod
    def of(cls, boxes: Iterable[FrameBox], blobs: Blobs) -> Self:
        return cls.of_rows([(seen.frame, *seen.box) for seen in boxes], blobs)

    @classmethod
    def of_rows(cls, rows: ArrayLike, blobs: Blobs) -> Self:
        """Of two rows for one frame, the first counts."""
        table = np.asarray(rows, dtype=np.float64).reshape(-1, 5)
        return cls(_runs_of(table[np.unique(table[:, 0], return_index=True)[1]]), blobs)

    def stored(self) -> list[StoredRun]:
        return [[*run[:3], self._stored_content(run)] for run in self._runs]

    def _stored_content(self, run: _Run) -> object:
        if not isinstance(run.content, np.ndarray):
            return run.content
        if run.size <= MOST_INLINE:
            return run.content.tolist()
        # Column by column, which packs better.
        return self._blobs.put(run.content.astype("<f8").tobytes(order="F"))

    def _rows_of(self, run: _Run) -> Rows:
        if isinstance(run.content, str):
            return np.frombuffer(self._blobs.get(run.content), "<f8").reshape(-1, 5, order="F")
        return np.asarray(run.content, dtype=np.float64)

    @cached_property
    def rows(self) -> Rows:
        self._blobs.load(run.content for run in self._runs if isinstance(run.content, str))
        return np.concatenate([np.empty((0, 5)), *map(self._rows_of, self._runs)])

    @property
    def frames(self) -> NDArray[np.int64]:
        return self.rows[:, 0].astype(np.int64)

    @property
    def corners(self) -> Rows:
        return self.rows[:, 1:]

    @property
    def extent(self) -> tuple[int, int] | None:
        return (self._runs[0].first, self._runs[-1].last) if self._runs else None

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(run.size for run in self._runs)]

    def count_before(self, frame: int) -> int:
        at = bisect_left(self._runs, frame, key=lambda run: run.last)
        if at == len(self._runs) or frame <= self._runs[at].first:
            return self._offsets[at]
        return self._offsets[at] + int(np.searchsorted(self._rows_of(self._runs[at])[:, 0], frame))

    def between(self, start: int, end: int = NO_END) -> "Boxes":
        """Those from `start` to `end`, inclusive."""
        runs = []
        for run in self._runs[bisect_left(self._runs, start, key=lambda run: run.last) :]:
            if run.first > end:
                break
            if start <= run.first and run.last <= end:
                runs.append(run)
            else:
                rows = self._rows_of(run)
                runs += _runs_of(rows[(start <= rows[:, 0]) & (rows[:, 0] <= end)])
        return Boxes(runs, self._blobs)

    def without(self, start: int, end: int = NO_END) -> "Boxes":
        return self.between(0, start - 1).over(self.between(end + 1))

    def over(self, other: "Boxes") -> "Boxes":
        """Both together. Where both have a box on a frame, this one's stays."""
        by_block = {run.first // BLOCK: run for run in other._runs}
        for run in self._runs:
            if under := by_block.get(block := run.first // BLOCK):
                both = np.concatenate([self._rows_of(run), other._rows_of(under)])
                (run,) = Boxes.of_rows(both, self._blobs)._runs
            by_block[block] = run
        return Boxes((by_block[block] for block in sorted(by_block)), self._blobs)

    def __len__(self) -> int:
        return self._offsets[-1]

    def __iter__(self) -> Iterator[FrameBox]:
        return map(_frame_box, self.rows.tolist())

    @overload
    def __getitem__(self, at: int) -> FrameBox: ...
    @overload
    def __getitem__(self, at: slice) -> "Boxes": ...
    def __getitem__(self, at: int | slice) -> "FrameBox | Boxes":
        if isinstance(at, slice):
            places = range(len(self))[at]
            if places and places.step == 1:
                return self.between(self[places[0]].frame, self[places[-1]].frame)
            return Boxes.of_rows(self.rows[at] if places else [], self._blobs)
        at = range(len(self))[at]
        run = bisect_right(self._offsets, at) - 1
        return _frame_box(self._rows_of(self._runs[run])[at - self._offsets[run]].tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def _frame_box(row: list[float]) -> FrameBox:
    frame, x1, y1, x2, y2 = row
    return FrameBox(frame=int(frame), box=(x1, y1, x2, y2))


@dataclass(frozen=True)
class StoredTrack(Placed):
    """A row of the memory's entities: where one is. What it is, is said by its claims."""

    id: str
    score: float | None
    boxes: Boxes
    proposed: bool
    """By a verifier. It is not in the graph until it is accepted."""

    @classmethod
    def of(cls, row: Json, blobs: Blobs) -> Self:
        return cls(row["id"], row["score"], Boxes(row["runs"], blobs), row.get("proposed", False))

    @property
    def extent(self) -> tuple[int, int] | None:
        return self.boxes.extent

    def count_before(self, frame: int) -> int:
        return self.boxes.count_before(frame)

    def boxes_between(self, start: int, end: int) -> Boxes:
        return self.boxes.between(start, end)
