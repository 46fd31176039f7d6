"""Fitting the weights and thresholds of fusion to examples with known truth."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np
from scipy.optimize import minimize
from scipy.stats import beta

from ..agents.fusion.signals import signals
from ..agents.method import Method, Signal
from ..backends.profiles import Weights
from ..memory.errors import InputError
from ..workspace import Settings
from .examples import Example
from .vote_calibration import fit_epsilon, fit_utility

SIGNALS: tuple[Signal, ...] = get_args(Signal)
CONSTANTS = ("unscored", "looked")
MAY_BE_NEGATIVE = ("bias", *CONSTANTS)
FEWEST_OF_EACH = 5
"""Right and wrong examples of a claim type, below which its weights are left alone."""
PULL = 1.0
"""Towards the unfitted weights, so that a few examples cannot run away with them."""
FOR_REWRITES, FOR_REJECTIONS = (0.9, 0.8), (0.8, 0.7)
"""The share of such decisions that must be right, and the lowest bar. Many sure decisions must not
excuse a doubtful one, which is better made a question."""
SURENESS = 0.9
"""How sure the examples must make us of that precision. The best bar on them is too hopeful."""
WRITTEN = ("fusion", "accept_at", "reject_at", "rewrite_at")
WRITTEN_FOR_VOTES = ("epsilon", "alpha", "beta", "gamma", "escalate_at")


def calibrate(examples: Sequence[Example], method: Method, ask_share: float) -> Method:
    if method.fusion == "calibrated":
        fitted = method.model_copy(update={"weights": {**method.weights, **_weights(examples)}})
        return fitted.model_copy(update=_thresholds(examples, fitted, ask_share))
    if not _enough(examples):
        raise _too_little(examples)
    fitted = method.model_copy(update={"epsilon": fit_epsilon(examples, method)})
    fitted = fitted.model_copy(update=_thresholds(examples, fitted, ask_share))
    return fitted.model_copy(update=fit_utility(examples, fitted, ask_share))


def _enough(examples: Sequence[Example]) -> bool:
    right = sum(example.right for example in examples)
    return min(right, len(examples) - right) >= FEWEST_OF_EACH


def _too_little(examples: Sequence[Example]) -> InputError:
    return InputError(
        f"too little to fit to: {len(examples)} judged claims, and a claim type needs "
        f"{FEWEST_OF_EACH} right and {FEWEST_OF_EACH} wrong ones"
    )


def _weights(examples: Sequence[Example]) -> Weights:
    # Each example also teaches what the model's word is worth alone. Seeded errors are mostly
    # ones that the detector or the lexicon sees, and real errors are not so obliging.
    tables: dict[str, list[Example]] = {}
    for example in examples:
        dossier = example.dossier
        heard = tuple(item for item in dossier.evidence if item.source == "model")
        alone = replace(example, dossier=replace(dossier, evidence=heard))
        same = alone == example or dossier.table == "rel_by_geometry"
        for version in [example] if same else [example, alone]:
            tables.setdefault(version.dossier.table, []).append(version)
    unfitted = Method().weights_of
    weights = {name: _fit(mine, unfitted(name)) for name, mine in tables.items() if _enough(mine)}
    if not weights:
        raise _too_little(examples)
    return weights


def _fit(examples: Sequence[Example], start: dict[str, float]) -> dict[str, float]:
    """Maximum likelihood of the right value among those that fusion weighs."""
    problems = []
    for example in examples:
        dossier = example.dossier
        if dossier.single_valued:
            values = [dossier.claim.value, *dossier.rivals, None]
            rows = [signals(dossier, value) for value in values]
            named = (i for i, value in enumerate(values) if value in example.right_values)
            answer = 0 if example.right else next(named, len(values) - 1)
        else:
            rows, answer = [signals(dossier, dossier.claim.value), {}], int(not example.right)
        problems.append(
            (np.array([[row.get(name, 0.0) for name in SIGNALS] for row in rows]), answer)
        )
    initial = np.array([start.get(name, 0.0) for name in SIGNALS])

    def loss(weights: np.ndarray) -> float:
        totals = [(rows @ weights, answer) for rows, answer in problems]
        surprise = sum(np.logaddexp.reduce(total) - total[answer] for total, answer in totals)
        return float(surprise + PULL / 2 * np.sum((weights - initial) ** 2))

    # A constant that all examples share cannot be told from the bias.
    claimed = np.array([rows[0] for rows, _ in problems])
    shared = {name for name in CONSTANTS if np.ptp(claimed[:, SIGNALS.index(name)]) == 0}
    bounds = [
        (weight, weight) if name in shared else (None if name in MAY_BE_NEGATIVE else 0, None)
        for name, weight in zip(SIGNALS, initial, strict=True)
    ]
    best = minimize(loss, initial, bounds=bounds).x.round(2).tolist()
    return {name: weight for name, weight in zip(SIGNALS, best, strict=True) if weight}


def _thresholds(examples: Sequence[Example], method: Method, ask_share: float) -> dict[str, float]:
    """Rewrite and reject as much as is safe. Of the rest, the most doubtful share is asked."""
    fused = [(example, example.fused(method)) for example in examples]
    rewrites = [
        (score, value in example.right_values)
        for example, result in fused
        if example.dossier.single_valued
        for value, score in list(result.corrections.items())[:1]
    ]
    rejections = [(1 - r.belief, not x.right) for x, r in fused if x.rejectable]
    rewrite_at = _lowest_safe(rewrites, *FOR_REWRITES, method.rewrite_at)
    reject_at = round(1 - _lowest_safe(rejections, *FOR_REJECTIONS, 1 - method.reject_at), 2)
    open_ = sorted(
        result.belief
        for example, result in fused
        if max(result.corrections.values(), default=0) <= rewrite_at
        and (not example.rejectable or result.belief > reject_at)
    )
    last_asked = open_[min(round(ask_share * len(fused)), len(open_) - 1)] if open_ else 0.5
    accept_at = round(min(max(last_asked, 0.5), 0.99), 2)
    return {"accept_at": accept_at, "reject_at": reject_at, "rewrite_at": rewrite_at}


def _lowest_safe(
    decisions: list[tuple[float, bool]], precision: float, lowest: float, otherwise: float
) -> float:
    """The lowest bar above which enough of the decisions are right."""
    highest = max((score for score, _ in decisions), default=0)
    for bar in np.arange(lowest, highest, 0.05).round(2).tolist():
        above = [right for score, right in decisions if score > bar]
        if beta.sf(precision, sum(above) + 1, above.count(False) + 1) >= SURENESS:
            return float(bar)
    return otherwise


def settings_file(settings: Settings, method: Method, examples: int) -> bytes:
    """TOML for `--config`, which names the models that the numbers belong to."""
    models = settings.model_dump(
        include={"backend", "model", "base_url", "detector", "preset"}, exclude_none=True
    )
    lines = [f"# Fitted by `impact-cycle calibrate` to {examples} claims."]
    lines += [*(f"{name} = {json.dumps(value)}" for name, value in models.items()), "", "[method]"]
    votes = method.fusion == "votes"
    names = WRITTEN + WRITTEN_FOR_VOTES * votes
    lines += [f"{name} = {json.dumps(getattr(method, name))}" for name in names]
    for type_, weights in () if votes else method.weights.items():
        lines += [
            "",
            f"[method.weights.{type_}]",
            *(f"{name} = {w}" for name, w in weights.items()),
        ]
    return "\n".join([*lines, ""]).encode()
