"""From a claim's evidence to a belief, its corrections and its worth as a question."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from scipy.special import expit, softmax

from ...memory import lexicon
from ...memory.claims import Claim, Evidence
from ...memory.ontology import Ontology
from ..method import WEIGHTS, Method, Table
from . import equations

LEAST_CHANCE = 0.001
"""No source is believed beyond this, in either direction."""
STAKES = {"exist": 1.0, "label": 1.0, "attr": 0.5, "rel": 1.0}
"""A wrong colour spoils less of a data set than a wrong object does."""
EXCLUSIVE = ("label", "attr")
"""Claims for which exactly one value is right."""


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
    informed: bool
    """Whether any evidence bears on the claim. Without, nothing is decided, whatever the prior."""


def fuse(
    claim: Claim,
    evidence: Sequence[Evidence],
    allowed: Sequence[str],
    impact: int,
    method: Method,
    kin: Sequence[str] = (),
) -> Fused:
    if method.fusion == "votes":
        return _by_votes(claim, evidence, allowed, impact, method)
    return _by_log_odds(claim, evidence, allowed, impact, method, kin)


def kin_of(ontology: Ontology, claim: Claim) -> tuple[str, ...]:
    """What a label is easily taken for. Anything else that a source names is likelier to be
    another thing in the same box: the person who wears the tie."""
    return ontology.group_of(claim.value) if claim.type == "label" else ()


def _by_votes(
    claim: Claim, evidence: Sequence[Evidence], allowed: Sequence[str], impact: int, method: Method
) -> Fused:
    """The paper: each role's latest word is its vote."""
    weights = {str(role): row.get(claim.type, 0) for role, row in method.role_weights.items()}
    latest = {item.role: item for item in evidence if item.valid and item.source != "detector"}
    votes = [
        equations.Vote(
            weights.get(role, 0),
            item.verdict,
            item.confidence,
            {1: claim.value, -1: item.candidate, 0: None}[item.verdict],
        )
        for role, item in latest.items()
    ]
    scores = equations.directional_scores(votes)
    corrections = equations.correction_scores(votes, allowed)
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
        utility=equations.utility(scores, impact, method.alpha, method.beta, method.gamma),
        swayable=True,
        informed=scores.support + scores.contradiction > 0,
    )


def _by_log_odds(
    claim: Claim,
    evidence: Sequence[Evidence],
    allowed: Sequence[str],
    impact: int,
    method: Method,
    kin: Sequence[str],
) -> Fused:
    table = table_for(claim, evidence)
    weights = {str(name): w for name, w in method.weights.get(table, WEIGHTS[table]).items()}
    values = [claim.value, *rivals(claim, evidence, allowed)]
    totals = [
        sum(weights.get(name, 0) * x for name, x in signals(claim, evidence, value, kin).items())
        for value in values
    ]
    if claim.type in EXCLUSIVE:
        # The right value may be one that no source has named.
        unnamed = sum(
            weights.get(name, 0) * x for name, x in signals(claim, evidence, None).items()
        )
        belief, *others, _ = softmax([*totals, unnamed]).tolist()
    else:
        belief, *others = expit(totals).tolist()
    informed = any(item.support is not None for item in evidence)
    belief = belief if informed else claim.belief
    best = max(others, default=0.0)
    # Several predicates can hold at once, so a likelier one replaces only one that is wrong.
    replaceable = claim.type != "rel" or belief <= method.reject_at
    return Fused(
        belief=belief,
        corrections=_best_first(dict(zip(values[1:], others, strict=True))),
        correction_belief=best if replaceable and best > max(method.rewrite_at, belief) else None,
        utility=(1 - belief) * STAKES[claim.type] * (1 + math.log1p(impact) / 4),
        # Beside the detector a look weighs so little that it can only tip a claim over a near bar.
        swayable=not table.endswith("_with_detector")
        or any(
            abs(log_odds(chance) - log_odds(bar)) < weights.get("local_grounding", 0)
            for chance, bar in (
                (belief, method.accept_at),
                (belief, method.reject_at),
                (best, method.rewrite_at),
            )
        ),
        informed=informed,
    )


def table_for(claim: Claim, evidence: Sequence[Evidence]) -> Table:
    if any(item.source == "detector" for item in evidence):
        return "exist_with_detector" if claim.type == "exist" else "label_with_detector"
    return "rel_by_geometry" if geometry_decides(claim) else claim.type


def geometry_decides(claim: Claim) -> bool:
    known = lexicon.predicate(claim.value)
    return claim.type == "rel" and (known.direction is not None or known.nearness)


def rivals(claim: Claim, evidence: Sequence[Evidence], allowed: Sequence[str]) -> list[str]:
    named = {value for item in evidence for value in item.alternatives}
    return [value for value in allowed if value in named and value != claim.value]


def signals(
    claim: Claim, evidence: Sequence[Evidence], value: str | None, kin: Sequence[str] = ()
) -> dict[str, float]:
    """What each source says for one value. A source that spoke twice counts once, on average."""
    said: dict[str, list[float]] = {}
    for item in evidence:
        if item.support is None:
            continue
        name = item.role if item.source == "model" else item.source
        chance = item.support if value == item.value else item.alternatives.get(value or "")
        if claim.type in EXCLUSIVE and name != "global_audit":
            # A source that compared the values finds the ones that it leaves out unlikely.
            said.setdefault(name, []).append(_log(chance or 0.0))
        elif chance is not None:
            said.setdefault(name, []).append(log_odds(chance))
    found = {name: fmean(values) for name, values in said.items()}
    if value == claim.value:
        found["bias"] = 1.0
        # A second look is itself bad news, since sure things get none; and the model leans to yes.
        found["looked"] = float("local_grounding" in said)
        if claim.prior is None:
            found["unscored"] = 1.0
        elif not claim.rewrites:
            found["prior"] = log_odds(claim.prior)
    elif value in kin:
        found["kin"] = 1.0
    return found


def log_odds(chance: float) -> float:
    return _log(chance) - _log(1 - chance)


def _log(chance: float) -> float:
    return math.log(max(chance, LEAST_CHANCE))


def _best_first(scores: dict[str, float]) -> dict[str, float]:
    return dict(sorted(scores.items(), key=lambda item: -item[1]))
