"""The tracks beside the detections: which detection is whose, frame by frame."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from threading import Lock

import numpy as np
import scipy

from ....memory.footage import Footage
from ....memory.sampling import Sampling
from ....video.copy_writer import RATE
from ..tracks.paths import Floats, Ints, Path, areas, ious, shared_areas
from .habits import Habits, Pair, sides, spread
from .suspicions import Suspicion
from .witnesses import Sight, Witnesses

SAME_PLACE = 0.5
NOBODY = -1
FOLLOWED = 0.35
"""The detector follows a track if it finds this share of the boxes that are in plain view."""
HIDDEN = 0.5
BEAT = 1 / RATE
"""Seconds between two watched frames."""
_NOTHING = Sight((), np.empty(0), np.empty((0, 4)))

Examined = tuple[str | None, int, int]
"""A track's id, or None for what is missing, and the frames."""


def row_of(path: Path, frame: int) -> int:
    return int(path.frames.searchsorted(frame))


def box_on(path: Path, frame: int) -> Floats:
    """On a frame where the track has one."""
    return np.asarray(path.boxes[row_of(path, frame)])


@dataclass(frozen=True, eq=False)
class Moment:
    """One frame. Detections are drawn as the file would draw them."""

    paths: list[Path]
    boxes: Floats
    sight: Sight
    owners: Ints
    """For each detection, its place in `paths`, or NOBODY."""
    fits: Floats
    """For each of `paths`, the IoU with its detection, or 0."""

    def fit_of(self, path: Path) -> float:
        return float(self.fits[self.paths.index(path)]) if path in self.paths else 0.0

    def others(self, path: Path | None) -> Floats:
        return self.boxes[[other is not path for other in self.paths]]

    def cover(self, box: Floats, path: Path | None) -> float:
        """The share of a box that lies within other tracks' boxes."""
        shared = shared_areas(self.others(path), box).sum()
        return min(float(shared / max(float(areas(box)), 1e-9)), 1.0)

    def open_to(self, path: Path | None, words: frozenset[str]) -> tuple[Floats, Floats]:
        """Boxes and scores of the detections of these kinds that are no other track's."""
        taken = [
            word in words and (owner == NOBODY or self.paths[owner] is path)
            for word, owner in zip(self.sight.words, self.owners.tolist(), strict=True)
        ]
        return self.sight.boxes[taken], self.sight.scores[taken]


@dataclass(frozen=True)
class Acquaintance:
    """How well the detector knows one track."""

    words: frozenset[str]
    """What it may call it. It knows no hand, but steadily calls one a person."""
    found: float
    """The share of the track's boxes in plain view that it finds."""
    absent: bool = False
    """It knows the label, and all but never finds the track. That is for `exist` to ask."""

    @property
    def followed(self) -> bool:
        return self.found >= FOLLOWED


