"""The fitted weights that turn what is measured of tracks into chances."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.resources import files

import numpy as np

from .paths import Floats

BIAS = "bias"
SUREST = 0.98
"""No chance of an error is put higher."""

Weights = Mapping[str, Mapping[str, float]]
"""For each logistic model, the weight of each of its features."""


_in_use: list[Weights] = []


def fitted() -> Weights:
    return weights_of(__package__)


def weights_of(package: str) -> Weights:
    """Those in its `weights.toml`, but for the models that have others in use."""
    others = _in_use[-1] if _in_use else {}
    return {model: others.get(model, own) for model, own in _shipped(package).items()}


@contextmanager
def use_weights(weights: Weights) -> Iterator[None]:
    """For all threads of this process, so that a video can be scored by a fit that left it out."""
    _in_use.append(weights)
    try:
        yield
    finally:
        _in_use.pop()


@cache
def _shipped(package: str) -> Weights:
    return tomllib.loads(files(package).joinpath("weights.toml").read_text("utf-8"))


def log_odds(weights: Mapping[str, float], features: Mapping[str, Floats]) -> Floats:
    return np.asarray(weights[BIAS] + sum(weights[name] * x for name, x in features.items()))
