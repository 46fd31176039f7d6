"""Where two things are against each other, and how that changes."""

import numpy as np

from .handling import WALKING, in_anyones_hands
from .pair import Pair
from .stage import Floats, Mask, runs
from .support import supported

MOVERS = "creature", "vehicle", "cycle", "ball", "toy"
NEAR = 0.5
"""A gap, in sizes of the smaller box."""
SAME_GROUND = 0.25
"""Two things whose feet differ by less, in heights of the lower one, stand equally far away."""
IN_REACH = 1.0
"""A gap, in lengths of the larger thing, within which coming and going concern the other."""


def _engaged(pair: Pair) -> Mask:
    """One bears the other, or either is in someone's hands. That says more than where they are."""
    in_hands = in_anyones_hands(pair.subject) | in_anyones_hands(pair.object)
    return in_hands | supported(pair) | supported(pair.reversed)


def _nearer_by(pair: Pair) -> Floats:
    """On level ground, what stands lower in the picture is nearer. 0 where both feet are hidden."""
    one, other = pair.subject, pair.object
    step = (one.bottom - other.bottom) / np.minimum(one.height, other.height)
    return step * ~(one.cut_off & other.cut_off)


def _grounded(pair: Pair) -> bool:
    return not any(end.is_a("ground", "scenery", "hand") for end in (pair.subject, pair.object))


def beside(pair: Pair) -> Mask:
    level = np.abs(_nearer_by(pair)) < 2 * SAME_GROUND
    near = pair.both & (pair.gap < NEAR) & (pair.abreast < 0.6) & level & _grounded(pair)
    return pair.stage.steady(near & ~_engaged(pair), 1.0, across=1.0) if near.any() else near


def _stands_before(pair: Pair) -> Mask:
    """Where something carried is, says nothing of the ground beneath it."""
    if any(end.is_a("portable") for end in (pair.subject, pair.object)) or not _grounded(pair):
        return pair.never
    before = pair.both & (pair.shared > 0).all(axis=0) & (_nearer_by(pair) > SAME_GROUND)
    return pair.stage.steady(before & ~_engaged(pair), 1.0, across=1.0) if before.any() else before


def nearer(pair: Pair) -> Mask:
    """It covers part of the other and stands lower, or it is seen within someone's outline."""
    if pair.subject.is_a("portable") and pair.object.is_a("creature"):
        unhidden = pair.both & (pair.reversed.inside > 0.75)
        return pair.stage.steady(unhidden, 1.0, across=1.0)
    return _stands_before(pair)


def further(pair: Pair) -> Mask:
    return _stands_before(pair.reversed)


def _clear_of(pair: Pair, offset: Floats, extent: Floats) -> Mask:
    return pair.stage.steady(pair.both & (offset > extent / 4), 0.5, across=0.5)


def left(pair: Pair) -> Mask:
    one, other = pair.subject, pair.object
    return _clear_of(pair, (other.centre - one.centre).real, np.minimum(one.width, other.width))


def right(pair: Pair) -> Mask:
    return left(pair.reversed)


def above(pair: Pair) -> Mask:
    return supported(pair)


def below(pair: Pair) -> Mask:
    return supported(pair.reversed)


def inside(pair: Pair) -> Mask:
    """Within a vehicle's outline and off the ground, or within a container's."""
    one, other = pair.subject, pair.object
    within = pair.both & (pair.reversed.inside > 0.95)
    if one.is_a("person", "animal") and other.is_a("vehicle"):
        within &= _nearer_by(pair) < -SAME_GROUND
    elif not (one.is_a("portable") and other.is_a("container")):
        return pair.never
    return pair.stage.steady(within, 1.5, across=1.0)


def contact(pair: Pair) -> Mask:
    """Boxes also overlap where one thing is merely behind the other, so this is weak."""
    if not pair.subject.is_a("creature") or pair.object.is_a("ground", "scenery"):
        return pair.never
    overlap = pair.both & (np.maximum(pair.inside, pair.reversed.inside) > 0.1)
    return pair.stage.steady(overlap, 0.5, across=0.5)


def _closing(pair: Pair, way: int) -> Mask:
    """The subject itself goes towards (1) or away from (-1) the object, by a good part."""
    mover, other, stage = pair.subject, pair.object, pair.stage
    length = np.maximum(mover.length, other.length)
    close = pair.both & (pair.apart < IN_REACH * length)
    if not (mover.is_a(*MOVERS) and _grounded(pair) and close.any()):
        return pair.never
    line = other.centre - mover.centre
    distance = np.maximum(np.abs(line), 1)
    speed = way * (mover.velocity * line.conj()).real / distance / length
    going = stage.steady(pair.both & (speed > WALKING) & ~_engaged(pair), 0.5, across=0.3)
    for start, end in runs(going):
        far, near = (start, end)[::way]
        gained = (distance[far] - distance[near]) / length[near]
        walked = speed[start : end + 1].sum() / stage.footage.rate
        going[start : end + 1] = close[near] and min(gained, walked) > 0.4
    return going


def approaching(pair: Pair) -> Mask:
    return _closing(pair, 1)


def retreating(pair: Pair) -> Mask:
    return _closing(pair, -1)


def _in_step(pair: Pair) -> tuple[Mask, Floats]:
    """Where both go the same way near each other, and by how many lengths the object leads."""
    one, other = pair.subject, pair.object
    close = pair.both & (pair.apart < IN_REACH * one.length)
    if not (all(end.is_a("creature", "vehicle") for end in (one, other)) and close.any()):
        return pair.never, pair.apart
    ours, theirs = (end.rate_of(end.path, 1.0) for end in (one, other))
    heading = ours / np.maximum(np.abs(ours), 1e-9)
    alike = np.abs(ours - theirs) < 0.5 * np.abs(ours)
    lead = ((other.centre - one.centre) * heading.conj()).real / one.length
    return close & alike & (np.abs(ours) > WALKING * one.length) & ~_engaged(pair), lead


def following(pair: Pair) -> Mask:
    in_step, lead = _in_step(pair)
    return pair.stage.steady(in_step & (lead > 0.5), 1.5, across=1.0)


def together(pair: Pair) -> Mask:
    in_step, lead = _in_step(pair)
    return pair.stage.steady(in_step & (np.abs(lead) <= 0.5), 1.5, across=1.0)
