"""Which class a vector looks like, going by the labelled ones. docs/teaching.md has the fit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ...backends.embedding import unit
from ...backends.protocols import Vector

Ints = NDArray[np.int64]

RIDGE = 0.4
WEIGHTS = np.array([2.9, 9.6, 0.36, 5.2], np.float32)
"""Of the four `Gallery.signals`."""
KIN = 12.8
"""How much likelier it is that a class is mistaken for one that looks like it."""
LEAST_LIKENESS = 0.33
"""Below it a track is like none of the classes."""


@dataclass(frozen=True)
class Witnesses:
    vectors: Vector
    classes: Ints
    weights: Vector


class Gallery:
    """A ridge regression on the witnesses, and each class's mean.

    Both can leave one witness out exactly, so no track ever vouches for its own label.
    """

    def __init__(self, witnesses: Witnesses, classes: int) -> None:
        self._witnesses, vectors = witnesses, witnesses.vectors
        weighted = vectors * witnesses.weights[:, None]
        self._sums = np.eye(classes, dtype=np.float32)[witnesses.classes].T @ weighted
        moments = vectors.T @ weighted + RIDGE * np.eye(vectors.shape[1])
        self._inverse = np.linalg.inv(moments).astype(np.float32)
        self._regression = self._inverse @ self._sums.T
        self.counts = np.bincount(witnesses.classes, minlength=classes)

    def signals(self, vectors: Vector, own: Ints) -> Vector:
        """By vector and class: the regression, the likeness to the mean, the log of the number of
        witnesses, and whether there is none. `own` is each one's place among them, or -1."""
        fitted, dots = vectors @ self._regression, vectors @ self._sums.T
        squares = np.tile((self._sums**2).sum(axis=1), (len(vectors), 1))
        counts = np.tile(self.counts.astype(np.float32), (len(vectors), 1))
        rows = np.flatnonzero(own >= 0)
        cells, weights = (
            (rows, self._witnesses.classes[own[rows]]),
            self._witnesses.weights[own[rows]],
        )
        leverage = weights * ((vectors[rows] @ self._inverse) * vectors[rows]).sum(axis=1)
        fitted[cells] -= leverage
        fitted[rows] /= 1 - leverage[:, None]
        squares[cells] -= weights * (2 * dots[cells] - weights)
        dots[cells] -= weights
        counts[cells] -= 1
        likeness = (counts > 0) * dots / np.sqrt(np.maximum(squares, 1e-9))
        return np.stack([fitted, likeness, np.log(np.maximum(counts, 1)), counts == 0])

    def chances(self, vectors: Vector, own: Ints) -> tuple[Vector, Vector]:
        """Of each class, and the likeness to each."""
        signals = self.signals(vectors, own)
        return softmax(np.tensordot(WEIGHTS, signals, 1), axis=1), signals[1]

    def mistakes(self, kin: float = KIN) -> Vector:
        """By true class, the share of its wrong labels that each other class gets."""
        means = unit(self._sums)
        alike = kin * means @ means.T
        known = self.counts > 0
        usual = alike[np.ix_(known, known)].mean() if known.any() else 0
        alike[~known], alike[:, ~known] = usual, usual
        np.fill_diagonal(alike, -np.inf)
        return np.asarray(softmax(alike, axis=1), np.float32)
