"""When to stop: how many errors are probably left, and a spot check that needs no trust in that."""

from collections.abc import Iterable
from random import Random

from .claims import SPOT_CHECK, Claim
from .errors import InputError
from .operations import Escalate
from .past import belief_entries
from .record import Record
from .state import Memory

CONFIDENCE = 0.95
AHEAD_OF_THE_QUEUE = 1e9

Sample = list[tuple[Claim, bool]]
"""In the order drawn, each claim with whether it has been given another value since."""


class SpotCheckResult(Record):
    answered: int
    wrong: int
    open: int
    upper_bound: float | None
    """With 95% confidence, at most this share of what the agents accepted is wrong."""


def expected_errors(memory: Memory) -> float:
    """The sum of the doubts about what stands in the graph. A person's word leaves none."""
    rows = (row for row in memory.standing_rows() if not row["locked"])
    return round(sum(float(row.get("risk", 1 - row["belief"])) for row in rows), 1)


def draw_sample(memory: Memory, size: int) -> list[Escalate]:
    """Asked in the order drawn, so that the sample is random wherever the person stops."""
    accepted = [
        c for c in memory.claims.values() if memory.status_of(c) == "accepted" and not c.locked
    ]
    if not accepted:
        raise InputError("there is nothing to spot-check: the agents have accepted no claim")
    drawn = Random(memory.revision).sample(accepted, min(size, len(accepted)))
    first = AHEAD_OF_THE_QUEUE - sum(map(len, _samples(memory)))
    return [
        Escalate(claim=claim.id, priority=first - place, reason=SPOT_CHECK)
        for place, claim in enumerate(drawn)
    ]


def spot_check(memory: Memory) -> SpotCheckResult | None:
    """All of them together: a further one draws from what the earlier ones left."""
    result = _result(memory, _samples(memory))
    return result if result.answered or result.open else None


def _samples(memory: Memory) -> list[Sample]:
    by_revision: dict[int, Sample] = {}
    last_value: dict[str, str] = {}
    for entry in reversed(belief_entries(memory)):
        if entry["reason"] == SPOT_CHECK and entry["operation"] == "escalate":
            by_revision.setdefault(entry["revision"], []).extend(
                (memory.claims[key], last_value.get(key, effect["before"]) != effect["before"])
                for effect in entry["effects"]
                if (key := effect["claim"]) in memory.claims
            )
        for table, key, _, after in entry["changes"]:
            if table == "claims" and after and "value" in after:
                last_value.setdefault(key, after["value"])
    return [sample[::-1] for sample in reversed(by_revision.values())]


def _result(memory: Memory, samples: Iterable[Sample]) -> SpotCheckResult:
    wrong, waiting = [], 0
    for sample in samples:
        reached = True
        for claim, changed in sample:
            status = memory.status_of(claim)
            # One that fell with its entity counts when its turn comes. Counted at once, wrong
            # claims would jump the queue, and an early stop would find too many of them.
            if claim.locked or (reached and status == "rejected"):
                wrong.append(status == "rejected" or changed)
            elif status in ("escalated", "rejected"):
                waiting, reached = waiting + 1, False
    bound = upper_bound(sum(wrong), len(wrong)) if wrong else None
    return SpotCheckResult(answered=len(wrong), wrong=sum(wrong), open=waiting, upper_bound=bound)


def upper_bound(wrong: int, answered: int) -> float:
    """Clopper and Pearson's exact bound, one-sided."""
    from scipy.special import betaincinv  # It is slow to load, and `status` seldom needs it.

    if wrong == answered:
        return 1.0
    return round(float(betaincinv(wrong + 1, answered - wrong, CONFIDENCE)), 4)
