"""Which relations the constructor proposes among the entities of one keyframe."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, permutations

from ...memory import lexicon
from ...memory.geometry import Box, area, covered, gap, iou, padded, size
from ...memory.ontology import Ontology
from ...video.pictures import View

REACH = 0.1
NEIGHBOURS = 3
NEAR = 0.5
LIKELY_INTERACTION = 0.75
"""A small model says yes to most predicates."""


@dataclass(frozen=True)
class Pair:
    ends: tuple[str, str]
    view: View
    predicates: tuple[str, ...]


def _closeness(subject: Box, object_: Box) -> float:
    reach = padded(subject, REACH)
    return covered(object_, reach) + iou(object_, reach)


def still_together(predicate: str, subject: Box, object_: Box) -> bool:
    """Whether two boxes are as close as it took for the relation to be proposed."""
    if lexicon.predicate(predicate).nearness:
        return gap(subject, object_) < NEAR
    return _closeness(subject, object_) > REACH


def touching_pairs(
    frame: int, boxes: Mapping[str, Box], labels: Mapping[str, str], ontology: Ontology, budget: int
) -> list[Pair]:
    """For each object, whoever overlaps it most and could be doing something with it."""
    best: dict[str, tuple[float, Pair]] = {}
    for subject, object_ in permutations(boxes, 2):
        closeness = _closeness(boxes[subject], boxes[object_])
        if closeness <= best.get(object_, (REACH,))[0]:
            continue
        predicates = tuple(
            name
            for name in ontology.predicates
            if lexicon.is_one_of(labels[object_], (known := lexicon.predicate(name)).propose)
            and lexicon.is_one_of(labels[subject], known.subjects)
        )
        if predicates:
            view = View(frame, (boxes[subject], boxes[object_]))
            best[object_] = closeness, Pair((subject, object_), view, predicates)
    return [pair for _, pair in sorted(best.values(), key=lambda item: -item[0])][:budget]


def neighbours(frame: int, boxes: Mapping[str, Box], ontology: Ontology) -> list[Pair]:
    """The largest things that stand side by side on the same ground."""
    names = [name for name in ontology.predicates if lexicon.predicate(name).nearness]
    pairs = [
        (a, b)
        # Sorted, so that a pair is the same way round on every keyframe.
        for a, b in combinations(sorted(boxes), 2)
        if gap(boxes[a], boxes[b]) < NEAR
        and iou(boxes[a], boxes[b]) < 0.3
        and max(covered(boxes[a], boxes[b]), covered(boxes[b], boxes[a])) < 0.7
        and abs(boxes[a][3] - boxes[b][3]) < 0.3 * min(size(boxes[a])[1], size(boxes[b])[1])
    ]
    pairs.sort(key=lambda pair: -min(area(boxes[key]) for key in pair))
    return [
        Pair((a, b), View(frame, (boxes[a], boxes[b])), (names[-1],))
        for a, b in pairs[:NEIGHBOURS]
        if names
    ]
