"""Planting one error of identity in true tracks, and telling afterwards whether it is gone."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.random import Generator

from ...agents.evidence.tracks.findings import (
    AddTrack,
    Edit,
    Join,
    RemoveBoxes,
    SplitFrom,
    SwapFrom,
)
from ...agents.evidence.tracks.paths import Floats, Ints, Path, ious
from .editing import edited
from .oracle import SAME_BOX

MARGIN = 6
"""Boxes that a track keeps on each side of an error."""
MEETING = 0.1
"""The IoU from which two objects meet."""
MENDED_SHARE = 0.8


@dataclass(frozen=True)
class Mixup:
    kind: str
    objects: tuple[str, ...]
    """Their ids in the truth."""
    start: int
    end: int


_Plan = tuple[list[Edit], tuple[Path, ...], int, int]
_Planner = Callable[[list[Path], Generator, float], _Plan | None]


def _inner(path: Path) -> Ints:
    return path.frames[MARGIN:-MARGIN]


def _together(paths: list[Path]) -> list[tuple[Path, Path, Ints, Floats]]:
    """Each two tracks that share frames, with those frames and their IoU on them."""
    return [
        (a, b, frames, ious(a.boxes_at(frames), b.boxes_at(frames)))
        for a, b in permutations(paths, 2)
        if len(frames := np.intersect1d(_inner(a), _inner(b)))
    ]


def _swap(paths: list[Path], rng: Generator, rate: float) -> _Plan | None:
    """On the frame where the two overlap most, which is where it shows least."""
    meetings = [pair for pair in _together(paths) if pair[3].max() >= MEETING]
    if not meetings:
        return None
    a, b, frames, overlap = meetings[rng.integers(len(meetings))]
    frame = int(frames[overlap.argmax()])
    return [SwapFrom(a.id, b.id, frame)], (a, b), frame, frame


def _id_jump(paths: list[Path], rng: Generator, rate: float) -> _Plan | None:
    """The id takes over another object: one that is there already, or one that comes later."""
    later = [(a, b) for a, b in permutations(paths, 2) if 0 < b.start - a.end <= 2 * rate]
    if later and rng.random() < 1 / 3:
        a, b = later[rng.integers(len(later))]
        return [Join(b.id, into=a.id)], (a, b), a.end, b.start
    if not (pairs := _together(paths)):
        return None
    a, b, frames, _ = pairs[rng.integers(len(pairs))]
    frame = int(rng.choice(frames))
    return [SplitFrom(a.id, frame), SwapFrom(a.id, b.id, frame)], (a, b), frame, frame


def _ids_in_turn(paths: list[Path], rng: Generator, rate: float) -> _Plan | None:
    path = paths[rng.integers(len(paths))]
    frames = _inner(path)
    missed = min(int(rng.uniform(0, 1) * rate), len(frames) // 2)
    first = rng.integers(len(frames) - missed)
    start, end = frames[[first, first + missed]].tolist()
    return [RemoveBoxes(path.id, start, end - 1), SplitFrom(path.id, end)], (path,), start, end


def _ids_at_once(paths: list[Path], rng: Generator, rate: float) -> _Plan | None:
    """A second track, a little off, over a third of the first or more."""
    path = paths[rng.integers(len(paths))]
    length = int(len(path.frames) * rng.uniform(1 / 3, 1))
    first = rng.integers(len(path.frames) - length + 1)
    frames, boxes = path.frames[first : first + length], path.boxes[first : first + length]
    off = rng.uniform(-0.08, 0.08, 4) + rng.normal(0, 0.01, boxes.shape)
    boxes = (boxes + off * np.tile(boxes[:, 2:] - boxes[:, :2], 2)).round(1)
    return [AddTrack(path.label, frames, boxes)], (path,), int(frames[0]), int(frames[-1])


_PLANNERS: dict[str, _Planner] = {
    "id_jump": _id_jump,
    "swap": _swap,
    "ids_in_turn": _ids_in_turn,
    "ids_at_once": _ids_at_once,
}
KINDS = tuple(_PLANNERS)


def plant(
    paths: Sequence[Path], kind: str, rng: Generator, busy: Collection[str], rate: float
) -> tuple[list[Path], Mixup] | None:
    """The tracks with one more error, in none that is `busy`. None if there is no place."""
    free = [path for path in paths if path.id not in busy and len(_inner(path))]
    if not free or not (plan := _PLANNERS[kind](free, rng, rate)):
        return None
    edits, objects, start, end = plan
    return edited(paths, edits), Mixup(kind, tuple(path.id for path in objects), start, end)


def gone(mixup: Mixup, truth: Sequence[Path], result: Sequence[Path]) -> bool:
    """Each object has a track of its own before, during and after the error, and no second one."""
    holders = []
    for true in (path for path in truth if path.id in mixup.objects):
        right = {path: _right_frames(path, true) for path in result}
        holder = max(result, key=lambda path: len(right[path]))
        parts = np.split(true.frames, true.frames.searchsorted([mixup.start, mixup.end]))
        if any(np.isin(part, right[holder]).sum() < MENDED_SHARE * len(part) for part in parts):
            return False
        seconds = (p for p in result if len(right[p]) >= MENDED_SHARE * len(p.frames))
        if any(p is not holder and not _is_another(p, true, truth) for p in seconds):
            return False
        holders.append(holder)
    return len(set(holders)) == len(holders)


def _right_frames(path: Path, true: Path) -> Ints:
    frames, in_path, in_true = np.intersect1d(path.frames, true.frames, return_indices=True)
    return np.asarray(frames[ious(path.boxes[in_path], true.boxes[in_true]) >= SAME_BOX])


def _is_another(path: Path, true: Path, truth: Sequence[Path]) -> bool:
    """Whether a track on one object is better explained by another, which that one hides."""

    def overlap(other: Path) -> float:
        there = np.isin(path.frames, other.frames)
        return float((ious(path.boxes, other.boxes_at(path.frames)) * there).sum())

    return max(truth, key=overlap) is not true
