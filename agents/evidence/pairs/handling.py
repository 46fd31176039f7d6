"""Someone with a thing in their hands: holding it, and what begins, ends and goes with that.

Speeds are in lengths of the person a second, so they hold at any distance and frame rate.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from .pair import Pair
from .stage import GLANCE, Floats, Mask, Thing, runs

LARGEST_UNKNOWN = 0.6
"""A thing that the lexicon does not know can be carried if it is this much of a person's size."""
KNEES, SHOULDERS = 0.75, 0.2
FLYING, SWINGING, BOUNCING, WALKING = 0.8, 0.35, 0.3, 0.25
LIFT = 0.3
MOMENT = 0.3
"""Seconds on either side of the instant at which a thing changes hands."""


@dataclass(frozen=True)
class Grip:
    inside: float = 0.5
    """The share of a thing's box that lies in its holder's. Half is the line between in and out."""
    rest: float = 0.05
    """A thing that stays within this, in lengths of the person, for a second lies still."""


USUAL = Grip()


def _can_be_carried(pair: Pair) -> bool:
    holder, thing = pair.subject, pair.object
    if not holder.is_a("holder") or not pair.both.any():
        return False
    small = np.median((thing.size / holder.size)[pair.both]) < LARGEST_UNKNOWN
    return thing.is_a("portable") or (thing.is_unknown and bool(small or holder.is_a("hand")))


def _in_hand(pair: Pair, grip: Grip) -> Mask:
    holder, thing = pair.subject, pair.object
    if holder.is_a("hand"):
        return pair.both & (np.maximum(pair.inside, pair.reversed.inside) >= grip.inside / 4)
    # A bat or a broom reaches far out from the hand, and a bag hangs beside the body.
    sticks_out = thing.is_a("club", "tool", "bag", "board")
    near = pair.touching if sticks_out else pair.both & (pair.inside >= grip.inside)
    return near & ((pair.level < KNEES) | holder.cut_off)


def _speed(pair: Pair) -> Floats:
    return np.abs(pair.object.velocity) / pair.subject.length


def _slip(pair: Pair) -> Floats:
    """How fast the thing moves against the person."""
    return np.abs(pair.object.velocity - pair.subject.velocity) / pair.subject.length


def _spread(values: Floats, frames: int) -> Floats:
    return np.asarray(
        scipy.ndimage.maximum_filter1d(values, frames)
        - scipy.ndimage.minimum_filter1d(values, frames)
    )


def _lying_there(pair: Pair, in_hand: Mask, grip: Grip) -> Mask:
    """It stays in one place while the person goes from it, so they only passed in front of it."""
    holder, thing, stage = pair.subject, pair.object, pair.stage
    wander = np.hypot(
        *(_spread(part, stage.count(1.0)) for part in (thing.path.real, thing.path.imag))
    )
    lying = pair.never.copy()
    for start, end in runs(thing.present & (wander < grip.rest * holder.length)):
        part = slice(start, end + 1)
        left_alone = (thing.present & ~in_hand)[part].sum() >= stage.count(GLANCE)
        walk = np.abs(holder.path[part] - holder.path[start]) / holder.length[part]
        lying[part] = left_alone or walk.max() > WALKING
    return lying


def _off_centre(pair: Pair) -> Floats:
    offset = np.abs((pair.object.centre - pair.subject.centre).real) / pair.subject.width
    return pair.stage.mean(offset - pair.inside, 1.0, pair.both)


def _rivals(pair: Pair) -> Iterator[Pair]:
    if not pair.subject.is_a("hand"):
        for other in pair.stage.things.values():
            if other is not pair.subject and other.is_a("person"):
                yield Pair(other, pair.object)


@lru_cache(256)
def held(pair: Pair, grip: Grip = USUAL) -> Mask:
    """Of two people who overlap a thing, it is the one who has it more squarely."""
    if not _can_be_carried(pair) or not (in_hand := _in_hand(pair, grip)).any():
        return pair.never
    holds = in_hand & ~_lying_there(pair, in_hand, grip) & ~bounced(pair)
    if pair.object.is_a("ball"):
        holds &= _slip(pair) < FLYING
    for rival in _rivals(pair):
        if (theirs := _in_hand(rival, grip) & holds).any():
            holds &= ~(theirs & (_off_centre(rival) < _off_centre(pair)))
    return pair.stage.steady(holds, GLANCE, across=0.6)


def in_anyones_hands(thing: Thing) -> Mask:
    holds = np.zeros_like(thing.present)
    for holder in thing.stage.things.values() if thing.is_a("portable") else ():
        if holder.is_a("holder"):
            holds |= held(Pair(holder, thing))
    return holds


