"""A piece of a track: glimpses that are taken for one object."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ....memory import lexicon
from ...evidence.boxes.verdicts import BETTER_PART
from ...evidence.tracks.paths import Floats
from .glimpses import Glimpse

REACH = 25
"""Glimpses that tell what a piece is like at one end."""
MOTION_SECONDS, LOOK_SECONDS = 0.6, 2.0
"""After these a glimpse counts 1/e as much towards an end's motion, and towards its look."""
RIVAL_NAME = 0.5
"""The share of the leading word's firm glimpses from which another word is a rival."""


class End(NamedTuple):
    """How a piece is where it begins or ends, as a fixed camera would have seen it."""

    centre: Floats
    velocity: Floats
    size: Floats
    colours: Floats
    steady: float
    """From 0 to 1: how well the velocity is known."""


class Piece:
    def __init__(self, glimpses: Sequence[Glimpse]) -> None:
        """Of two on one look, the surer stays."""
        by_look = {
            g.look.number: g for g in sorted(glimpses, key=lambda g: (bool(g.entity), g.score))
        }
        self.glimpses = [by_look[number] for number in sorted(by_look)]
        self.first, self.last = self.glimpses[0], self.glimpses[-1]
        self.entity = self.first.entity
        """The one that it continues."""

    @cached_property
    def head(self) -> End:
        return _end(self.glimpses[:REACH])

    @cached_property
    def tail(self) -> End:
        return _end(self.glimpses[::-1][:REACH])

    @cached_property
    def colours(self) -> Floats:
        return _mean_colours(self.glimpses, np.array([g.worth for g in self.glimpses]))

    @cached_property
    def score(self) -> float:
        return float(np.percentile([g.score for g in self.glimpses], BETTER_PART, method="higher"))

    @cached_property
    def word(self) -> str:
        """The one that the detector used most, and most surely."""
        votes: dict[str, float] = defaultdict(float)
        for glimpse in self.glimpses:
            votes[glimpse.word] += glimpse.score**2
        return max(votes, key=votes.__getitem__)

    def is_misnamed(self, firm_score: float) -> bool:
        firm = [g.word for g in self.glimpses if g.score >= firm_score]
        rival = max((firm.count(word) for word in set(firm) - {self.word}), default=0)
        return rival > 0 and rival >= RIVAL_NAME * firm.count(self.word)


def _end(glimpses: Sequence[Glimpse]) -> End:
    """The first of them is the tip."""
    seconds = np.array([g.look.time for g in glimpses]) - glimpses[0].look.time
    places = np.array([g.place for g in glimpses])
    centres, sizes = (places[:, :2] + places[:, 2:]) / 2, places[:, 2:] - places[:, :2]
    scores, worth = np.array([(g.score, g.worth) for g in glimpses]).T + 1e-6
    recent = np.exp(-np.abs(seconds) / MOTION_SECONDS) * scores**2
    recent /= recent.sum()
    when, where = recent @ seconds, recent @ centres
    spread = recent @ (seconds - when) ** 2
    # A few glimpses give a velocity near none.
    velocity = (recent * (seconds - when)) @ (centres - where) / (spread + 0.005)
    clear = np.exp(-np.abs(seconds) / LOOK_SECONDS) * worth
    size = np.exp(clear @ np.log(sizes.clip(1)) / clear.sum())
    colours = _mean_colours(glimpses, clear)
    return End(where - velocity * when, velocity, size, colours, spread / (spread + 0.02))


def _mean_colours(glimpses: Sequence[Glimpse], weights: Floats) -> Floats:
    total = (weights + 1e-9) @ np.array([glimpse.colours for glimpse in glimpses])
    return np.asarray(total / np.linalg.norm(total))


def renaming(words: Sequence[str], others: Sequence[str]) -> Floats:
    """For each of the words and each of the others: 0 if it is the same, else 1.

    Infinite between a person and anything else, since no person turns into a thing.
    """
    people, other_people = (np.array([is_person(w) for w in side]) for side in (words, others))
    return np.where(people[:, None] == other_people, np.array(words)[:, None] != others, np.inf)


@cache
def is_person(word: str) -> bool:
    return lexicon.kind_of(word) == "person"
