"""What a check through time hands back: a doubt, and the edits that each answer calls for."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from ....memory.geometry import Box
from .paths import Floats, Ints

Kind = Literal["identity", "box", "missing"]
ID_CHANGE = "id_change"
"""The check whose "no" splits a track."""


@dataclass(frozen=True)
class Sighted:
    entity: str | None
    frame: int
    box: Box


@dataclass(frozen=True, eq=False)
class SetBoxes:
    """Replaces the entity's boxes on these frames, or adds them."""

    entity: str
    frames: Ints
    boxes: Floats


@dataclass(frozen=True)
class RemoveBoxes:
    entity: str
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class AddTrack:
    label: str
    frames: Ints
    boxes: Floats


@dataclass(frozen=True)
class SplitFrom:
    """From `frame` on, the entity's boxes are a new entity's."""

    entity: str
    frame: int


@dataclass(frozen=True)
class SwapFrom:
    """From `frame` on, each has the other's boxes. One of the two may have none to give."""

    entity: str
    other: str
    frame: int


@dataclass(frozen=True)
class Join:
    """Where both have a box on a frame, that of `into` stays."""

    entity: str
    into: str


Edit = SetBoxes | RemoveBoxes | AddTrack | SplitFrom | SwapFrom | Join


@dataclass(frozen=True)
class Outcome:
    """One answer to a finding's question. Without a repair, it says that the file is right."""

    chance: float
    repair: tuple[Edit, ...] = ()


@dataclass(frozen=True)
class Finding:
    kind: Kind
    check: str
    """Which sort of error is suspected, such as `swap` or `drift`."""
    start: int
    end: int
    sightings: tuple[Sighted, ...]
    outcomes: Mapping[str, Outcome]
    """By option: `yes`, `2` to `5` where there are further candidates, and `no`."""
    stake: float
    """How many boxes are wrong if there is an error."""
    reason: str

    @property
    def chance(self) -> float:
        """Of an error."""
        return sum(outcome.chance for outcome in self.outcomes.values() if outcome.repair)

    @property
    def priority(self) -> float:
        return self.chance * self.stake


@dataclass(frozen=True)
class Answered:
    """An earlier finding, as it was shown, and what a person said."""

    kind: str
    check: str
    start: int
    end: int
    sightings: tuple[Sighted, ...]
    chance: float
    answer: str
    was_error: bool


def lesson(check: str, answered: Iterable[Answered]) -> float:
    """Log-odds from the answers so far: the errors that a check found, against those expected."""
    own = [earlier for earlier in answered if earlier.check == check]
    found, expected = sum(a.was_error for a in own), sum(a.chance for a in own)
    return math.log((1 + found) / (1 + expected))
