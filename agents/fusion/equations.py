"""Equations 7 to 12 of the paper, one function each."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Vote(NamedTuple):
    weight: float
    """ω, from Table I."""
    verdict: int
    """δ: -1 contradicts, 0 abstains, +1 supports."""
    confidence: float
    """s."""
    value: str | None = None
    """o: the value that the vote speaks for."""


class Scores(NamedTuple):
    support: float
    contradiction: float
    abstention: float


def directional_scores(votes: Sequence[Vote]) -> Scores:
    """Eq. 7, 8 and 9: S⁺, S⁻ and S⁰."""
    return Scores(
        *(sum(v.weight * v.confidence for v in votes if v.verdict == side) for side in (1, -1, 0))
    )


def belief(scores: Scores, epsilon: float) -> float:
    """Eq. 10."""
    return (epsilon + scores.support) / (2 * epsilon + scores.support + scores.contradiction)


def correction_scores(votes: Sequence[Vote], allowed: Iterable[str]) -> dict[str, float]:
    """Eq. 11: Q(o | c) for each value in the ontology that got a vote."""
    voted = {vote.value for vote in votes}
    return {
        value: sum(vote.weight * vote.confidence for vote in votes if vote.value == value)
        for value in allowed
        if value in voted
    }


def utility(scores: Scores, impact: float, alpha: float, beta: float, gamma: float) -> float:
    """Eq. 12."""
    conflict = min(scores.support, scores.contradiction)
    return alpha * scores.abstention + beta * conflict + gamma * impact
