"""Which boxes of a dense track need no key, because a tool that fills in finds them again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..memory.geometry import Box
from ..memory.placed_by_people import boxes_set_by_people
from ..memory.scene import Entity, FrameBox, SceneGraph
from ..memory.state import Memory

USUAL_TOLERANCE = 2.0
"""Per cent of a box's side, for a model's boxes. It keeps their IoU above 0.92."""
EXACT = 0.011
"""Pixels: the rounding of the tools' own files."""
LONGEST_STRETCH = 1000
"""Frames between two keys. It bounds the search."""


@dataclass
class Thinning:
    """By entity and frame, so that it still holds when the boxes are scaled."""

    tolerances: dict[str, dict[int, float]] = field(default_factory=dict)
    """A box that has none stays a key."""
    loosened: dict[str, float] = field(default_factory=dict)
    """The entities that have lost a key to a tolerance above 0, with that tolerance."""

    @classmethod
    def of(cls, memory: Memory, graph: SceneGraph, tolerance: float | None) -> Self:
        if tolerance is None and memory.footage.sampling is None:
            return cls()  # A session of release 1 is exported as it was then.
        by_hand, imported = boxes_set_by_people(memory), _imported_boxes(memory)

        def allowed(seen: FrameBox) -> float:
            usual = 0 if (seen.frame, seen.box) in imported else USUAL_TOLERANCE
            return usual if tolerance is None else tolerance

        return cls(
            {
                e.id: {s.frame: allowed(s) for s in e.boxes if (s.frame, s.box) not in by_hand}
                for e in graph.entities
            }
        )

    def spare_frames(self, entity: Entity, keys: Collection[int] = ()) -> set[int]:
        """The `keys`, and both ends of every run of frames, are never among them."""
        own = {f: t for f, t in self.tolerances.get(entity.id, {}).items() if f not in keys}
        spare = _spare(entity.boxes, own) if own else set()
        if loosest := max((own[frame] for frame in spare), default=0):
            self.loosened[entity.id] = loosest
        return spare


def _imported_boxes(memory: Memory) -> set[tuple[int, Box]]:
    entries = memory.entries if memory.header.imported else []
    return {
        (seen.frame, seen.box)
        for entry in entries
        if entry["operation"] == "initialise"
        for table, _, _, row in entry["changes"]
        if table == "entities" and row
        for seen in memory.track_from(row).boxes
    }


def _spare(boxes: Sequence[FrameBox], tolerances: dict[int, float]) -> set[int]:
    """By Douglas and Peucker."""
    if len(boxes) < 3:
        return set()
    frames = np.array([seen.frame for seen in boxes])
    corners = np.array([seen.box for seen in boxes])
    shares = np.array([[tolerances.get(seen.frame, 0) / 100] for seen in boxes])
    allowed = np.maximum(np.tile(corners[:, 2:] - corners[:, :2], 2) * shares, EXACT)
    is_key = ~np.isin(frames, list(tolerances))
    is_key[::LONGEST_STRETCH] = is_key[-1] = True
    is_key[1:-1] |= frames[2:] - frames[:-2] > 2
    stretches = list(pairwise(np.flatnonzero(is_key).tolist()))
    while stretches:
        first, last = stretches.pop()
        if (worst := _worst_between(corners, allowed, first, last)) is not None:
            is_key[worst] = True
            stretches += [(first, worst), (worst, last)]
    return set(frames[~is_key].tolist())


def _worst_between(
    corners: NDArray[np.float64], allowed: NDArray[np.float64], first: int, last: int
) -> int | None:
    """The box that is furthest off the straight line, if it is too far."""
    if last - first < 2:
        return None
    part = slice(first, last + 1)
    line = np.linspace(corners[first], corners[last], last - first + 1)
    off = (abs(corners[part] - line) / allowed[part]).max(axis=1)
    return first + int(off.argmax()) if off.max() > 1 else None