def in_the_hands(pair: Pair) -> Mask:
    return pair.never if pair.object.is_a("clothing") else held(pair)


def worn(pair: Pair) -> Mask:
    if not (pair.subject.is_a("person") and pair.object.is_a("clothing")):
        return pair.never
    on_body = pair.both & (pair.inside >= USUAL.inside)
    return pair.stage.steady(on_body & ~_lying_there(pair, on_body, USUAL), 1.0, across=1.0)


def carried(pair: Pair) -> Mask:
    if not (holds := in_the_hands(pair)).any():
        return holds
    return holds & pair.stage.steady(holds & (pair.subject.pace > WALKING), 1.5, across=1.0)


def at_the_head(pair: Pair) -> Mask:
    near = in_the_hands(pair) & (pair.level < SHOULDERS) & pair.subject.is_a("person")
    return pair.stage.steady(near, 0.6, across=0.5)


def swung(pair: Pair) -> Mask:
    if not (pair.object.is_a("club") and (holds := held(pair)).any()):
        return pair.never
    quick = holds & pair.object.closely_seen & (_slip(pair) > SWINGING)
    return pair.stage.steady(quick, MOMENT, across=1.0)


def raised(pair: Pair) -> Mask:
    if not (holds := in_the_hands(pair)).any():
        return holds
    rise, lifted = -pair.object.velocity.imag / pair.subject.length, pair.never.copy()
    for start, end in runs(holds & (rise > 0.1)):
        lifted[start : end + 1] = rise[start : end + 1].sum() / pair.stage.footage.rate > LIFT
    return lifted


def bounced(pair: Pair) -> Mask:
    """A ball that keeps going up and down within someone's reach, and gets nowhere."""
    person, ball, stage = pair.subject, pair.object, pair.stage
    if not (person.is_a("person") and ball.is_a("ball")):
        return pair.never
    near = pair.both & ball.closely_seen & (pair.apart < 0.2 * person.length)
    fall = np.diff(ball.path.imag, prepend=0) * stage.footage.rate / person.length
    travelled, gained = (stage.mean(part, 1.5, near) for part in (np.abs(fall), fall))
    return stage.steady(near & (travelled - 2 * np.abs(gained) > BOUNCING), 1.5, across=1.0)


def _changes(pair: Pair, way: int) -> Iterator[tuple[int, slice]]:
    """Where holding begins (-1) or ends (1) in plain view, each with the frames beyond."""
    stage, holds = pair.stage, in_the_hands(pair)
    reach = stage.count(2 * MOMENT)
    for start, end in runs(holds):
        at = start if way < 0 else end
        beyond = slice(max(at - reach, 0), at) if way < 0 else slice(at + 1, at + 1 + reach)
        in_view = pair.both[beyond].sum() >= reach / 2
        if in_view and not stage.cuts[max(at - reach, 0) : at + reach].any():
            yield at, beyond


def _flies(pair: Pair, frames: slice) -> bool:
    seen = pair.object.closely_seen[frames]
    return pair.object.is_a("ball") and bool((_speed(pair)[frames] * seen).max() > FLYING)


def _moments(pair: Pair, way: int, flying: bool | None) -> Mask:
    changes = (at for at, beyond in _changes(pair, way) if flying in (None, _flies(pair, beyond)))
    return pair.stage.around(changes, MOMENT, MOMENT) & pair.both


def taken(pair: Pair) -> Mask:
    return _moments(pair, -1, None)


def caught(pair: Pair) -> Mask:
    return _moments(pair, -1, True)


def released(pair: Pair) -> Mask:
    return _moments(pair, 1, False)


def thrown(pair: Pair) -> Mask:
    return _moments(pair, 1, True)


def kicked(pair: Pair) -> Mask:
    """A ball at someone's feet that suddenly gains speed."""
    person, ball, stage = pair.subject, pair.object, pair.stage
    if not (person.is_a("person") and ball.is_a("ball")):
        return pair.never
    at_feet = pair.touching & (pair.level >= KNEES) & ~person.cut_off & ball.closely_seen
    speed, ahead = _speed(pair), stage.count(GLANCE)
    later = np.r_[speed[ahead:], np.zeros(ahead)][: len(speed)]
    kicks = at_feet & (later > 2 * speed) & (later > FLYING / 2) & ~bounced(pair)
    return stage.around((end for _, end in runs(kicks)), MOMENT, MOMENT) & pair.both
