"""The constants of `agents/learning/gallery.py`, from labelled tracks and their vectors."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax

from ...agents.learning.gallery import Gallery, Ints, Witnesses
from ...agents.learning.labels import OTHER, UNDECIDED_WEIGHT
from ...backends.protocols import Vector
from ...memory.ontology import Ontology
from .data_set import Track, by_class
from .naming import draw_examples, held_apart
from .swaps import swapped

DRAWS, EXAMPLES = 10, 2
"""Two examples and not three, which would leave a small set with few classes."""
LEFT_UNNAMED = 0.02
"""The share of the tracks that would be named right, and that `LEAST_LIKENESS` gives up."""


class Trial(NamedTuple):
    gallery: Gallery
    signals: Vector
    true: Ints
    given: Ints


def fit(
    truth: Mapping[Track, str], vectors: Mapping[Track, Vector], ontology: Ontology, random: Random
) -> dict[str, float]:
    """One set of weights for both uses: many doubtful labels, and a few sure ones."""
    noisy = list(_with_swaps(truth, vectors, ontology, random))
    few = list(_with_examples(truth, vectors, random))
    weights = _weights([*noisy, *few])
    likeness = []
    for trial in few:
        best = np.tensordot(weights, trial.signals, 1)[:, 1:].argmax(axis=1) + 1
        rows = np.flatnonzero(best == trial.true)
        likeness += trial.signals[1, rows, best[rows]].tolist()

    def misfit(kin: float) -> float:
        chances = (t.gallery.mistakes(kin)[t.true, t.given][t.true != t.given] for t in noisy)
        return -sum(float(np.log(own).sum()) for own in chances)

    return {
        **{f"WEIGHTS[{at}]": weight for at, weight in enumerate(weights.tolist())},
        "KIN": minimize_scalar(misfit, bounds=(0, 20), method="bounded").x,
        "LEAST_LIKENESS": float(np.quantile(likeness, LEFT_UNNAMED)),
    }


def _trial(
    shown: Mapping[Track, str],
    weight: float,
    asked: Mapping[Track, str],
    vectors: Mapping[Track, Vector],
) -> Trial:
    places = {name: at for at, name in enumerate(sorted(set(shown.values())), 1)}
    given, own = (
        np.array([places[name] for name in shown.values()]),
        {t: at for at, t in enumerate(shown)},
    )
    weights = np.full(len(shown), weight, np.float32)
    witnesses = Witnesses(np.array([vectors[track] for track in shown]), given, weights)
    gallery = Gallery(witnesses, len(places) + 1)
    signals = gallery.signals(
        np.array([vectors[track] for track in asked]), np.array([own.get(t, -1) for t in asked])
    )
    return Trial(gallery, signals, np.array([places.get(c, OTHER) for c in asked.values()]), given)


def _with_swaps(
    truth: Mapping[Track, str], vectors: Mapping[Track, Vector], ontology: Ontology, random: Random
) -> Iterator[Trial]:
    for _ in range(DRAWS):
        yield _trial(swapped(truth, ontology, random), UNDECIDED_WEIGHT, truth, vectors)


def _with_examples(
    truth: Mapping[Track, str], vectors: Mapping[Track, Vector], random: Random
) -> Iterator[Trial]:
    for _ in range(DRAWS):
        examples = draw_examples(by_class(truth, EXAMPLES + 1), EXAMPLES, random)
        asked = {track: truth[track] for track in held_apart(truth, examples)}
        yield _trial({track: truth[track] for track in examples}, 1.0, asked, vectors)


def _weights(trials: list[Trial]) -> NDArray[np.float64]:
    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        total, slope = 0.0, np.zeros(len(weights))
        for trial in trials:
            logs = log_softmax(np.tensordot(weights, trial.signals, 1), axis=1)
            rows = np.arange(len(trial.true))
            total -= logs[rows, trial.true].mean()
            expected = (trial.signals * np.exp(logs)).sum(axis=2)
            slope += (expected - trial.signals[:, rows, trial.true]).mean(axis=1)
        return total, slope

    return np.asarray(minimize(loss, np.zeros(len(trials[0].signals)), jac=True).x)
