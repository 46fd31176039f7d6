"""The fitted weights that turn what is measured of tracks into chances."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from .paths import Floats

BIAS = "bias"

Weights = Mapping[str, Mapping[str, float]]
"""For each logistic model, the weight of each of its features."""


@cache
def fitted() -> Weights:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))


def log_odds(weights: Mapping[str, float], features: Mapping[str, Floats]) -> Floats:
    return np.asarray(weights[BIAS] + sum(weights[name] * x for name, x in features.items()))
