"""Evidence about a relation that needs no model: its boxes, and what its words mean."""

from statistics import fmean

from ...memory import lexicon
from ...memory.claims import Claim, Evidence
from ...memory.geometry import Box, centre, gap, size
from ...memory.sightings import sightings
from ...memory.state import Memory
from .probes import evidence

SURE = 0.99
OUT_OF_REACH = 0.25
"""A gap between two boxes, in sizes of the smaller, that loose boxes do not explain."""
NEAR = 1.0
AXES = {"left": (0, -1), "right": (0, 1), "above": (1, -1), "below": (1, 1)}


def geometric_evidence(role: str, memory: Memory, claim: Claim) -> Evidence | None:
    seen = [sighting for sighting in sightings(memory, claim) if sighting.boxes]
    if claim.type != "rel" or not seen:
        return None
    known = lexicon.predicate(claim.value)
    closest = min(gap(*sighting.boxes) for sighting in seen)
    alternatives = {}
    if known.direction:
        support = fmean(_lies(known.direction, *sighting.boxes) for sighting in seen)
        reason = f"the boxes {'agree' if support > 0.5 else 'do not show it'}"
        for rival in memory.ontology.excluded_by(claim.value):
            if direction := lexicon.predicate(rival).direction:
                alternatives[rival] = fmean(_lies(direction, *s.boxes) for s in seen)
    elif known.nearness:
        # Nearness in the picture is not nearness in the world, so this is never sure.
        support, reason = (
            (0.9, "the boxes are close") if closest <= NEAR else (0.4, "the boxes are apart")
        )
    elif known.contact and closest > OUT_OF_REACH:
        support, reason = 1 - SURE, f"{known.phrase} needs contact, and the boxes are apart"
    else:
        return None
    return evidence(role, claim, support, reason, alternatives, (seen[0].frame,), "geometry")


def _lies(direction: str, subject: Box, object_: Box) -> float:
    """The chance that one box lies that way from the other: even when their centres coincide."""
    axis, sign = AXES[direction]
    offset = sign * (centre(subject)[axis] - centre(object_)[axis])
    extent = max(min(size(subject)[axis], size(object_)[axis]), 1)
    return min(max(0.5 + 2 * offset / extent, 1 - SURE), SURE)


def lexical_evidence(role: str, memory: Memory, claim: Claim) -> Evidence | None:
    if claim.type != "rel":
        return None
    subject, object_ = map(memory.label_of, memory.subjects_of(claim))
    known = lexicon.predicate(claim.value)
    if known.plausible(subject, object_):
        return None
    who, what = map(lexicon.with_article, (subject, object_))
    reason = f"{who} is hardly ever {known.phrase} {what}"
    if known.plausible(object_, subject):
        reason += "; the other way round would make sense"
    return evidence(role, claim, 0.02, reason, source="lexicon")
