"""Which detections are objects, and which of them are objects that were seen before."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...backends.protocols import Detection
from ...memory import lexicon
from ...memory.footage import Footage
from ...memory.geometry import Box, area, covered, intersection, iou, rounded, size
from ...memory.ontology import Ontology
from ...memory.scene import FrameBox
from ...video.tracking import Points, appearance_at, follow
from ...video.working_copy import WorkingCopy
from ..method import Method

THINNEST = 4
DUPLICATE_OVERLAP, RIVAL_OVERLAP, NESTED = 0.6, 0.85, 0.92
# Likeness of colours that makes two boxes one object: where the old box was followed onto the
# new one, elsewhere in the shot, and in another shot.
LIKE_IN_PLACE, LIKE_IN_SHOT, LIKE_ACROSS_CUT = 0.4, 0.62, 0.9
IN_PLACE = 0.25
LIKE_RENAMED, RENAMED_IN_PLACE = 0.75, 0.4
"""What it takes to be one object although the detector has changed its word for it."""


@dataclass
class Thing:
    """An entity while it is being built."""

    id: str
    labels: tuple[str, ...]
    """What the detector's word can mean in the ontology."""
    score: float
    boxes: list[FrameBox] = field(default_factory=list)
    look: Points | None = None
    misnamed: bool = False
    """Whether the detector was sure of two different names for it."""

    @property
    def is_person(self) -> bool:
        return lexicon.kind_of(self.labels[0]) == "person"

    def absorb(self, new: "Thing", firm_score: float) -> None:
        if set(new.labels).isdisjoint(self.labels):
            self.misnamed |= min(new.score, self.score) >= firm_score
            self.labels = new.labels if new.score > self.score else self.labels
        self.boxes += new.boxes
        self.look, self.score = new.look, max(self.score, new.score)

    @property
    def best(self) -> FrameBox:
        return max(self.boxes, key=lambda seen: area(seen.box))


def plausible_objects(
    detections: Sequence[Detection], footage: Footage, ontology: Ontology, method: Method
) -> list[Detection]:
    """Filter by confidence and geometry, and keep one detection of each object."""
    picture: Box = (0, 0, footage.width, footage.height)
    kept: list[Detection] = []
    for found in sorted(detections, key=lambda found: -found.score):
        box = rounded(intersection(found.box, picture))
        if (
            found.score >= method.min_score
            and ontology.labels_meant_by(found.label)
            and min(size(box)) >= THINNEST
            and area(box) >= method.min_area * area(picture)
            and not any(_same_object(box, found.label, other) for other in kept)
        ):
            kept.append(found.model_copy(update={"box": box}))
    return kept[: method.entities_per_keyframe]


def _same_object(box: Box, label: str, surer: Detection) -> bool:
    if label != surer.label:
        return iou(box, surer.box) >= RIVAL_OVERLAP
    nested = covered(box, surer.box) >= NESTED and area(box) > area(surer.box) / 3
    return nested or iou(box, surer.box) >= DUPLICATE_OVERLAP


def match(
    copy: WorkingCopy, frame: int, found: Sequence[Thing], known: Sequence[Thing]
) -> dict[int, Thing]:
    """For each new sighting that is a known thing, by its index, that thing."""
    if not found or not known:
        return {}
    expected = _expected_boxes(copy, frame, known)
    for thing in (*sorted(known, key=lambda thing: thing.boxes[-1].frame), *found):
        if thing.look is None:
            thing.look = appearance_at(copy, thing.boxes[-1].frame, thing.boxes[-1].box)
    likeness = np.array([new.look for new in found]) @ np.array([old.look for old in known]).T
    scores = np.zeros_like(likeness)
    for i, j in np.argwhere(likeness >= LIKE_IN_PLACE):
        scores[i, j] = _affinity(found[i], known[j], likeness[i, j], expected.get(known[j].id))
    rows, columns = linear_sum_assignment(scores, maximize=True)
    return {int(i): known[j] for i, j in zip(rows, columns, strict=True) if scores[i, j] > 0}


def _expected_boxes(copy: WorkingCopy, frame: int, known: Sequence[Thing]) -> dict[str, Box]:
    """Where each thing of this shot should be by now. Overlap across a cut means nothing."""
    footage = copy.footage
    shot = footage.segment_of(frame).shot
    by_last_frame: dict[int, list[Thing]] = {}
    for thing in known:
        last = thing.boxes[-1].frame
        if footage.segment_of(last).shot == shot:
            by_last_frame.setdefault(last, []).append(thing)
    expected: dict[str, Box] = {}
    for last, things in by_last_frame.items():
        boxes = [thing.boxes[-1].box for thing in things]
        # Flow drifts, so it is trusted only from the keyframe before.
        recent = not footage.keyframes_between(last + 1, frame - 1)
        moved = follow(copy, boxes, last, frame) if recent else boxes
        expected |= {t.id: new or old for t, new, old in zip(things, moved, boxes, strict=True)}
    return expected


def _affinity(new: Thing, old: Thing, likeness: float, expected: Box | None) -> float:
    if new.is_person != old.is_person:
        return 0.0
    overlap = iou(new.boxes[0].box, expected) if expected else 0.0
    if set(new.labels).isdisjoint(old.labels):
        return overlap / 2 if likeness >= LIKE_RENAMED and overlap >= RENAMED_IN_PLACE else 0.0
    needed = LIKE_IN_PLACE if overlap >= IN_PLACE else LIKE_IN_SHOT if expected else LIKE_ACROSS_CUT
    return likeness + overlap / 2 if likeness >= needed else 0.0
