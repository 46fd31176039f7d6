"""Planting one error of a box in true tracks, and telling afterwards whether it is gone.

An error goes wherever chance puts it, also on an object that is hidden or that no model knows.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ...agents.evidence.tracks.paths import Floats, Ints, Path, areas, ious, shared_areas
from ...memory.geometry import rounded
from ...memory.scene import Entity, FrameBox, SceneGraph

SAME_PLACE = 0.5
MENDED_SHARE = 0.8
"""An error is gone when this share of the boxes that it spoilt are right again."""
SHORTEST_TRACK = 12
LONGEST_SHARE = 0.4
"""The most of a track that one error spoils."""
ATTEMPTS = 50
WRONG_LABELS = ("person", "dog", "car", "bird", "chair", "bottle")


@dataclass(frozen=True)
class Planted:
    kind: str
    entity: str
    """Its id in the truth; for a phantom, in the spoilt graph."""
    start: int
    end: int
    wrong: tuple[int, ...] = ()
    """The frames on which a box is wrong, missing or too many."""


@dataclass(frozen=True)
class _Ground:
    truth: list[Path]
    size: Floats
    frames: int
    rate: float
    rng: Generator

    def count(self, shortest: float, longest: float) -> int:
        """Frames in a random number of seconds."""
        return max(round(self.rng.uniform(shortest, longest) * self.rate), 2)

    def length(self, path: Path, shortest: float = 0.5, longest: float = 1.5) -> int:
        return min(self.count(shortest, longest), int(len(path.frames) * LONGEST_SHARE))

    def inside(self, path: Path, length: int) -> slice:
        first = int(self.rng.integers(2, len(path.frames) - length - 1))
        return slice(first, first + length)

    def shift(self, boxes: Floats, least: float, most: float) -> Floats:
        """In a random direction, by a random number of the boxes' own sizes."""
        angle = self.rng.uniform(0, 2 * np.pi)
        way = np.array([np.cos(angle), np.sin(angle)]) * self.rng.uniform(least, most)
        return np.tile(way * (boxes[:, 2:] - boxes[:, :2]), 2)

    def clipped(self, boxes: Floats) -> Floats:
        return np.clip(boxes, 0, np.tile(self.size, 2))


def _moved(path: Path, where: slice, by: Floats, ground: _Ground) -> Path | None:
    boxes = path.boxes.copy()
    boxes[where] = ground.clipped(boxes[where] + by)
    stays_in_view = (areas(boxes) > areas(path.boxes) * 0.2).all()
    return replace(path, boxes=boxes) if stays_in_view else None


def _drift(path: Path, ground: _Ground) -> Path | None:
    """It slides off, and then snaps back, slides back, or stays off to the track's end."""
    length, ending = ground.length(path, 0.8, 2), ground.rng.integers(3)
    where = slice(-length, None) if ending == 2 else ground.inside(path, length)
    share = np.linspace(0, 1, length + 1)[1:]
    if ending == 1:
        share = np.sin(np.linspace(0, np.pi, length + 2)[1:-1])
    return _moved(path, where, ground.shift(path.boxes[where], 0.6, 1) * share[:, None], ground)


def _jump(path: Path, ground: _Ground) -> Path | None:
    where = ground.inside(path, ground.length(path, 0.1, 0.6))
    return _moved(path, where, ground.shift(path.boxes[where], 0.7, 1.5), ground)


def _scaled(least: float, most: float) -> Callable[[Path, _Ground], Path | None]:
    def spoil(path: Path, ground: _Ground) -> Path | None:
        where = ground.inside(path, ground.length(path))
        sides = path.boxes[where, 2:] - path.boxes[where, :2]
        growth = sides * (ground.rng.uniform(least, most) - 1) / 2
        return _moved(path, where, np.hstack([-growth, growth]), ground)

    return spoil


def _without(path: Path, where: slice) -> Path:
    return replace(
        path, frames=np.delete(path.frames, where), boxes=np.delete(path.boxes, where, axis=0)
    )


def _outlives(path: Path, ground: _Ground) -> Path | None:
    """The last box stays, and trembles a little."""
    frames = np.arange(path.end + 1, min(path.end + 1 + ground.count(0.5, 1.5), ground.frames))
    if len(frames) < ground.rate / 2:
        return None
    last = path.boxes[-1]
    tremble = ground.rng.normal(0, 0.01, (len(frames), 4)) * np.tile(last[2:] - last[:2], 2)
    boxes = np.vstack([path.boxes, ground.clipped(last + tremble)])
    return replace(path, frames=np.append(path.frames, frames), boxes=boxes)


def _phantom(path: Path, ground: _Ground) -> Path | None:
    """A box of a real one's size, creeping over a place where nothing is labelled."""
    length = min(ground.count(1, 2), ground.frames)
    frames = np.arange(length) + ground.rng.integers(ground.frames - length + 1)
    sides = np.median(path.boxes[:, 2:] - path.boxes[:, :2], axis=0)
    corner = ground.rng.uniform(0, 1, 2) * (ground.size - sides)
    boxes = np.tile(np.concatenate([corner, corner + sides]), (length, 1))
    boxes += ground.shift(boxes, 0, 0.5) * np.linspace(0, 1, length)[:, None]
    boxes = ground.clipped(boxes)
    for other in ground.truth:
        shared = shared_areas(boxes, other.boxes_at(frames))[np.isin(frames, other.frames)]
        if (shared > sides.prod() * 0.2).any():
            return None
    return Path(f"{path.id}-{ground.rng.integers(10**6)}", path.label, frames, boxes)


