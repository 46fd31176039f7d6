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
    return _in_use[-1] if _in_use else _shipped()


@contextmanager
def use_weights(weights: Weights) -> Iterator[None]:
    """For all threads of this process, so that a video can be scored by a fit that left it out."""
    _in_use.append(weights)
    try:
        yield
    finally:
        _in_use.pop()


@cache
def _shipped() -> Weights:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))


def log_odds(weights: Mapping[str, float], features: Mapping[str, Floats]) -> Floats:
    return np.asarray(weights[BIAS] + sum(weights[name] * x for name, x in features.items()))
