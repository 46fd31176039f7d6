"""From one look to the next, with Norfair. Whatever is less plain is left to `joining`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...evidence.tracks.paths import Floats, ious
from .glimpses import Glimpse, Look
from .pieces import Piece, renaming

FURTHEST = 0.6
"""The distance up to which a glimpse continues a piece. It is 1 less their overlap, and these:"""
OTHER_COLOURS, DOUBT, RENAMED = 1.5, 0.3, 0.2
BY_SPEED = 0.3
"""The share of the overlap that is with the filter's guess. The rest is with optical flow's."""
GROWN = 0.15
"""Boxes are grown by this share before they are compared: five looks a second is few."""


def linked(seen: Mapping[Look, Sequence[Glimpse]]) -> list[Piece]:
    """Every glimpse is in one piece, be it alone. An entity's stored boxes stay together."""
    import norfair  # It takes a while to load.

    nimble = norfair.OptimizedKalmanFilterFactory(R=1, Q=0.5, pos_variance=1, vel_variance=10)
    tracker = norfair.Tracker("iou", FURTHEST, 1, initialization_delay=0, filter_factory=nimble)
    # `_Distance` has no base class, so that importing this module does not load Norfair.
    tracker.distance_function = _Distance()  # type: ignore[assignment]
    pieces: dict[object, list[Glimpse]] = defaultdict(list)
    entities: dict[int | None, str] = {}
    for look, glimpses in seen.items():
        tracker.update([norfair.Detection(g.place.reshape(2, 2), data=g) for g in glimpses])
        for thing in tracker.tracked_objects:
            if (glimpse := thing.last_detection.data).look is look:
                entities |= {thing.id: glimpse.entity} if glimpse.entity else {}
                pieces[glimpse.entity or entities.get(thing.id, thing.id)].append(glimpse)
    return [Piece(glimpses) for glimpses in pieces.values()]


class _Distance:
    def get_distances(self, objects: Sequence[Any], candidates: Sequence[Any]) -> Floats:
        new: list[Glimpse] = [candidate.data for candidate in candidates]
        old: list[Glimpse] = [thing.last_detection.data for thing in objects]
        if not old:
            return np.empty((len(new), 0))
        carried = new[0].look.carried
        boxes = np.array([glimpse.box for glimpse in new])
        by_flow = _overlaps(boxes, np.array([carried.get(g, g.box) for g in old]))
        guesses = np.array([thing.estimate.ravel() for thing in objects]) + new[0].look.pan
        share = BY_SPEED * np.array([thing.age > 1 for thing in objects])
        overlap = share * _overlaps(boxes, guesses) + (1 - share) * by_flow
        likeness = np.array([g.colours for g in new]) @ np.array([g.colours for g in old]).T
        doubt = 2 - np.add.outer([g.score for g in new], [g.score for g in old])
        renamed = renaming([g.word for g in new], [g.word for g in old])
        distance = 1 - overlap + OTHER_COLOURS * (1 - likeness) + DOUBT * doubt + RENAMED * renamed
        return np.where([glimpse in carried for glimpse in old], distance, np.inf)


def _overlaps(boxes: Floats, others: Floats) -> Floats:
    a, b = (x + GROWN * (x - np.roll(x, 2, axis=1)) for x in (boxes, others))
    return ious(a[:, None], b[None])
