"""What the detector finds on a window's frames, and which of that can be an object."""

from collections.abc import Sequence

from ...backends.asker import Asker
from ...backends.protocols import Detection
from ...memory import lexicon
from ...memory.footage import Footage
from ...memory.geometry import Box, area, covered, intersection, iou, rounded, size
from ...memory.ontology import Ontology

TASK = "Detecting objects"
THINNEST = 4
DUPLICATE_OVERLAP, RIVAL_OVERLAP, NESTED = 0.6, 0.85, 0.92


def detect(
    asker: Asker, ontology: Ontology, frames: Sequence[int], quickly: bool
) -> dict[int, list[Detection]]:
    words = [lexicon.senses(label)[0] for label in ontology.labels]
    if quickly:
        return asker.watch(frames, words, TASK)
    return dict(zip(frames, asker.detect_each(frames, words, TASK), strict=True))


def plausible_objects(
    detections: Sequence[Detection],
    footage: Footage,
    ontology: Ontology,
    min_score: float,
    min_area: float,
) -> list[Detection]:
    """Filter by confidence and geometry, and keep one detection of each object. Surest first."""
    picture: Box = (0, 0, footage.width, footage.height)
    kept: list[Detection] = []
    for found in sorted(detections, key=lambda found: -found.score):
        if found.score < min_score:
            break
        box = rounded(intersection(found.box, picture))
        if (
            ontology.labels_meant_by(found.label)
            and min(size(box)) >= THINNEST
            and area(box) >= min_area * area(picture)
            and not any(_same_object(box, found.label, other) for other in kept)
        ):
            kept.append(found.model_copy(update={"box": box}))
    return kept


def _same_object(box: Box, label: str, surer: Detection) -> bool:
    if label != surer.label:
        return iou(box, surer.box) >= RIVAL_OVERLAP
    nested = covered(box, surer.box) >= NESTED and area(box) > area(surer.box) / 3
    return nested or iou(box, surer.box) >= DUPLICATE_OVERLAP
