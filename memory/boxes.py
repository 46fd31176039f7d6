"""A track's boxes, as immutable arrays outside the state.

They are cut into runs, one for each block of frames. The state lists a track's runs, and a dense
run only by its digest. So reading or changing some frames costs only their runs.

A mask belongs to a box, and a run's masks are a second blob. So they go wherever their boxes go.
"""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .blobs import Blobs
from .geometry import iou
from .masks import FITS, Mask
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
Masks = Mapping[int, Mask]
"""By frame."""


class _Run(NamedTuple):
    first: int
    last: int
    size: int
    content: str | list[list[float]] | Rows
    """A digest, or its rows."""
    masks: str | Masks | None = None
    """A digest, or the masks. Until the run is stored, those of other frames may be among them."""


def without_masks(row: Json) -> Json:
    """An entity's row as far as any claim is concerned."""
    return row | {"runs": [run[:4] for run in row["runs"]]}


def _runs_of(rows: Rows, masks: str | Masks | None = None) -> list[_Run]:
    parts = np.split(rows, np.flatnonzero(np.diff(rows[:, 0] // BLOCK)) + 1) if len(rows) else []
    return [_Run(int(part[0, 0]), int(part[-1, 0]), len(part), part, masks) for part in parts]


class Boxes(Sequence[FrameBox]):
    """In the order of their frames, one a frame. Nothing is loaded until it is asked for.

    Its items are bare boxes: `masks` and `with_masks` give the rest.
    """

    def __init__(self, runs: Iterable[Sequence[Any]], blobs: Blobs) -> None:
        self._runs, self._blobs = [_Run(*run) for run in runs], blobs

    @classmethod
    def of(cls, boxes: Iterable[FrameBox], blobs: Blobs) -> Self:
        boxes = list(boxes)
        masks = {seen.frame: seen.mask for seen in boxes if seen.mask}
        return cls.of_rows([(seen.frame, *seen.box) for seen in boxes], blobs, masks)

    @classmethod
    def of_rows(cls, rows: ArrayLike, blobs: Blobs, masks: Masks | None = None) -> Self:
        """Of two rows for one frame, the first counts."""
        table = np.asarray(rows, dtype=np.float64).reshape(-1, 5)
        return cls(_runs_of(table[np.unique(table[:, 0], return_index=True)[1]], masks), blobs)

    def stored(self) -> list[StoredRun]:
        return [[*r[:3], self._stored_content(r), *self._stored_masks(r)] for r in self._runs]

    def _stored_content(self, run: _Run) -> object:
        if not isinstance(run.content, np.ndarray):
            return run.content
        if run.size <= MOST_INLINE:
            return run.content.tolist()
        # Column by column, which packs better.
        return self._blobs.put(run.content.astype("<f8").tobytes(order="F"))

    def _stored_masks(self, run: _Run) -> list[str]:
        if isinstance(run.masks, str) and not isinstance(run.content, np.ndarray):
            return [run.masks]
        listed = [[frame, *mask.size, mask.counts] for frame, mask in self._masks_of(run).items()]
        return [self._blobs.put(json.dumps(listed).encode())] if listed else []

    def _masks_of(self, run: _Run) -> Masks:
        if not run.masks:
            return {}
        frames = self._rows_of(run)[:, 0].astype(int).tolist()
        if not isinstance(run.masks, str):
            return {frame: run.masks[frame] for frame in frames if frame in run.masks}
        own = set(frames)
        return {
            frame: Mask.model_construct(size=(height, width), counts=counts)
            for frame, height, width, counts in json.loads(self._blobs.get(run.masks))
            if frame in own
        }

    @property
    def has_masks(self) -> bool:
        return any(map(self._masks_of, self._runs))

    @cached_property
    def masks(self) -> Masks:
        self._blobs.load(run.masks for run in self._runs if isinstance(run.masks, str))
        return {frame: mask for run in self._runs for frame, mask in self._masks_of(run).items()}

    def with_masks(self) -> Iterator[FrameBox]:
        masks = self.masks
        return (_frame_box(row, masks.get(int(row[0]))) for row in self.rows.tolist())

    def masked(self, masks: Mapping[int, Mask | None]) -> "Boxes":
        """The same boxes, with these masks on these frames. None takes one away."""
        blocks, runs = {frame // BLOCK for frame in masks}, list(self._runs)
        for at, run in enumerate(runs):
            if run.first // BLOCK in blocks:
                wanted = {f: mask for f, mask in {**self._masks_of(run), **masks}.items() if mask}
                runs[at] = run._replace(masks=wanted)
        return Boxes(runs, self._blobs)

    def masks_lost_in(self, later: "Boxes", start: int, end: int) -> dict[str, int]:
        """For the log: how many of the masks on these frames are gone, if any."""
        lost = self.between(start, end).masks.keys() - later.between(start, end).masks.keys()
        return {"masks_lost": len(lost)} if lost else {}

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
                runs += _runs_of(rows[(start <= rows[:, 0]) & (rows[:, 0] <= end)], run.masks)
        return Boxes(runs, self._blobs)

    def without(self, start: int, end: int = NO_END) -> "Boxes":
        return self.between(0, start - 1).over(self.between(end + 1))

    def over(self, other: "Boxes") -> "Boxes":
        """Both together. Where both have a box on a frame, this one's stays.

        If it has no mask it takes the other's, unless that no longer fits.
        """
        by_block = {run.first // BLOCK: run for run in other._runs}
        for run in self._runs:
            if under := by_block.get(block := run.first // BLOCK):
                rows, below = self._rows_of(run), other._rows_of(under)
                masks = {
                    **_still_fitting(other._masks_of(under), below, rows),
                    **self._masks_of(run),
                }
                (run,) = Boxes.of_rows(np.concatenate([rows, below]), self._blobs, masks)._runs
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
            return Boxes.of_rows(self.rows[at] if places else [], self._blobs, self.masks)
        at = range(len(self))[at]
        run = bisect_right(self._offsets, at) - 1
        return _frame_box(self._rows_of(self._runs[run])[at - self._offsets[run]].tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def _still_fitting(masks: Masks, old: Rows, new: Rows) -> Masks:
    if not masks:
        return masks
    before, after = ({int(f): (a, b, c, d) for f, a, b, c, d in r.tolist()} for r in (old, new))
    return {
        frame: mask
        for frame, mask in masks.items()
        # A box may have been drawn around more than shows, and so never have fitted its mask.
        if (box := after.get(frame)) is None or iou(box, before[frame]) >= FITS or mask.fits(box)
    }


def _frame_box(row: list[float], mask: Mask | None = None) -> FrameBox:
    frame, x1, y1, x2, y2 = row
    return FrameBox(frame=int(frame), box=(x1, y1, x2, y2), mask=mask)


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
