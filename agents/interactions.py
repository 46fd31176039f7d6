"""Which relations the constructor proposes among the entities of one keyframe."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, permutations

from ..memory import lexicon
from ..memory.geometry import Box, area, covered, gap, iou, padded, size
from ..memory.ontology import Ontology

REACH = 0.1
NEIGHBOURS = 3


@dataclass(frozen=True)
class Pair:
    frame: int
    subject: str
    object: str
    predicates: tuple[str, ...]


def touching_pairs(
    frame: int, boxes: Mapping[str, Box], labels: Mapping[str, str], ontology: Ontology, budget: int
) -> list[Pair]:
    """For each object, whoever overlaps it most and could be doing something with it."""
    best: dict[str, tuple[float, Pair]] = {}
    for subject, object_ in permutations(boxes, 2):
        predicates = tuple(
            name
            for name in ontology.predicates
            if lexicon.is_one_of(labels[object_], (known := lexicon.predicate(name)).propose)
            and lexicon.is_one_of(labels[subject], known.subjects)
        )
        reach = padded(boxes[subject], REACH)
        closeness = covered(boxes[object_], reach) + iou(boxes[object_], reach)
        if predicates and closeness > best.get(object_, (REACH,))[0]:
            best[object_] = closeness, Pair(frame, subject, object_, predicates)
    return [pair for _, pair in sorted(best.values(), key=lambda item: -item[0])][:budget]


def neighbours(frame: int, boxes: Mapping[str, Box], ontology: Ontology) -> list[Pair]:
    """The largest things that stand side by side on the same ground."""
    names = [name for name in ontology.predicates if lexicon.predicate(name).nearness]
    pairs = [
        (a, b)
        for a, b in combinations(boxes, 2)
        if gap(boxes[a], boxes[b]) < 0.5
        and iou(boxes[a], boxes[b]) < 0.3
        and max(covered(boxes[a], boxes[b]), covered(boxes[b], boxes[a])) < 0.7
        and abs(boxes[a][3] - boxes[b][3]) < 0.3 * min(size(boxes[a])[1], size(boxes[b])[1])
    ]
    pairs.sort(key=lambda pair: -min(area(boxes[key]) for key in pair))
    return [Pair(frame, a, b, (names[-1],)) for a, b in pairs[:NEIGHBOURS] if names]
