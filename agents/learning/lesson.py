"""What one claim brings to learning, in a form that needs no memory."""

import json
from dataclasses import replace
from typing import NamedTuple, get_args

from ...backends.cache import digest
from ...memory.boxes import without_masks
from ...memory.claims import TAUGHT, Claim, ClaimType
from ...memory.naming import NAMING_PRIORITY
from ...memory.state import Memory
from ..evidence.registry import check_of, dossier_of
from ..fusion.belief import fuse
from ..fusion.dossier import Dossier
from ..fusion.signals import LEAST_CHANCE, log_odds, testimony
from ..method import Method

USUAL_BELIEF = 0.9
"""In a claim that came with no score, and of which no source has spoken."""
NAMED = "named after its look-alikes"
"""Begins the reason of a label that was given from examples."""


class Lesson(NamedTuple):
    odds: float
    """The log-odds of the claim in its own session: before learning, and before any answer."""
    signals: dict[str, float]
    """What each source added to that."""
    stakes: float
    """Its priority as a question, were it surely wrong. 0 where its place in the queue is fixed."""
    accepted: bool = False
    """Whether its own session's evidence would do for the arbiter."""
    shape: str = ""
    """The key of its track's vector. This and the rest are for labels."""
    named: bool = False
    told: str | None = None
    """If learning has given it evidence, the other label that this suggests, or else nothing."""


def shape_of(memory: Memory, entity: str) -> str:
    """The same for the same boxes on the same video, in whichever session."""
    runs = without_masks(memory.stored["entities"][entity])["runs"]
    return digest(memory.footage.fingerprint or memory.footage.source, runs)[:24] if runs else ""


def lesson_of(memory: Memory, claim: Claim, method: Method) -> Lesson | None:
    """None under the paper's fusion, which learns nothing."""
    if method.fusion == "votes" or (claim.locked and claim.sightings and claim.risk is None):
        return None
    if claim.type not in get_args(ClaimType):
        risk = max(1 - claim.belief if claim.risk is None else claim.risk, LEAST_CHANCE)
        stakes = claim.priority / risk if claim.priority < NAMING_PRIORITY else 0.0
        return Lesson(round(-log_odds(risk), 3), {}, round(stakes, 3))
    evidence = memory.evidence_for(claim.id)
    own = tuple(e for e in evidence if e.source not in TAUGHT and e.support is not None)
    told = next((e for e in evidence if e.source in TAUGHT), None)
    belief, signals, enough = USUAL_BELIEF if claim.prior is None else claim.prior, {}, False
    if own:
        # A person's correction is a verdict on the value that the sources spoke of.
        seen = claim.model_copy(update={"value": own[0].value, "rewrites": 0})
        dossier = replace(dossier_of(memory, seen if claim.locked else claim), evidence=own)
        fused = fuse(dossier, method)
        signals = _contributions(dossier, next(iter(fused.corrections), None), method)
        belief = fused.belief if signals else belief
        enough = bool(claim.rewrites) or (fused.supported and belief >= method.accept_at)
    accepted = enough if told else claim.status == "accepted"
    lesson = Lesson(round(log_odds(belief), 3), signals, _stakes(memory, claim), accepted)
    if claim.type != "label":
        return lesson
    return lesson._replace(
        shape=shape_of(memory, claim.about),
        named=not claim.locked and claim.reason.startswith(NAMED),
        told=next(iter(told.alternatives), "") if told else None,
    )


def lesson_text(memory: Memory, claim: Claim, method: Method) -> str:
    """For the index of claims."""
    lesson = lesson_of(memory, claim, method)
    return json.dumps(lesson, separators=(",", ":")) if lesson else ""


def _contributions(dossier: Dossier, rival: str | None, method: Method) -> dict[str, float]:
    weights, said = method.weights_of(dossier.table), testimony(dossier, dossier.claim.value)
    against = testimony(dossier, rival) if dossier.single_valued else {}
    return {
        name: round(weights[name] * (lead - against.get(name, 0)), 3)
        for name, lead in said.items()
        if weights.get(name, 0) > 0
    }


def _stakes(memory: Memory, claim: Claim) -> float:
    if claim.status != "escalated":
        return check_of(claim).stakes
    stranger = claim.type in ("label", "rel") and claim.value not in memory.allowed_values(claim)
    if claim.sampled or stranger:
        return 0.0
    doubt = 1 - claim.belief
    return round(claim.priority / doubt, 2) if doubt > 0.02 else check_of(claim).stakes
