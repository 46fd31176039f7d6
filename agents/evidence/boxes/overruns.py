"""Tracks that go on after their object is gone, or start before it is there."""

from collections.abc import Iterator

import numpy as np

from ..tracks.findings import RemoveBoxes
from ..tracks.paths import Ints, Path, areas, ious
from .following import speed_at
from .habits import sides, spread
from .scene import BEAT, Scene, box_on
from .suspicions import Suspicion, damped, sighted

SHORTEST = 0.25
"""Seconds."""
STILL = 0.06
"""In sides of the box: a box that moves less stands still."""
STILL_THERE = 0.8
"""The likeness to the object from which it has only stopped."""


def overruns(scene: Scene, path: Path, start: int, end: int) -> Iterator[Suspicion]:
    """At either end, boxes that all of a sudden stand still, or in which nothing is found."""
    for way, tip in ((1, path.end), (-1, path.start)):
        if start <= tip <= end and not scene.acquaintance(path).absent:
            rows = np.arange(len(path.frames))[::way]
            for count in {_frozen(path, rows), _unseen(scene, path, way)}:
                if 1 < count < len(rows) - 2:
                    yield from _overrun(scene, path, int(rows[-count - 1]), rows[-count:], way)


def _frozen(path: Path, rows: Ints) -> int:
    """How many boxes at the end repeat the one before them."""
    last = np.median(path.boxes[rows[-3:]], axis=0)
    moved = np.flatnonzero((np.abs(path.boxes[rows] - last) / sides(last)).max(axis=1) > STILL)
    return len(rows) - int(moved[-1]) - 2 if len(moved) else 0


def _unseen(scene: Scene, path: Path, way: int) -> int:
    """How many boxes at the end come after the last one that the detector finds."""
    if scene.acquaintance(path).followed:
        for frame in scene.watched_on(path, path.start, path.end)[::-way]:
            if scene.at(frame).fit_of(path):
                return int((way * (path.frames - frame) > scene.frames_in(0.15)).sum())
    return 0


def _overrun(scene: Scene, path: Path, kept: int, rows: Ints, way: int) -> Iterator[Suspicion]:
    start, end = sorted(path.frames[rows[[0, -1]]].tolist())
    if end - start + 1 < scene.frames_in(SHORTEST):
        return
    box, beat = path.boxes[kept], scene.frames_in(BEAT)
    watched = scene.watched_on(path, start, end)[::way]
    alike = _likeness(scene, path, int(path.frames[kept]), way, watched)
    # A sliver at the picture's edge is mostly background, and looks the same without its object.
    if alike >= STILL_THERE and areas(box) > np.median(areas(path.boxes)) / 2:
        return
    in_view = np.array([1 - scene.at(f).cover(box_on(path, f), path) for f in watched])
    found = np.array([scene.at(frame).fit_of(path) > 0 for frame in watched], float)
    before = np.abs(speed_at(path, kept, way, beat) / sides(box)).max() * beat
    after = (np.abs(np.median(path.boxes[rows[-3:]], axis=0) - box) / sides(box)).max()
    signals = {
        "stops_dead": float(np.log((min(before, 0.6) + 0.03) / (min(after, 0.6) + 0.03))),
        "was_leaving": float(scene.at_edge(box)),
        "long": min((end - start + 1) / scene.frames_in(0.6), 1),
        "missed": damped(scene.acquaintance(path).found * (1 - found) @ in_view),
        "not_found": -float(found.mean()) if watched else 0.0,
        "looks_changed": -alike,
    }

    def crowding(frame: int) -> float:
        others = scene.at(frame).others(path)
        return round(float(ious(others, box_on(path, frame)).max(initial=0)), 1)

    # The last box that lies on no other object: there it would seem to fit.
    worst = min(spread(path.frames[rows[::-1]].tolist(), 20), key=crowding)
    yield Suspicion(
        "outlives",
        scene.table("outlives"),
        signals,
        sighted(path.id, worst, box_on(path, worst)),
        RemoveBoxes(path.id, start, end),
        len(rows),
        "the track goes on after its object is gone"
        if way > 0
        else "the track starts before its object is there",
        exact=True,
    )


def _likeness(scene: Scene, path: Path, kept: int, way: int, watched: list[int]) -> float:
    """Of what the last boxes hold, to the object as it was last watched."""
    reach = sorted((kept, kept - way * 2 * scene.frames_in(BEAT)))
    earlier = scene.watched_on(path, *reach)[::way]
    if not (scene.motion and watched and earlier):
        return 0.5
    then = box_on(path, earlier[-1])
    return max(scene.motion.likeness(then, earlier[-1], box_on(path, f), f) for f in watched[-2:])
