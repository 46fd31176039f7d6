"""What people's answers say of the sources, and of whoever gave the labels."""

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.special import expit

from ...backends.protocols import Vector
from .lesson import USUAL_BELIEF

PRIOR_ANSWERS = 3.0
"""What was expected of a label counts as much as so many answers about it."""
MIRRORED = 0.5
"""Who calls a cup a bowl may call a bowl a cup: that counts as at most so much of an answer."""
FEWEST_TO_REFIT = 10
BIAS_SPREAD, WEIGHT_SPREAD = 1.0, 0.3
"""How far a refit is expected to move the bias, and a weight as a share of itself."""


def surprises(given: int, found: Vector, mirrored: Vector, expected: Vector) -> Vector:
    """By class, how much more often than expected things with the label `given` proved to be that.

    People are asked about the suspects first. So their answers are set against what was expected of
    those very claims, and not taken for a random sample.
    """
    usual = np.full(len(found), (1 - USUAL_BELIEF) / (len(found) - 1), np.float32)
    usual[given] = USUAL_BELIEF
    hinted = MIRRORED * mirrored / (mirrored + 1)
    hinted[given] = 0
    prior = PRIOR_ANSWERS * usual
    return np.asarray((found + hinted + prior) / (expected + prior), np.float32)


def refit(odds: Vector, signals: Vector, right: NDArray[np.bool_]) -> Vector:
    """By how much each column of `signals` should have counted more. The first is the bias."""
    if len(right) < FEWEST_TO_REFIT:
        return np.zeros(signals.shape[1], np.float32)
    stiffness = 1 / np.array([BIAS_SPREAD, *[WEIGHT_SPREAD] * (signals.shape[1] - 1)]) ** 2

    def loss(change: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        after = odds + signals @ change
        misfit = np.logaddexp(0, after).sum() - after[right].sum() + stiffness @ change**2 / 2
        return misfit, signals.T @ (expit(after) - right) + stiffness * change

    # A source may lose its voice, but is not turned into its opposite.
    bounds = [(None, None), *[(-1, None)] * (signals.shape[1] - 1)]
    best = scipy.optimize.minimize(
        loss, np.zeros(signals.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds
    )
    return np.asarray(best.x, np.float32)
