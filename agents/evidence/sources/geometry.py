"""What a relation's boxes say of it, all along its span."""

from statistics import fmean

from ....contracts.authority import Verifier
from ....memory import lexicon
from ....memory.claims import Claim, Evidence
from ....memory.geometry import Box, centre, gap, size
from ....memory.sightings import sightings
from ....memory.state import Memory
from ...common.toolkit import Toolkit
from ..pairs.cues import rule_of, shown
from ..pairs.pair import TOUCHING, Pair
from ..pairs.stored import pair_of
from ..recording import evidence

SURE = 0.99
NOT_SHOWN = 0.35
"""A cue misses a good share of what is true, so its silence says little."""
NEAR = 1.0
AXES = {"left": (0, -1), "right": (0, 1), "above": (1, -1), "below": (1, 1)}


def decides(claim: Claim) -> bool:
    known = lexicon.predicate(claim.value)
    return known.direction is not None or known.nearness


def on_relation(role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> Evidence | None:
    seen = [sighting for sighting in sightings(memory, claim) if sighting.boxes]
    if not seen:
        return None
    known, link = lexicon.predicate(claim.value), memory.relations[claim.about]
    if not known.direction and (pair := pair_of(memory, kit.video, link)):
        if (said := _along_span(pair, claim, link.start, link.end)) is None:
            return None
        return evidence(role, claim, *said, frames=(seen[0].frame,), source="geometry")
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
    elif known.contact and closest > TOUCHING:
        support, reason = 1 - SURE, f"{known.phrase} needs contact, and the boxes are apart"
    else:
        return None
    return evidence(role, claim, support, reason, alternatives, (seen[0].frame,), "geometry")


def _along_span(pair: Pair, claim: Claim, start: int, end: int) -> tuple[float, str] | None:
    """The chance, and why. Frames on which either has no box are for a `span` question."""
    known, span = lexicon.predicate(claim.value), pair.both & pair.stage.mask_of([(start, end)])
    if not span.any():
        return None
    rule, found = rule_of(known), float(shown(pair, known)[span].mean())
    # People give a moment a wider span than it takes.
    shows = found > 0 if rule and rule.sort == "moment" else found >= 0.5
    if rule and known.cue and shows:
        return rule.chance, f"the tracks show it on {found:.0%} of its frames"
    if known.nearness:
        close = (pair.gap <= NEAR)[span].mean()
        return 0.9 if close >= 0.5 else 0.4, f"the boxes are close on {close:.0%} of its frames"
    if known.contact and (touching := float(pair.touching[span].mean())) < 0.5:
        reason = f"{known.phrase} needs contact, and the boxes are apart on {1 - touching:.0%}"
        return max(touching, 1 - SURE), f"{reason} of its frames"
    # People also use "in front of" and "behind" for the way that someone faces.
    if rule and not shows and (rule.sort != "place" or claim.prior is not None):
        return NOT_SHOWN, f"the tracks show it on only {found:.0%} of its frames"
    return None


def _lies(direction: str, subject: Box, object_: Box) -> float:
    """The chance that one box lies that way from the other: even when their centres coincide."""
    axis, sign = AXES[direction]
    offset = sign * (centre(subject)[axis] - centre(object_)[axis])
    extent = max(min(size(subject)[axis], size(object_)[axis]), 1)
    return min(max(0.5 + 2 * offset / extent, 1 - SURE), SURE)
