"""The metrics, each with its n and a bootstrap interval. docs/evaluation.md defines them."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..memory.record import Record
from .scorecard import Ranked, Scorecard

RESAMPLES = 500
CALIBRATION_BINS = 10
SEEDED_KINDS = (
    "swapped label",
    "swapped predicate",
    "reversed relation",
    "swapped attribute",
    "phantom object",
)

RATIOS: dict[str, tuple[str, str]] = {
    "entity accuracy": ("right entities", "entities"),
    "entity recall": ("objects found", "objects"),
    "entity F1": ("twice the objects found", "entities and objects"),
    "relation recall": ("true relations found", "true relations"),
    "GED": ("graph edits", "graph parts"),
    "wrong entities gone": ("wrong entities gone", "wrong entities at first"),
    "errors fixed": ("gone claims", "wrong claims"),
    "errors introduced": ("damaged claims", "right claims"),
    "wrong labels put right": ("put right label", "wrong label"),
    "label rewrites right": ("right rewrites label", "rewrites label"),
    "right labels damaged": ("damaged label", "right label"),
    "right relations damaged": ("damaged rel", "right rel"),
    "right attributes damaged": ("damaged attr", "right attr"),
    **{f"gone: {kind}": (f"gone {kind}", f"wrong {kind}") for kind in SEEDED_KINDS},
    "claims asked": ("asked", "claims"),
    "claims escalated": ("escalated", "claims"),
    "splits per object": ("splits", "objects tracked"),
    "merges per object": ("merges", "objects tracked"),
    "Inv.Probe": ("invalid probes", "probes"),
    "Uncert.": ("uncertain", "examined"),
    "ClaimAgr": ("agreeing pairs", "role pairs"),
    "Resolve": ("resolved", "disputed"),
    "Human-Q/F": ("escalated", "keyframes"),
    "VQA, no graph": ("answered with no graph", "queries"),
    "VQA, initial graph": ("answered with the initial graph", "queries"),
    "VQA, verified graph": ("answered with the verified graph", "queries"),
    "probes per edit": ("probes for edits", "edits"),
    "probes per label edit": ("probes for label edits", "label edits"),
    "probes per full rerun": ("probes for reruns", "edits"),
    "rerun against closure": ("probes for reruns", "probes for edits"),
}


class Estimate(Record):
    value: float
    low: float
    high: float
    """A 95% interval, from resampling whole cases."""
    n: int

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.2f} to {self.high:.2f}, n={self.n})"


def auc(ranked: Ranked) -> float:
    """The chance that something true is believed more than something false."""
    true, false = (np.array([b for b, right in ranked if right == side]) for side in (True, False))
    if not true.size or not false.size:
        return np.nan
    # SciPy's mannwhitneyu gives the same, and is too slow to call for every resample.
    below, up_to = (np.searchsorted(np.sort(false), true, side) for side in ("left", "right"))
    return float(np.mean(below + up_to) / 2 / false.size)


def calibration_error(ranked: Ranked) -> float:
    """The mean gap between belief and truth, over ten bins of belief."""
    if not ranked:
        return np.nan
    beliefs, truths = np.array(ranked, dtype=float).T
    gaps, _ = np.histogram(beliefs, CALIBRATION_BINS, (0, 1), weights=beliefs - truths)
    return float(np.abs(gaps).sum() / len(ranked))


def expected_per_error(ranked: Ranked) -> float:
    """How many errors the beliefs let one expect, for each that there is."""
    errors = sum(not right for _, right in ranked)
    return sum(1 - belief for belief, _ in ranked) / errors if errors else np.nan


RANKINGS: dict[str, tuple[str, Callable[[Ranked], float]]] = {
    "entity AUC": ("entity", auc),
    "detector score AUC": ("detector", auc),
    "label AUC": ("label", auc),
    "relation AUC": ("rel", auc),
    "attribute AUC": ("attr", auc),
    "calibration error": ("calibration", calibration_error),
    "errors expected per error left": ("standing", expected_per_error),
}


def summarise(cards: Sequence[Scorecard]) -> dict[str, Estimate]:
    """Every metric for which there is something to count."""
    found = {}
    for name, parts in RATIOS.items():
        above, below = (np.array([card.counts[part] for card in cards]) for part in parts)
        found[name] = estimate_ratio(above, below)
    for name, (key, measure) in RANKINGS.items():
        lists = [card.ranked.get(key, []) for card in cards]
        found[name] = _estimate(_pooled(lists, measure), len(cards), sum(map(len, lists)))
    return {name: estimate for name, estimate in found.items() if estimate}


def estimate_ratio(above: NDArray[np.int_], below: NDArray[np.int_]) -> Estimate | None:
    """Of two counts for each case."""
    return _estimate(_ratio(above, below), len(below), int(below.sum()))


Statistic = Callable[[NDArray[np.int_]], float]


def _ratio(above: NDArray[np.int_], below: NDArray[np.int_]) -> Statistic:
    return lambda cases: above[cases].sum() / below[cases].sum() if below[cases].any() else np.nan


def _pooled(lists: list[Ranked], measure: Callable[[Ranked], float]) -> Statistic:
    return lambda cases: measure([pair for case in cases for pair in lists[case]])


def _estimate(statistic: Statistic, cases: int, n: int) -> Estimate | None:
    everyone = np.arange(cases)
    if not n or np.isnan(value := statistic(everyone)):
        return None
    values = np.array([value])
    if cases > 1:
        draws = np.random.default_rng(0).integers(cases, size=(RESAMPLES, cases))
        values = np.array([value, *map(statistic, draws)])
    low, high = np.nanpercentile(values, [2.5, 97.5])
    return Estimate(value=round(value, 4), low=round(low, 4), high=round(high, 4), n=n)
