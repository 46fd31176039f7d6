"""From a claim's evidence to a belief, its corrections and its worth as a question."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scipy.special import expit, softmax

from ..method import Method
from . import equations
from .dossier import Dossier
from .grounds import Grounds
from .signals import log_odds, signals


@dataclass(frozen=True)
class Fused:
    belief: float
    corrections: dict[str, float]
    """Other values with their scores, the best first."""
    correction_belief: float | None
    """The belief in the best of them, if it is good enough to be written."""
    utility: float
    swayable: bool
    """Whether another look could decide it."""
    supported: bool
    refuted: bool
    """Whether the evidence alone is for it, or against it. Else no belief decides the claim."""


def fuse(dossier: Dossier, method: Method) -> Fused:
    return (_by_votes if method.fusion == "votes" else _by_log_odds)(dossier, method)


def _by_votes(dossier: Dossier, method: Method) -> Fused:
    """The paper: a role's vote is its model's latest word, and no other source has one."""
    claim = dossier.claim
    latest = {e.role: e for e in dossier.evidence if e.valid and e.source == "model"}
    votes = [
        equations.Vote(
            method.role_weight(role, claim.type),
            item.verdict,
            item.confidence,
            {1: claim.value, -1: item.candidate, 0: None}[item.verdict],
        )
        for role, item in latest.items()
    ]
    scores = equations.directional_scores(votes)
    corrections = equations.correction_scores(votes, dossier.allowed)
    current = corrections.pop(claim.value, 0.0)
    best = max(corrections.values(), default=0.0)
    for_best = equations.Scores(best, scores.support + scores.contradiction - best, 0)
    return Fused(
        belief=equations.belief(scores, method.epsilon),
        corrections=_best_first(corrections),
        correction_belief=(
            equations.belief(for_best, method.epsilon)
            if best > max(method.rewrite_at, current)
            else None
        ),
        utility=equations.utility(scores, dossier.impact, method.alpha, method.beta, method.gamma),
        swayable=True,
        supported=scores.support > scores.contradiction,
        refuted=scores.support < scores.contradiction,
    )


def _by_log_odds(dossier: Dossier, method: Method) -> Fused:
    claim, rivals, weights = dossier.claim, dossier.rivals, method.weights_of(dossier.table)
    rows = [signals(dossier, value) for value in (claim.value, *rivals, None)]
    belief, *others = _chances(rows, weights, dossier.single_valued)
    grounds = Grounds(dossier, weights, method.firm_score)
    belief = belief if grounds.heard else claim.belief
    corrections = _best_first(dict(zip(rivals, others, strict=True)))
    rival, best = next(iter(corrections.items()), ("", 0.0))
    supported, refuted = grounds.support(), grounds.refute()
    # Where several values can hold at once, a likelier one replaces only one that is wrong.
    replaceable = dossier.single_valued or (refuted and belief <= method.reject_at)
    corrected = replaceable and best > max(method.rewrite_at, belief) and grounds.correct_to(rival)
    bars = (belief, method.accept_at), (belief, method.reject_at), (best, method.rewrite_at)
    return Fused(
        belief=belief,
        corrections=corrections,
        correction_belief=best if corrected else None,
        utility=(1 - belief) * dossier.stakes * (1 + math.log1p(dossier.impact) / 4),
        # Beside the detector a look weighs so little that it can only tip a claim over a near bar.
        swayable=not dossier.heard_detector
        or any(
            abs(log_odds(chance) - log_odds(bar)) < weights.get("local_grounding", 0)
            for chance, bar in bars
        ),
        supported=supported,
        refuted=refuted,
    )


def _chances(
    rows: Sequence[Mapping[str, float]], weights: Mapping[str, float], compete: bool
) -> list[float]:
    """One for each row but the last, which is for the values that no source has named."""
    totals = [sum(weights.get(name, 0) * x for name, x in row.items()) for row in rows]
    return list((softmax(totals) if compete else expit(totals)).tolist()[:-1])


def _best_first(scores: dict[str, float]) -> dict[str, float]:
    return dict(sorted(scores.items(), key=lambda item: -item[1]))
