"""What a relation's boxes say of it."""

from statistics import fmean

from ....contracts.authority import Verifier
from ....memory import lexicon
from ....memory.claims import Claim, Evidence
from ....memory.geometry import Box, centre, gap, size
from ....memory.sightings import sightings
from ....memory.state import Memory
from ...common.toolkit import Toolkit
from ..recording import evidence

SURE = 0.99
OUT_OF_REACH = 0.25
"""A gap between two boxes, in sizes of the smaller, that loose boxes do not explain."""
NEAR = 1.0
AXES = {"left": (0, -1), "right": (0, 1), "above": (1, -1), "below": (1, 1)}


def decides(claim: Claim) -> bool:
    known = lexicon.predicate(claim.value)
    return known.direction is not None or known.nearness


def on_relation(role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> Evidence | None:
    seen = [sighting for sighting in sightings(memory, claim) if sighting.boxes]
    if not seen:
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
