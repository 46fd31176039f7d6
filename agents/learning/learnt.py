"""All that a store teaches. It is worked out anew, and so an undone answer is unlearnt."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...backends.cache import digest
from ...backends.protocols import Vector
from .answers import FEWEST_TO_REFIT, refit
from .labels import OTHER, Known, Labels, Shown

LOOKS = "look_alikes"
SUGGESTED_FROM = 0.4
"""The share of the doubt that a class must have to be suggested."""
WORTH_NAMING = 0.05
SUSPECT_FROM = 0.2
"""A label that is less in doubt is grouped with those that are probably right."""
PAGE = 24

Key = tuple[str, str]
"""A session, and a claim or an entity of it."""


class Opinion(NamedTuple):
    label: str
    wrong: float
    rival: str | None


class Member(NamedTuple):
    session: str
    entity: str
    claim: str
    wrong: float


class Group(NamedTuple):
    """Undecided tracks with one label, which are suspected of being the same other thing."""

    label: str
    suggested: str | None
    members: list[Member]


class Learnt:
    def __init__(
        self,
        claims: Sequence[Known],
        examples: Sequence[Shown] = (),
        embedder: str | None = None,
        to_rename: Collection[str] = (),
    ) -> None:
        is_label = np.array([claim.kind == "label" for claim in claims], bool)
        self._order = np.argsort(~is_label, kind="stable")
        self.claims = [claims[at] for at in self._order.tolist()]
        """The labels first, so that a label's place is the same here and in `labels`."""
        named = self.claims[: is_label.sum()]
        self.examples, self.embedder = examples, embedder
        self.labels = labels = Labels(named, examples, to_rename)
        rest = [claim.lesson.odds for claim in self.claims[len(named) :]]
        self.odds = np.concatenate([labels.odds, np.array(rest, np.float32)])
        self.decisions = [claim for claim in self.claims if claim.decider]
        self.weights: dict[str, dict[str, float]] = {}
        """By kind, what the answers added to the bias, and multiplied each source's weight by."""
        for kind in dict.fromkeys(claim.kind for claim in self.decisions):
            self._refit(kind)
        self.wrong = expit(-self.odds)
        for at in np.flatnonzero(labels.nameless).tolist():
            if labels.like[at] == OTHER or labels.names[labels.like[at]] != named[at].value:
                self.wrong[at] = 1.0
        self._stakes = np.array([0 if c.decider else c.lesson.stakes for c in self.claims])
        self._priorities = np.round(self.wrong * self._stakes, 4)
        ranking = np.lexsort((self._order, -self._priorities))
        self._ranking = ranking[self._stakes[ranking] > 0]
        self.places = {claim[:2]: at for at, claim in enumerate(self.claims)}
        """By session and claim."""

    def _refit(self, kind: str) -> None:
        labels = self.labels
        asked = [c for c in self.decisions if c.kind == kind and c.answered]
        if len(asked) < FEWEST_TO_REFIT:
            return
        rows = [at for at, claim in enumerate(self.claims) if claim.kind == kind]
        if kind == "label":
            rows = [at for at in rows if labels.is_weighed(at)]
        claims = [self.claims[at] for at in rows]
        columns = {"bias": np.ones(len(rows), np.float32)}
        for name in sorted({name for claim in asked for name in claim.lesson.signals}):
            columns[name] = np.array([c.lesson.signals.get(name, 0) for c in claims], np.float32)
        if kind == "label" and labels.gallery:
            columns[LOOKS] = labels.by_looks[rows]
        signals = np.stack(list(columns.values()), axis=1)
        answered = np.array([claim.answered for claim in claims], bool)
        right = np.array([claim.state == "accepted" for claim in claims], bool)
        change = refit(self.odds[rows][answered], signals[answered], right[answered])
        self.odds[rows] += signals @ change
        if change.any():
            moved = zip(columns, change.tolist(), strict=True)
            self.weights[kind] = {name: round(by + (name != "bias"), 2) for name, by in moved}

    @cached_property
    def version(self) -> str:
        """A digest of the decisions and examples. An undo brings the earlier one back."""
        decided = sorted((c.session, c.claim, c.value, c.state) for c in self.decisions)
        shown = [(e.label, e.vector[:4].tolist()) for e in self.examples]
        return digest(decided, shown, self.embedder)[:8]

    @cached_property
    def informs(self) -> bool:
        """Whether anything has been learnt that the sessions do not know themselves."""
        found = self.labels.found
        return bool(self.labels.seen.any() or self.weights or found.sum() > found.trace())

    @cached_property
    def _tracks(self) -> dict[Key, int]:
        labels = enumerate(self.claims[: len(self.labels.odds)])
        return {(c.session, c.entity): at for at, c in labels if c.state != "rejected"}

    def is_ranked(self, at: int) -> bool:
        """Not if it is decided, or if its place in the queue is fixed."""
        return bool(self._stakes[at])

    def priority(self, at: int) -> float:
        return float(self._priorities[at])

    def most_useful(self) -> Iterator[int]:
        """The places of the undecided claims, be they questions or accepted by the agents."""
        return map(int, self._ranking)

    def rival(self, at: int) -> str | None:
        labels = self.labels
        if labels.nameless[at] and labels.names[labels.like[at]] != self.claims[at].value:
            return labels.names[labels.like[at]] or None
        sure = labels.shares[at, 0] >= SUGGESTED_FROM
        return (labels.names[labels.rivals[at, 0]] or None) if sure else None

    def rivals(self, at: int) -> dict[str, float]:
        """The likeliest other classes, with their chances."""
        labels, wrong = self.labels, float(expit(-self.odds[at]))
        pairs = zip(labels.rivals[at].tolist(), labels.shares[at].tolist(), strict=True)
        return {
            labels.names[place]: share * wrong for place, share in pairs if share >= WORTH_NAMING
        }

    def opinions(self, tracks: Iterable[Key]) -> dict[Key, Opinion]:
        """Of a label that a person decided, what was thought before."""
        places = ((key, self._tracks[key]) for key in tracks if key in self._tracks)
        return {
            key: Opinion(self.claims[at].value, float(self.wrong[at]), self.rival(at))
            for key, at in places
        }

    def vectors(self, tracks: Iterable[Key]) -> dict[Key, Vector]:
        found = ((k, self.claims[self._tracks[k]].vector) for k in tracks if k in self._tracks)
        return {key: vector for key, vector in found if vector is not None}

    def groups(self, label: str | None = None) -> list[Group]:
        """The most doubtful members first, and the groups by the errors on their first page."""
        return [group for group in self._groups if label in (None, group.label)]

    @cached_property
    def _groups(self) -> list[Group]:
        members: dict[tuple[str, str | None], list[Member]] = {}
        wrong = self.wrong[: len(self.labels.odds)]
        order = np.argsort(-wrong, kind="stable")
        for at, chance in zip(order.tolist(), wrong[order].tolist(), strict=True):
            if not (claim := self.claims[at]).decider:
                key = claim.value, self.rival(at) if chance >= SUSPECT_FROM else None
                member = Member(claim.session, claim.entity, claim.claim, chance)
                members.setdefault(key, []).append(member)
        groups = [Group(*key, own) for key, own in members.items()]
        return sorted(groups, key=lambda g: -sum(member.wrong for member in g.members[:PAGE]))
