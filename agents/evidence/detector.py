"""What the detector says of a box: a second witness, whose mistakes are not the model's."""

from ...backends.asker import Asker
from ...backends.local.detector import DEFAULT_DETECTOR
from ...backends.protocols import Detection
from ...memory import lexicon
from ...memory.claims import Claim, Evidence
from ...memory.geometry import iou
from ...memory.ontology import Ontology
from ...memory.sightings import sightings
from ...memory.state import Memory
from ..method import Method
from .probes import evidence, same_thing

DETR_CLASSES = Ontology.built_in("coco").labels
SAME_PLACE = 0.5
KEYFRAMES_HEARD = 4
UNSEEN = 0.02
"""The chance given to what the detector does not report at all."""
INDEPENDENCE = 10
"""How much less doubt is left when the detector agrees with somebody else than with itself."""


def _is_detr(asker: Asker) -> bool:
    """We know of one detector what it can name, and what its scores are worth."""
    return asker.detector.name == DEFAULT_DETECTOR


def _detections(memory: Memory, asker: Asker, claim: Claim) -> list[tuple[int, list[Detection]]]:
    """What the detector sees in the entity's box, by frame, the surest first.

    The constructor's keyframes are paid for, and an entity's largest box may be its worst.
    """
    first, *others = sightings(memory, claim)
    free = [s for s in others[: KEYFRAMES_HEARD - 1] if memory.footage.is_keyframe(s.frame)]
    found = [
        (s.frame, [d for d in asker.detect(s.frame, ()) if iou(d.box, s.boxes[0]) >= SAME_PLACE])
        for s in ([first] if memory.header.imported else [first, *free])
        if s.boxes
    ]
    return sorted(found, key=lambda seen: -max((d.score for d in seen[1]), default=0))


def detector_evidence(role: str, memory: Memory, asker: Asker, claim: Claim) -> Evidence | None:
    if claim.type not in ("exist", "label") or not _is_detr(asker):
        return None
    ontology = memory.ontology
    label = memory.claim_of("label", claim.about).value

    def meanings(word: str) -> list[str]:
        meant = ontology.labels_meant_by(word)
        return [label if same_thing(ontology, label, other) else other for other in meant]

    # Shown a monkey, a detector that knows none says "bear", and is sure of it.
    if not any(label in meanings(word) for word in DETR_CLASSES):
        return None
    if not (heard := _detections(memory, asker, claim)):
        return None
    frame, there = heard[0]
    best = max(there, key=lambda found: found.score, default=None)
    reason = "the detector sees nothing there"
    if best:
        reason = f"the detector sees {lexicon.with_article(best.label)}: {best.score:.0%}"
    if claim.type == "exist":
        return evidence(
            role, claim, best.score if best else UNSEEN, reason, None, (frame,), "detector"
        )
    chances = {
        value: found.score
        for found in sorted(there, key=lambda found: found.score)
        for value in meanings(found.label)
    }
    # In its own graph, a label that the detector did not give was chosen over its word.
    if not chances or not (label in chances or memory.header.imported or claim.rewrites):
        return None
    return evidence(role, claim, chances.pop(label, 0.0), reason, chances, (frame,), "detector")


def recheck(
    role: str, memory: Memory, asker: Asker, claim: Claim, method: Method
) -> Evidence | None:
    """The detector's word on a second keyframe. Its phantoms come and go; real objects stay."""
    if claim.type != "exist" or memory.header.imported or not _is_detr(asker):
        return None
    if claim.prior is None or claim.prior >= (method.settled_at or 1):
        return None
    label = memory.claim_of("label", claim.about).value
    for frame, there in _detections(memory, asker, claim)[1:]:
        if scores := [d.score for d in there if label in memory.ontology.labels_meant_by(d.label)]:
            reason = f"found again on another keyframe: {max(scores):.0%}"
            return evidence(role, claim, max(scores), reason, None, (frame,), "recheck")
    return None


def is_firm(score: float | None, asker: Asker, method: Method) -> bool:
    """Most of DETR's weaker detections are wrong, and a close look cannot tell which."""
    return score is None or not _is_detr(asker) or score >= method.firm_score


def settles(memory: Memory, asker: Asker, claim: Claim, method: Method) -> bool:
    """Whether the detector is so sure of the claim's entity, either way, that a first look at it
    would be wasted."""
    if claim.type == "rel" or claim.due > 1:
        return False
    if method.fusion != "calibrated" or method.settled_at is None:
        return False
    on_label = detector_evidence("", memory, asker, memory.claim_of("label", claim.about))
    if on_label is None or on_label.support is None:
        return False
    if not memory.header.imported and on_label.support < method.firm_score:
        return True
    doubt = (1 - on_label.support) / (INDEPENDENCE if memory.header.imported else 1)
    rivalled = max(on_label.alternatives.values(), default=0) >= on_label.support
    return 1 - doubt >= method.settled_at and not rivalled
