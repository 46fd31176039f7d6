"""When to stop: how many errors are probably left, and a spot check that needs no trust in that."""

from random import Random

from scipy.special import betaincinv

from .errors import InputError
from .operations import Escalate
from .record import Record
from .state import Memory

SPOT_CHECK = "spot check"
CONFIDENCE = 0.95
AHEAD_OF_THE_QUEUE = 1000


class SpotCheckResult(Record):
    answered: int
    wrong: int
    open: int
    upper_bound: float | None
    """With 95% confidence, at most this share of what the agents accepted is wrong."""


def expected_errors(memory: Memory) -> float:
    """The sum of the doubts about what stands in the graph. A person's word leaves none."""
    return round(sum(1 - float(row["belief"]) for row in memory.standing_rows()), 1)


def draw_sample(memory: Memory, size: int) -> list[Escalate]:
    """Asked in the order drawn, so that the sample is random wherever the person stops."""
    accepted = [
        c for c in memory.claims.values() if memory.status_of(c) == "accepted" and not c.locked
    ]
    if not accepted:
        raise InputError("there is nothing to spot-check: the agents have accepted no claim")
    drawn = Random(memory.revision).sample(accepted, min(size, len(accepted)))
    return [
        Escalate(claim=claim.id, priority=AHEAD_OF_THE_QUEUE + size - place, reason=SPOT_CHECK)
        for place, claim in enumerate(drawn)
    ]


def spot_check(memory: Memory) -> SpotCheckResult | None:
    """How the latest spot check stands, if there was one."""
    entries = [
        e for e in memory.entries if e["reason"] == SPOT_CHECK and e["operation"] == "escalate"
    ]
    asked = [
        (memory.claims[effect["claim"]], effect["before"])
        for entry in entries
        for effect in entry["effects"]
        if entry["revision"] == entries[-1]["revision"] and effect["claim"] in memory.claims
    ]
    wrong = [
        memory.status_of(claim) == "rejected" or claim.value != value
        for claim, value in asked
        if claim.locked or memory.is_retired(claim)
    ]
    waiting = sum(memory.status_of(claim) == "escalated" for claim, _ in asked)
    if not wrong and not waiting:
        return None
    bound = upper_bound(sum(wrong), len(wrong)) if wrong else None
    return SpotCheckResult(answered=len(wrong), wrong=sum(wrong), open=waiting, upper_bound=bound)


def upper_bound(wrong: int, answered: int) -> float:
    """Clopper and Pearson's exact bound, one-sided."""
    if wrong == answered:
        return 1.0
    return round(float(betaincinv(wrong + 1, answered - wrong, CONFIDENCE)), 4)
