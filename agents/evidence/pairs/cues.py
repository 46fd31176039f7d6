"""Each cue of the lexicon: how it is found, how far it is believed, and how much it tells."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ....memory import lexicon
from . import handling, placement, support
from .pair import Pair
from .stage import Mask


class Rule(NamedTuple):
    find: Callable[[Pair], Mask]
    chance: float
    """That the relation holds where the cue is found. Set by judgement, and not fitted."""
    interest: float
    """To someone who asks what happens. It decides what is kept where too much is found."""
    sort: Literal["place", "pose", "grip", "moment"]
    """A place is a matter of geometry. A pose shows on one picture, and a moment on none."""


RULES: dict[lexicon.Cue, Rule] = {
    "held": Rule(handling.in_the_hands, 0.8, 1.0, "grip"),
    "worn": Rule(handling.worn, 0.85, 0.7, "grip"),
    "carried": Rule(handling.carried, 0.7, 0.7, "grip"),
    "at the head": Rule(handling.at_the_head, 0.65, 1.0, "grip"),
    "swung": Rule(handling.swung, 0.65, 0.9, "moment"),
    "raised": Rule(handling.raised, 0.65, 0.7, "moment"),
    "bounced": Rule(handling.bounced, 0.7, 1.0, "moment"),
    "taken": Rule(handling.taken, 0.65, 0.7, "moment"),
    "caught": Rule(handling.caught, 0.65, 0.8, "moment"),
    "released": Rule(handling.released, 0.65, 0.7, "moment"),
    "thrown": Rule(handling.thrown, 0.65, 1.0, "moment"),
    "kicked": Rule(handling.kicked, 0.6, 1.0, "moment"),
    "supported": Rule(support.supported, 0.75, 0.6, "pose"),
    "riding": Rule(support.riding, 0.85, 1.0, "pose"),
    "resting": Rule(support.resting, 0.7, 0.8, "grip"),
    "seated": Rule(support.seated, 0.7, 0.9, "pose"),
    "lying": Rule(support.lying, 0.7, 0.9, "pose"),
    "standing": Rule(support.standing, 0.75, 0.6, "pose"),
    "walking": Rule(support.walking, 0.75, 0.6, "grip"),
    "mounting": Rule(support.mounting, 0.6, 0.8, "moment"),
    "dismounting": Rule(support.dismounting, 0.6, 0.8, "moment"),
    "contact": Rule(placement.contact, 0.4, 0.5, "grip"),
    "inside": Rule(placement.inside, 0.65, 0.7, "pose"),
    "following": Rule(placement.following, 0.7, 0.6, "grip"),
    "together": Rule(placement.together, 0.85, 0.5, "place"),
    "approaching": Rule(placement.approaching, 0.9, 0.4, "place"),
    "retreating": Rule(placement.retreating, 0.9, 0.35, "place"),
    "above": Rule(placement.above, 0.9, 0.5, "place"),
    "below": Rule(placement.below, 0.9, 0.5, "place"),
    "beside": Rule(placement.beside, 0.9, 0.35, "place"),
    "nearer": Rule(placement.nearer, 0.85, 0.35, "place"),
    "further": Rule(placement.further, 0.85, 0.35, "place"),
    "left": Rule(placement.left, 0.95, 0.1, "place"),
    "right": Rule(placement.right, 0.95, 0.1, "place"),
}


def rule_of(known: lexicon.Predicate) -> Rule | None:
    """None where tracks tell nothing, or less than an even chance."""
    rule = RULES[cue] if (cue := known.cue or known.during) else None
    return rule if rule and rule.chance > 0.5 else None


def acting(pair: Pair, known: lexicon.Predicate) -> Pair:
    """With whoever does it first, also where the predicate is a passive."""
    return pair.reversed if known.reversed else pair


def shown(pair: Pair, known: lexicon.Predicate) -> Mask:
    """The frames on which the tracks show the predicate, or what it needs."""
    cue = known.cue or known.during
    return RULES[cue].find(acting(pair, known)) if cue else pair.never