class Scene:
    """Frames are matched when they are asked for, so a re-check costs what it looks at."""

    def __init__(self, paths: Sequence[Path], witnesses: Witnesses, footage: Footage) -> None:
        self.paths, self.witnesses, self.footage = list(paths), witnesses, footage
        self.sampling = footage.sampling or Sampling()
        self.motion = witnesses.motion
        self._spans = np.array([(path.start, path.end) for path in paths]).reshape(-1, 2)
        self._cuts = [b.start for a, b in pairwise(footage.segments) if a.shot != b.shot]
        self._moments: dict[int, Moment] = {}
        self._acquaintances: dict[Path, Acquaintance] = {}
        self.suspected: dict[Examined, list[Suspicion]] = {}
        self._suspecting = Lock()

    def once(self, key: Examined, lazy: Iterable[Suspicion]) -> list[Suspicion]:
        """Two verifiers need the same side by side, and again after an answer that moved no box."""
        with self._suspecting:
            if key not in self.suspected:
                self.suspected[key] = list(lazy)
            return self.suspected[key]

    def table(self, name: str) -> str:
        """The same signals weigh differently where no detector could have contradicted them."""
        return name if self.witnesses.sights else f"{name}_without_detector"

    def frames_in(self, seconds: float) -> int:
        return max(round(seconds * self.footage.rate), 1)

    def during(self, start: int, end: int) -> list[Path]:
        there = (self._spans[:, 0] <= end) & (self._spans[:, 1] >= start)
        return [self.paths[at] for at in np.flatnonzero(there)]

    def watched(self, start: int, end: int) -> Sequence[int]:
        frames = self.witnesses.frames
        return frames[bisect_left(frames, start) : bisect_right(frames, end)]

    def watched_beside(self, frame: int, way: int) -> int | None:
        """The watched frame before or after a watched one."""
        at = bisect_left(self.witnesses.frames, frame) + way
        return self.witnesses.frames[at] if 0 <= at < len(self.witnesses.frames) else None

    def watched_on(self, path: Path, start: int, end: int) -> list[int]:
        """The watched frames on which the track has a box of its own."""
        frames = np.array(self.watched(max(start, path.start), min(end, path.end)), np.int64)
        return [
            int(frame) for frame in frames[path.frames[path.frames.searchsorted(frames)] == frames]
        ]

    def labelled(self, start: int, end: int) -> Ints:
        """The frames on which this file would have a box. A sparse file stays sparse."""
        if self.sampling.step == 1:
            return np.arange(start, end + 1)
        return self._keys[self._keys.searchsorted(start) : self._keys.searchsorted(end, "right")]

    @cached_property
    def _keys(self) -> Ints:
        listed = [np.arange(first, last + 1) for first, last in self.sampling.labelled]
        return np.unique(np.concatenate([*listed, *(path.frames for path in self.paths)]))

    def shot_of(self, frame: int) -> tuple[int, int]:
        """First and last frame of the shot, as far as the file labels it."""
        at = bisect_right(self._cuts, frame)
        first, last = self._labelled_span
        return (
            max(self._cuts[at - 1], first) if at else first,
            min(self._cuts[at] - 1, last) if at < len(self._cuts) else last,
        )

    @cached_property
    def _labelled_span(self) -> tuple[int, int]:
        """Where several tracks end together and none goes on, the labelling ended."""
        starts, ends = self._spans.T
        return (
            int(starts.min()) if (starts == starts.min()).sum() > 1 else 0,
            int(ends.max()) if (ends == ends.max()).sum() > 1 else self.footage.frames - 1,
        )

    def clipped(self, boxes: Floats) -> Floats:
        return boxes.clip(self.habits.limits[[0, 1, 0, 1]], self.habits.limits[[2, 3, 2, 3]])

    def at_edge(self, box: Floats) -> bool:
        size = np.array([self.footage.width, self.footage.height])
        return bool(min(*(box[:2] / size), *(1 - box[2:] / size)) < 0.01)

    def tips_near(self, box: Floats, path: Path) -> int:
        """How many other tracks start or end about here in mid-video, as they do at a door."""
        tips, owners = self._tips
        near = (np.abs(tips - box) < sides(box) * (1.2, 0.3, 1.2, 0.3)).all(axis=1)
        return sum(owners[at] is not path for at in np.flatnonzero(near))

    @cached_property
    def _tips(self) -> tuple[Floats, list[Path]]:
        tips = [
            (path.boxes[row], path)
            for path in self.paths
            for row in (0, -1)
            if path.frames[row] not in self.shot_of(int(path.frames[row]))
            and not self.at_edge(path.boxes[row])
        ]
        return np.array([box for box, _ in tips]).reshape(-1, 4), [path for _, path in tips]

    def words_for(self, label: str) -> frozenset[str]:
        return frozenset(word for word, meant in self.witnesses.meanings.items() if label in meant)

    def at(self, frame: int) -> Moment:
        if frame not in self._moments:
            sight = self.habits.redrawn(self.witnesses.sights.get(frame, _NOTHING))
            self._moments[frame] = self._matched(frame, sight, SAME_PLACE)
        return self._moments[frame]

    def _matched(self, frame: int, sight: Sight, least: float) -> Moment:
        there = {
            path: box
            for path in self.during(frame, frame)
            if (box := self._box_on(path, frame)) is not None
        }
        paths, boxes = list(there), np.array(list(there.values())).reshape(-1, 4)
        overlap = ious(boxes[:, None], sight.boxes[None])
        meant = [self.witnesses.meanings.get(word, ()) for word in sight.words]
        named = np.array([[path.label in labels for labels in meant] for path in paths])
        worth = overlap * (overlap >= least) * (1 + sight.scores + named.reshape(overlap.shape))
        owners, fits = np.full(len(meant), NOBODY), np.zeros(len(paths))
        for row, column in zip(
            *scipy.optimize.linear_sum_assignment(worth, maximize=True), strict=True
        ):
            if worth[row, column]:
                owners[column], fits[row] = row, overlap[row, column]
        return Moment(paths, boxes, sight, owners, fits)

    def _box_on(self, path: Path, frame: int) -> Floats | None:
        at = int(path.frames.searchsorted(frame))
        if path.frames[at] == frame:
            return np.asarray(path.boxes[at])
        before, after = path.frames[at - 1 : at + 1].tolist()
        return path.boxes_at(np.array(frame)) if self.sampling.bridges(before, after) else None

    @cached_property
    def habits(self) -> Habits:
        pairs = []
        for frame in spread(self.witnesses.frames if self.witnesses.sights else ()):
            seen = self._matched(frame, self.witnesses.sights[frame], 0.4)
            pairs += [
                Pair(word, seen.paths[owner].id, found, seen.boxes[owner])
                for word, owner, found in zip(
                    seen.sight.words, seen.owners, seen.sight.boxes, strict=True
                )
                if owner != NOBODY
            ]
        return Habits.of(self.paths, pairs, self.footage)

    @cached_property
    def keeps_hidden(self) -> bool:
        """Whether the file has boxes that lie within others'. Some files drop those."""
        frames = spread(self.labelled(self._spans.min(), self._spans.max()).tolist(), 40)
        moments = [self._matched(frame, _NOTHING, 1) for frame in frames]
        covers = [m.cover(box, p) for m in moments for p, box in zip(m.paths, m.boxes, strict=True)]
        return bool(covers and np.mean(np.greater(covers, 0.8)) >= 0.02)

    def acquaintance(self, path: Path) -> Acquaintance:
        if not path.id:
            return Acquaintance(self.words_for(path.label), 1.0)  # It is made of detections.
        if not self.witnesses.sights:
            return Acquaintance(frozenset(), 0.0)
        if path not in self._acquaintances:
            frames = spread(self.watched_on(path, path.start, path.end), 30)
            words: Counter[str] = Counter()
            chances = 0
            for moment in map(self.at, frames):
                place = moment.paths.index(path)
                mine = [moment.sight.words[at] for at in np.flatnonzero(moment.owners == place)]
                words.update(mine)
                chances += bool(mine) or moment.cover(moment.boxes[place], path) < HIDDEN
            usual = {word for word, count in words.items() if count >= words.total() / 4}
            named, found = self.words_for(path.label), words.total() / (chances + 1)
            absent = bool(named) and chances >= 3 and found < 0.15
            self._acquaintances[path] = Acquaintance(named | usual, found, absent)
        return self._acquaintances[path]
