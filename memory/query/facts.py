"""The memory as a query sees it: things, and what holds of them over some frames."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from .. import lexicon
from ..claims import Claim
from ..events import MOMENT, MOVERS, events
from ..questions import noun, statement
from ..sampling import Span, sampling_of
from ..state import Memory

PRESENT = ""
"""The predicate of merely being in the picture."""


@dataclass(frozen=True)
class Fact:
    subject: str
    predicate: str
    object: str | None
    start: int
    end: int
    """Frames, inclusive."""
    claim: str
    event: str = ""
    """An event in words. Any other fact is told by its claim."""

    @property
    def flipped(self) -> "Fact":
        return replace(self, subject=self.object or self.subject, object=self.subject)


def is_undecided(claim: Claim) -> bool:
    return claim.status in ("unverified", "escalated")


def is_doubted(claim: Claim) -> bool:
    """Undecided, and more likely false than true."""
    return is_undecided(claim) and claim.belief < 1 - claim.belief


def readings(key: str) -> set[tuple[str, bool]]:
    """The predicates that hold wherever this one does, and whether with the roles exchanged."""
    found = set()
    for each in (key, *lexicon.predicate(key).implies):
        known = lexicon.predicate(each)
        found |= {(each, False), *[(each, True)] * known.mutual}
        if known.converse:
            found.add((known.converse, True))
        if known.contact:
            found |= {("touch", False), ("touch", True)}
    return found


def merged(spans: Iterable[Span], gap: int = 1) -> list[Span]:
    runs: list[Span] = []
    for start, end in sorted(spans):
        if runs and start - runs[-1][1] <= gap:
            runs[-1] = runs[-1][0], max(runs[-1][1], end)
        else:
            runs.append((start, end))
    return runs


class Facts:
    def __init__(self, memory: Memory, doubted: bool) -> None:
        """With `doubted`, claims that are more likely false than true count as well."""
        self.memory, self.footage, self._doubted = memory, memory.footage, doubted
        self.whole: Span = (0, self.footage.frames - 1)
        self.moment = max(round(MOMENT * self.footage.rate), 1)
        self.labels = {key: memory.label_of(key) for key in memory.entities if self._stands(key)}
        self._presence: dict[str, list[Fact]] = {}

    def _counts(self, claim: Claim) -> bool:
        return claim.status != "rejected" and (self._doubted or not is_doubted(claim))

    def _stands(self, entity: str) -> bool:
        exists, label = (self.memory.claim_of(type_, entity) for type_ in ("exist", "label"))
        # What a verifier proposes is no part of the graph until someone accepts it.
        proposed = self.memory.entities[entity].proposed and exists.status != "accepted"
        return self._counts(exists) and (self._doubted or not (proposed or is_doubted(label)))

    def attributes(self, entity: str) -> list[Claim]:
        return [claim for claim in self.memory.claims_of("attr", entity) if self._counts(claim)]

    def presence(self, entity: str) -> list[Fact]:
        """An entity without boxes is taken to be there throughout."""
        if entity not in self._presence:
            claim, boxes = self.memory.claim_of("label", entity), self.memory.entities[entity].boxes
            spans = sampling_of(self.memory).held_spans(boxes.frames) if boxes else [self.whole]
            self._presence[entity] = [
                Fact(entity, PRESENT, None, *span, claim.id) for span in merged(spans, self.moment)
            ]
        return self._presence[entity]

    @cached_property
    def relations(self) -> list[Fact]:
        found = []
        for link in self.memory.relations.values():
            claim = self.memory.claim_of("rel", link.id)
            if self._counts(claim) and link.subject in self.labels and link.object in self.labels:
                key, reverse = lexicon.canonical(claim.value)
                fact = Fact(link.subject, key, link.object, link.start, link.end, claim.id)
                found.append(fact.flipped if reverse else fact)
        return [fact for fact in found if not lexicon.predicate(fact.predicate).empty]

    @cached_property
    def events(self) -> list[Fact]:
        """Without those that a relation already tells, as `grab` and `throw` do."""
        told = defaultdict(list)
        for fact in self.relations:
            thrown = ["put_down"] * (fact.predicate == "throw")
            for key in (fact.predicate, *lexicon.predicate(fact.predicate).implies, *thrown):
                told[fact.subject, key, fact.object].append(fact)
        return [
            Fact(e.subject, e.verb, e.object, e.frame, e.frame, e.claim, self._told(*ends, e.verb))
            for e in events(self.memory)
            if {*filter(None, ends := (e.subject, e.object))} <= self.labels.keys()
            and self._counts(self.memory.claims[e.claim])
            and not any(
                fact.start - self.moment <= e.frame <= fact.end + self.moment
                for fact in told[e.subject, e.verb, e.object]
            )
        ]

    def _told(self, subject: str, object_: str | None, verb: str) -> str:
        other = self.name(object_) if object_ else "the picture"
        return f"{self.name(subject)} {lexicon.present(verb)} {other}"

    @cached_property
    def states(self) -> list[Fact]:
        """An attribute such as `sitting` also answers "who sits?"."""
        return [
            replace(seen, predicate=lexicon.lemma(value, "VERB"), claim=claim.id)
            for entity in self.labels
            for claim in self.attributes(entity)
            if (value := lexicon.plain(claim.value)).endswith("ing")
            for seen in self.presence(entity)
        ]

    def _sightings(self) -> Iterator[Fact]:
        """A cup does nothing, so it has no events. It may still be asked when it comes and goes."""
        for key, label in self.labels.items():
            for seen in () if lexicon.is_one_of(label, MOVERS) else self.presence(key):
                for verb, frame in (("enter", seen.start), ("leave", seen.end)):
                    if self.moment <= frame <= self.whole[1] - self.moment:
                        yield Fact(
                            key, verb, None, frame, frame, seen.claim, self._told(key, None, verb)
                        )

    @cached_property
    def _by_predicate(self) -> dict[str, list[Fact]]:
        index = defaultdict(list)
        every = [*self.relations, *self.events, *self.states, *self._sightings()]
        read_as = {key: readings(key) for key in {fact.predicate for fact in every}}
        for fact in every:
            for key, flipped in sorted(read_as[fact.predicate]):
                if fact.object or not flipped:
                    index[key].append(fact.flipped if flipped else fact)
        return dict(index)

    def of(self, predicates: Sequence[str]) -> list[Fact]:
        """Each turned so that its subject is the predicate's."""
        return list(dict.fromkeys(f for key in predicates for f in self._by_predicate.get(key, ())))

    def episodes(self, facts: Iterable[Fact]) -> list[list[Fact]]:
        """In the order of time. Facts about one pair that overlap or meet are one occurrence."""
        found: list[list[Fact]] = []
        open_: dict[tuple[str, str | None], list[Fact]] = {}
        for fact in sorted(facts, key=lambda fact: (fact.start, fact.end)):
            episode = open_.get(pair := (fact.subject, fact.object))
            if episode and fact.start <= max(earlier.end for earlier in episode) + 1:
                episode.append(fact)
            else:
                open_[pair] = [fact]
                found.append(open_[pair])
        return found

    def name(self, entity: str) -> str:
        return f"the {noun(self.memory, entity)} {entity}"

    def text(self, fact: Fact) -> str:
        return fact.event or statement(self.memory, self.memory.claims[fact.claim])

    def in_plain_words(self, fact: Fact) -> str:
        """For a model, to which an id means nothing."""
        ends = [
            lexicon.with_article(self.labels[end]) for end in (fact.subject, fact.object) if end
        ]
        verb = [f"is {lexicon.predicate(fact.predicate).phrase}"] * (fact.predicate != PRESENT)
        return " ".join([ends[0], *verb, *ends[1:]])

    def grounds(self, fact: Fact) -> list[Claim]:
        """Its own claim, and those without which it would not stand."""
        ends = filter(None, (fact.subject, fact.object))
        own = [self.memory.claim_of(type_, end) for end in ends for type_ in ("exist", "label")]
        return [self.memory.claims[fact.claim], *own]

    def seconds(self, spans: Iterable[Span]) -> float:
        time_of = self.footage.time_of
        return sum(time_of(end + 1) - time_of(start) for start, end in merged(spans))

    def whenever(self, facts: Iterable[Fact]) -> str:
        return ", ".join(map(self.when, merged((fact.start, fact.end) for fact in facts)))

    def when(self, span: Span) -> str:
        start, end = (f"{self.footage.time_of(frame):.1f}" for frame in span)
        return f"at {start} s" if start == end else f"from {start} to {end} s"
