"""Every label of a store, weighed against its look-alikes and against what people corrected."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...backends.protocols import Vector
from ...memory.claims import UNKNOWN_LABEL
from ...memory.lexicon import plain
from .answers import PRIOR_ANSWERS, surprises
from .gallery import LEAST_LIKENESS, Gallery, Ints, Witnesses
from .lesson import USUAL_BELIEF, Lesson

PLACEHOLDERS = (UNKNOWN_LABEL, "object", "unlabelled", "unlabeled", "unnamed", "?")
"""Labels that say that there is none yet."""
UNDECIDED_WEIGHT = 0.4
"""Of a witness that no person has seen, where one that a person decided is 1."""
MOST_WITNESSES = 200
"""Of one class. It keeps the cost linear in the number of tracks."""
BESIDE_DETECTOR = 0.5
"""Both judge by looks, and so err together."""
RIVALS = 3
OTHER = 0
"""The place of all the classes that the store does not know."""


class Known(NamedTuple):
    """A claim that stands, or that a person rejected."""

    session: str
    claim: str
    kind: str
    entity: str
    value: str
    given: str
    state: str
    decider: str
    """The person, if one has locked it."""
    risk: float
    """As its session has it."""
    lesson: Lesson
    vector: Vector | None = None

    @property
    def answered(self) -> bool:
        """Whether a person judged what somebody else had said."""
        return bool(self.decider) and self.state != "added"


class Shown(NamedTuple):
    """An example picture of a class."""

    label: str
    supervisor: str
    vector: Vector


class Labels:
    """The arrays have one row for each of the claims."""

    def __init__(
        self, claims: Sequence[Known], examples: Sequence[Shown], to_rename: Collection[str] = ()
    ) -> None:
        self._claims = claims
        used = {name for claim in claims for name in (claim.value, claim.given)}
        blanks = {name for name in used if plain(name) in PLACEHOLDERS}
        self.names = ["", *sorted(used - blanks | {example.label for example in examples})]
        self._places = {name: at for at, name in enumerate(self.names)}
        renamed = blanks | {name for name in used if plain(name) in map(plain, to_rename)}
        self.nameless = np.array(
            [not c.decider and (c.lesson.named or c.value in renamed) for c in claims], bool
        )
        self._said = self._classes([c.given if c.decider else c.value for c in claims])
        self._values = self._classes([c.value * (c.state != "rejected") for c in claims])
        self._answered = np.array([c.answered for c in claims], bool) & (self._said != OTHER)
        self.found = np.zeros((len(self.names),) * 2, np.float32)
        """By the label that was given, how often people found it to be each class."""
        np.add.at(self.found, (self._said[self._answered], self._values[self._answered]), 1)
        self.teachers: dict[str, list[str]] = {}
        """By class, who decided each of its witnesses that a person has."""
        self._own = np.full(len(claims), -1)
        self.gallery = self._gallery(examples)
        self.seen = np.array([c.vector is not None for c in claims], bool) & bool(self.gallery)
        self._before = np.array([c.lesson.odds for c in claims], np.float32)
        self.odds, self.by_looks = self._before.copy(), np.zeros(len(claims), np.float32)
        """The log-odds of each label, and what its looks added to that."""
        self.rivals = np.zeros((len(claims), RIVALS), np.int64)
        self.shares = np.zeros((len(claims), RIVALS), np.float32)
        """The likeliest other classes, with their shares of the chance that the label is wrong."""
        self.like = np.zeros(len(claims), np.int64)
        """The class that each track looks like, if any."""
        self._weigh_all()

    def _classes(self, names: Sequence[str]) -> Ints:
        return np.array([self._places.get(name, OTHER) for name in names], np.int64)

    def place_of(self, name: str) -> int:
        return self._places.get(name, OTHER)

    def is_weighed(self, at: int) -> bool:
        """Whether it is a label at all, and not one that is yet to be given."""
        return bool(self._said[at] != OTHER and not self.nameless[at])

    def _gallery(self, examples: Sequence[Shown]) -> Gallery | None:
        upheld, answers = self.found.diagonal(), self.found.sum(axis=1)
        trust = ((upheld + PRIOR_ANSWERS) / (answers + PRIOR_ANSWERS)) ** 2
        entries = [(e.vector, self._places[e.label], 1.0) for e in examples]
        for example in examples:
            self.teachers.setdefault(example.label, []).append(example.supervisor)
        places: dict[str, int] = {}
        for at in self._witnesses():
            claim, label = self._claims[at], int(self._values[at])
            belief = min(expit(claim.lesson.odds) / USUAL_BELIEF, 1)
            if claim.decider:
                self.teachers.setdefault(claim.value, []).append(claim.decider)
                self._own[at] = len(entries)
            else:
                places[claim.lesson.shape] = len(entries)
            assert claim.vector is not None
            weight = 1.0 if claim.decider else UNDECIDED_WEIGHT * belief * trust[label]
            entries.append((claim.vector, label, weight))
        if not entries:
            return None
        # A video that was run twice must not vouch for itself either.
        twins = np.array([places.get(claim.lesson.shape, -1) for claim in self._claims], np.int64)
        self._own = np.maximum(self._own, twins)
        vectors, classes, weights = zip(*entries, strict=True)
        witnesses = Witnesses(np.array(vectors), np.array(classes), np.array(weights, np.float32))
        return Gallery(witnesses, len(self.names))

    def _witnesses(self) -> list[int]:
        """Those that people decided first. Shapes are digests, so their order is a fair draw."""
        able = np.flatnonzero(~self.nameless & (self._values != OTHER)).tolist()
        claims = self._claims
        able = [at for at in able if claims[at].vector is not None]
        able.sort(key=lambda at: (not claims[at].decider, claims[at].lesson.shape))
        by_shape: dict[str, int] = {}
        for at in able:
            by_shape.setdefault(claims[at].lesson.shape, at)
        by_class: dict[str, list[int]] = {}
        for at in by_shape.values():
            by_class.setdefault(claims[at].value, []).append(at)
        return [at for own in by_class.values() for at in islice(own, MOST_WITNESSES)]

    def _weigh_all(self) -> None:
        if len(self.names) == 1:
            return
        mistakes = self.gallery.mistakes() if self.gallery else None
        for label in np.unique(self._said[~self.nameless & (self._said != OTHER)]).tolist():
            rows = np.flatnonzero(~self.nameless & (self._said == label))
            self._weigh(rows, label, None if mistakes is None else mistakes[:, label])
        if len(rows := np.flatnonzero(self.nameless & self.seen)):
            self._name(rows)

    def _name(self, rows: Ints) -> None:
        """A label that means something gives way only to a class that a person has taught."""
        chances = self._look_at(rows)
        labelled = self._classes([self._claims[at].given for at in rows]) != OTHER
        taught = np.isin(self.like[rows], self._classes(list(self.teachers)))
        self.like[rows[labelled & ~taught]] = OTHER
        self._note(rows, chances, self.like[rows])

    def _look_at(self, rows: Ints) -> Vector:
        """Gives the chance of each class by looks alone."""
        assert self.gallery
        vectors = np.array([self._claims[at].vector for at in rows.tolist()])
        chances, likeness = self.gallery.chances(vectors, self._own[rows])
        best = np.where(likeness > 0, chances, 0).argmax(axis=1)
        alike = likeness[np.arange(len(rows)), best] >= LEAST_LIKENESS
        self.like[rows] = np.where(alike, best, OTHER)
        return chances + np.float32(1e-9)

    def _weigh(self, rows: Ints, label: int, mistaken: Vector | None) -> None:
        """Bayes's rule: what a track looks like, times the chance that such gets this label."""
        others = np.ones((len(rows), len(self.names)), np.float32)
        if mistaken is not None and (seen := self.seen[rows]).any():
            chances = self._look_at(rows[seen])
            others[seen] = chances * mistaken
            heard = np.array(["detector" in self._claims[at].lesson.signals for at in rows[seen]])
            lead = np.log(chances[:, label] / others[seen].sum(axis=1))
            self.by_looks[rows[seen]] = lead * np.where(heard, BESIDE_DETECTOR, 1)
        others[:, label] = 0
        right = expit(self._before[rows] + self.by_looks[rows])
        wrong = expit(-self._before[rows] - self.by_looks[rows])
        chances = others * (wrong / others.sum(axis=1))[:, None]
        chances[:, label] = right
        expected = chances[self._answered[rows]].sum(axis=0)
        chances *= surprises(label, self.found[label], self.found[:, label], expected)
        self._note(rows, chances, np.full(len(rows), label))

    def _note(self, rows: Ints, chances: Vector, labels: Ints) -> None:
        cells = np.arange(len(rows)), labels
        right = chances[cells].copy()
        chances[cells] = 0
        wrong = chances.sum(axis=1)
        self.odds[rows] = np.log(right) - np.log(wrong)
        chances[:, OTHER] = 0
        for place in range(RIVALS):
            cells = np.arange(len(rows)), chances.argmax(axis=1)
            self.rivals[rows, place], self.shares[rows, place] = cells[1], chances[cells] / wrong
            chances[cells] = 0

    def was_corrected(self, label: str) -> bool:
        """Whether people have corrected this label, or another to it."""
        at = self.place_of(label)
        return (
            at != OTHER and self.found[at].sum() + self.found[:, at].sum() > 2 * self.found[at, at]
        )

    def corrections(self, label: str) -> Mapping[str, int]:
        """What people found things with this label to be, itself included. "" is no class."""
        row = self.found[self.place_of(label)]
        return {self.names[at]: int(row[at]) for at in np.flatnonzero(row).tolist()}
