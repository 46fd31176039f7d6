"""True relations with some spans moved. No word of the lexicon decides which, or where to."""

from collections.abc import Collection
from random import Random

from ...memory.scene import Link, Relation, SceneGraph

RATE = 0.2
SHORTEST = 15
"""Frames. Half of less is within what two people would label differently."""
FURTHEST_LIKE = 0.4


def span_iou(a: Link, b: Link) -> float:
    shared = min(a.end, b.end) - max(a.start, b.start) + 1
    return max(shared, 0) / (max(a.end, b.end) - min(a.start, b.start) + 1)


def moved_spans(
    truth: SceneGraph, timed: Collection[str], frames: int, random: Random, snapped: bool
) -> dict[str, Relation]:
    """A fifth of the `timed` relations, moved by half to all of their length, within the video.

    `snapped` puts the ends on frames with a box, so that a sparse file does not give them away.
    """
    places = sorted({seen.frame for entity in truth.entities for seen in entity.boxes})

    def put(frame: int) -> int:
        inside = min(max(frame, 0), frames - 1)
        return min(places, key=lambda place: abs(place - inside)) if snapped else inside

    long = [r for r in truth.relations if r.id in timed and r.end - r.start + 1 >= SHORTEST]
    count, moved = int(RATE * len(long) + random.random()), dict[str, Relation]()
    for relation in random.sample(long, len(long)):
        shift = round(random.uniform(0.5, 1) * (relation.end - relation.start + 1))
        for by in random.sample([shift, -shift], 2):
            span = {"start": put(relation.start + by), "end": put(relation.end + by)}
            wrong = relation.model_copy(update=span)
            in_video = relation.start + by < frames and relation.end + by >= 0
            if len(moved) < count and in_video and span_iou(wrong, relation) < FURTHEST_LIKE:
                moved[relation.id] = wrong
                break
    return moved
