"""One thing on another: a rider, a sitter, a cup on a table."""

from functools import lru_cache

import numpy as np

from .handling import MOMENT, WALKING, in_anyones_hands
from .pair import Pair
from .stage import Mask, runs

RIDDEN = "cycle", "mount", "board"
UPRIGHT = 2.2
"""Someone whose box is this much higher than wide is on their feet."""
FLAT = 1.3
THROUGHOUT = 0.9
ROLLING = 0.1
"""Lengths a second."""


def _placed_on(pair: Pair) -> Mask:
    upper, lower = pair.subject, pair.object
    depth = (upper.bottom - lower.top) / lower.height
    over = pair.both & (pair.abreast >= 0.6) & (upper.top < lower.top + lower.height / 2)
    if upper.is_a("portable") and lower.is_a("table", "seat"):
        on_top = over & (depth > 0) & (depth < 0.6) & (upper.size < lower.size)
        return on_top & ~in_anyones_hands(upper)
    if not upper.is_a("person", "animal"):
        return pair.never
    if lower.is_a("ground"):
        return pair.both & (pair.abreast > 0) & (depth > -0.1) & (depth < 1.1)
    if lower.is_a("board"):
        return over & (np.abs(lower.centre.imag - upper.bottom) < 0.2 * upper.height)
    # Feet hang beside a bicycle or stand before a chair. Much lower, they are nearer than it is.
    over &= (depth > 0) & (upper.bottom - lower.bottom < 0.25 * upper.height)
    fits = (upper.size > lower.size / 4) & (upper.size < lower.size * 3)
    if lower.is_a("cycle", "mount"):
        return over & fits & (upper.top < lower.top)
    if lower.is_a("seat"):
        bent = upper.height < UPRIGHT * upper.width
        return over & fits & bent & (depth > 0.3) & (upper.pace < WALKING)
    return pair.never


@lru_cache(8)
def supported(pair: Pair) -> Mask:
    """Someone who passes a bicycle overlaps it for a moment, so it has to last.

    A short shot cannot show that. There it has to hold nearly whenever both are in view.
    """
    on = _placed_on(pair)
    throughout = on.sum() >= THROUGHOUT * pair.both.sum()
    return pair.stage.steady(on, 0.5 if throughout else 1.5, across=1.0)


def riding(pair: Pair) -> Mask:
    rides = pair.subject.is_a("person") and pair.object.is_a(*RIDDEN)
    return supported(pair) if rides else pair.never


def resting(pair: Pair) -> Mask:
    """On a seat, or on something to ride that stands still."""
    if not (pair.subject.is_a("creature") and pair.object.is_a("seat", "cycle")):
        return pair.never
    if not (on := supported(pair)).any() or pair.object.is_a("seat"):
        return on
    return pair.stage.steady(on & (pair.object.pace < ROLLING), 1.0, across=0.5)


def lying(pair: Pair) -> Mask:
    flat = pair.subject.width > FLAT * pair.subject.height
    if not (pair.subject.is_a("person") and pair.object.is_a("seat", "ground")):
        return pair.never
    return pair.stage.steady(supported(pair) & flat & ~pair.subject.cut_off, 1.0, across=1.0)


def seated(pair: Pair) -> Mask:
    if not pair.object.is_a("seat"):
        return pair.never
    return pair.stage.steady(resting(pair) & ~lying(pair), 1.0)


def standing(pair: Pair) -> Mask:
    if not (pair.subject.is_a("creature") and pair.object.is_a("ground", "board")):
        return pair.never
    upright = pair.subject.height > pair.subject.width * FLAT
    return pair.stage.steady(supported(pair) & upright, 1.0, across=1.0)


def walking(pair: Pair) -> Mask:
    if not (pair.object.is_a("ground") and (on := standing(pair)).any()):
        return pair.never
    return pair.stage.steady(on & (pair.subject.pace > WALKING), 1.0, across=1.0)


def _steps(pair: Pair, way: int) -> Mask:
    """Where being on it begins (-1) or ends (1), with both in view for a second beyond."""
    if not (pair.subject.is_a("creature") and pair.object.is_a("seat", *RIDDEN)):
        return pair.never
    second = pair.stage.count(1.0)
    edges = [start if way < 0 else end for start, end in runs(supported(pair))]
    in_view = [at for at in edges if pair.both[at::way][1 : second + 1].sum() == second]
    return pair.stage.around(in_view, 2 * MOMENT, 2 * MOMENT) & pair.both


def mounting(pair: Pair) -> Mask:
    return _steps(pair, -1)


def dismounting(pair: Pair) -> Mask:
    return _steps(pair, 1)
