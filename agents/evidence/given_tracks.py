"""The existence and the label of a track that the user brought, which hold for all its boxes.

A vision model sees two or three of those boxes. So its word alone changes no track, and a question
is weighed as the doubts about tracks are: by the chance of an error times the boxes at stake.
"""

from ...memory.claims import Claim
from ...memory.state import Memory
from ..common.toolkit import Toolkit
from ..fusion.belief import Fused
from .boxes.ranking import WORTH_ASKING
from .boxes.watching import detector_watches, verdict_on
from .tracks.check import may_hold_two_objects

FEWEST_BOXES = 10
FEWEST_SIGHTINGS = 3
"""A detector that found the object less often has not seen it all along."""
UNANIMOUS = 0.03
"""The detector gives a label this much if it uses it on about a sixth of the frames."""


def may_overrule(memory: Memory, kit: Toolkit, claim: Claim) -> bool:
    """Whether the arbiter may reject or rewrite it with no person."""
    if not _is_of_a_track(memory, kit, claim):
        return True
    evidence = memory.evidence_for(claim.id)
    if detector_watches(memory, kit) and not any(item.source == "hosted" for item in evidence):
        along = [item for item in evidence if item.source == "detector" and item.candidate]
        if not any((item.support or 0) < UNANIMOUS for item in along):
            return False
        verdict = verdict_on(memory, kit, claim.about)
        if verdict and verdict.frames_found < FEWEST_SIGHTINGS:
            return False
    return not may_hold_two_objects(memory, kit, claim.about)


def worth_of_asking(memory: Memory, kit: Toolkit, claim: Claim, fused: Fused) -> float | None:
    """None if it is too likely right to be worth a person's time."""
    if not (_is_of_a_track(memory, kit, claim) and detector_watches(memory, kit)):
        return fused.utility
    if (risk := 1 - fused.belief) < WORTH_ASKING:
        return None
    if may_hold_two_objects(memory, kit, claim.about):
        return fused.utility
    return risk * len(memory.entities[claim.about].boxes)


def _is_of_a_track(memory: Memory, kit: Toolkit, claim: Claim) -> bool:
    checked = memory.header.imported and kit.method.check_tracks
    return (
        checked
        and claim.type in ("exist", "label")
        and len(memory.entities[claim.about].boxes) >= FEWEST_BOXES
    )