def _left_out(path: Path, ground: _Ground) -> Path | None:
    """Only what the file still labels elsewhere: nothing else can be called left out."""
    alike = sum(other.label == path.label for other in ground.truth)
    return _without(path, slice(None)) if alike > 1 else None


def _wrong_label(path: Path, ground: _Ground) -> Path:
    others = [label for label in WRONG_LABELS if label != path.label]
    return replace(path, label=others[ground.rng.integers(len(others))])


_SPOILERS: dict[str, Callable[[Path, _Ground], Path | None]] = {
    "drift": _drift,
    "jump": _jump,
    "loose": _scaled(1.5, 1.9),
    "tight": _scaled(0.5, 0.68),
    "late_start": lambda path, ground: _without(path, slice(ground.length(path))),
    "early_end": lambda path, ground: _without(path, slice(-ground.length(path), None)),
    "hole": lambda path, ground: _without(path, ground.inside(path, ground.length(path))),
    "outlives": _outlives,
    "left_out": _left_out,
    "phantom": _phantom,
    "wrong_label": _wrong_label,
}
KINDS = tuple(_SPOILERS)
OF_BOXES = KINDS[:-2]
"""Those that `box` and `missing` questions are to find."""


def plant(
    truth: SceneGraph, kind: str, rng: Generator, busy: Collection[str] = (), rate: float = 25.0
) -> tuple[SceneGraph, Planted] | None:
    """The graph with one more error, in none of the `busy` entities. None if there is no place."""
    paths = [Path.of(entity) for entity in truth.entities if entity.boxes]
    free = [p for p in paths if p.id not in busy and len(p.frames) >= SHORTEST_TRACK]
    if not free:
        return None
    reach = np.vstack([path.boxes[:, 2:] for path in paths]).max(axis=0)
    ground = _Ground(
        paths,
        np.array([truth.video.width or reach[0], truth.video.height or reach[1]], float),
        truth.video.frames or max(path.end for path in paths) + 1,
        rate,
        rng,
    )
    for _ in range(ATTEMPTS):
        path = free[rng.integers(len(free))]
        if (spoilt := _SPOILERS[kind](path, ground)) is None:
            continue
        own = kind in ("phantom", "wrong_label")
        wrong = spoilt.frames if own else differences(path, spoilt)
        if len(wrong) >= 2:
            planted = Planted(kind, spoilt.id, int(wrong[0]), int(wrong[-1]), tuple(wrong.tolist()))
            return _with(truth, spoilt), planted
    return None


def plant_each(
    truth: SceneGraph, kinds: Sequence[str], rng: Generator, rate: float
) -> Iterator[tuple[SceneGraph, list[Planted]]]:
    """One error of each kind that has a place, in as many copies of the truth as that takes.

    No track has two errors, and at least half of a copy's tracks have none.
    """
    most = max(len(truth.entities) // 2, 1)
    graph, errors = truth, list[Planted]()
    for at in rng.permutation(len(kinds)):
        if spoilt := plant(graph, kinds[at], rng, {error.entity for error in errors}, rate):
            graph, errors = spoilt[0], [*errors, spoilt[1]]
        if len(errors) == most:
            yield graph, errors
            graph, errors = truth, []
    if errors:
        yield graph, errors


def differences(true: Path, given: Path) -> Ints:
    """The frames on which one of them has no box, or a box that is not the other's."""
    both, in_true, in_given = np.intersect1d(true.frames, given.frames, return_indices=True)
    right = both[ious(true.boxes[in_true], given.boxes[in_given]) >= SAME_PLACE]
    return np.setdiff1d(np.union1d(true.frames, given.frames), right)


def _with(graph: SceneGraph, path: Path) -> SceneGraph:
    entities = {entity.id: entity for entity in graph.entities}
    boxes = tuple(
        FrameBox(frame=frame, box=rounded(box))
        for frame, box in zip(path.frames.tolist(), path.boxes, strict=True)
    )
    entity = entities.get(path.id, Entity(id=path.id, label=path.label))
    entities[path.id] = entity.model_copy(update={"label": path.label, "boxes": boxes})
    if not boxes:
        del entities[path.id]
    relations = tuple(r for r in graph.relations if {r.subject, r.object} <= entities.keys())
    return graph.model_copy(update={"entities": tuple(entities.values()), "relations": relations})


def mended_share(planted: Planted, truth: SceneGraph, result: SceneGraph) -> float:
    """Of the boxes that the error spoilt. The result's entities may have other ids by now."""
    paths = [Path.of(entity) for entity in result.entities if entity.boxes]
    if planted.kind == "phantom":
        left = [path.frames for path in paths if path.id == planted.entity]
        return 1 - float(np.isin(planted.wrong, left).mean())
    true = Path.of(next(entity for entity in truth.entities if entity.id == planted.entity))
    right = {p: np.setdiff1d(true.frames, differences(true, p)) for p in paths}
    best = max(paths, key=lambda path: len(right[path]), default=None)
    if best is None or not len(right[best]) or best.label != true.label:
        return 0.0
    return 1 - float(np.isin(planted.wrong, differences(true, best)).mean())


def gone(planted: Planted, truth: SceneGraph, result: SceneGraph) -> bool:
    return mended_share(planted, truth, result) >= MENDED_SHARE
