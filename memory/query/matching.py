"""Which entities fit a description, and which facts fit a clause and its times."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from .. import lexicon
from ..sampling import Span
from .facts import Fact, Facts, merged
from .typed import Clause, Condition, Query, Thing

MEANT = {"subject": ["subject"], "object": ["object"], "either": ["subject", "object"]}


def spans_of(facts: Iterable[Fact]) -> list[Span]:
    return merged((fact.start, fact.end) for fact in facts)


def clipped(facts: Iterable[Fact], spans: Sequence[Span]) -> list[Fact]:
    return [
        replace(fact, start=max(fact.start, start), end=min(fact.end, end))
        for fact in facts
        for start, end in spans
        if fact.start <= end and start <= fact.end
    ]


def gaps_in(spans: Sequence[Span], whole: Span) -> list[Span]:
    starts = [whole[0], *(end + 1 for _, end in spans)]
    ends = [*(start - 1 for start, _ in spans), whole[1]]
    return [(start, end) for start, end in zip(starts, ends, strict=True) if start <= end]


class Matcher:
    def __init__(self, facts: Facts, query: Query) -> None:
        self.facts, self.query = facts, query
        footage, (first, last) = facts.footage, facts.whole
        start, end = (
            edge if seconds is None else round(footage.position_at(seconds))
            for seconds, edge in ((query.start, first), (query.end, last))
        )
        self.window: Span = (min(max(start, first), last), min(max(end, first), last))
        self._fitting: dict[Thing, list[str]] = {}
        self._matching: dict[Clause, list[Fact]] = {}

    def entities(self, thing: Thing) -> list[str]:
        if thing not in self._fitting:
            found = [key for key in self.facts.labels if self._is_named(key, thing)]
            if thing.parts:
                either = {key for part in thing.parts for key in self.entities(part)}
                found = [key for key in found if key in either]
            for clause in thing.that:
                side = "subject" if clause.subject.role == "itself" else "object"
                taking_part = {getattr(f, side) for f in self.in_window(self.matches(clause))}
                found = [key for key in found if (key in taking_part) != clause.negated]
            self._fitting[thing] = found
        return self._fitting[thing]

    def _is_named(self, entity: str, thing: Thing) -> bool:
        return (
            (thing.labels is None or self.facts.labels[entity] in thing.labels)
            and thing.id in (None, entity)
            and all(self.evidence_of(entity, value) for value in thing.values)
        )

    def evidence_of(self, entity: str, value: str) -> list[Fact]:
        """That it has an attribute's value. Whoever is sitting on something is `sitting`."""
        value, seen = lexicon.plain(value), self.facts.presence(entity)
        claims = [c for c in self.facts.attributes(entity) if value in lexicon.senses(c.value)]
        if claims or not value.endswith("ing"):
            return [replace(seen[0], end=seen[-1].end, claim=claim.id) for claim in claims]
        posture = self.facts.of([f"{lexicon.lemma(value, 'VERB')}_on"])
        return [fact for fact in self.in_window(posture) if fact.subject == entity]

    def matches(self, clause: Clause) -> list[Fact]:
        """At any time, and as if it were not negated."""
        if clause not in self._matching:
            subjects = dict.fromkeys(self.entities(clause.subject))
            if clause.predicates:
                found = [f for f in self.facts.of(clause.predicates) if f.subject in subjects]
            elif clause.value:
                found = [fact for key in subjects for fact in self.evidence_of(key, clause.value)]
            else:
                found = [fact for key in subjects for fact in self.facts.presence(key)]
            if clause.object:
                objects = set(self.entities(clause.object))
                found = [fact for fact in found if fact.object in objects]
            if clause.edge:
                found = [self._edge(each, clause.edge) for each in self.facts.episodes(found)]
            self._matching[clause] = found
        return self._matching[clause]

    def _edge(self, episode: list[Fact], edge: str) -> Fact:
        if edge == "start":
            return replace(episode[0], end=episode[0].start)
        last = max(episode, key=lambda fact: fact.end)
        return replace(last, start=last.end)

    def in_window(self, facts: Iterable[Fact]) -> list[Fact]:
        start, end = self.window
        if start == end:
            # Nobody can name the very frame of an event, or of a relation seen on one frame.
            near = self.facts.moment
            return [
                replace(f, start=start, end=end) if f.start < f.end else f
                for f in facts
                if f.start <= start <= f.end or (f.start == f.end and abs(f.start - start) <= near)
            ]
        # What ends at 5 s does not go on after 5 s.
        lasting = (f for f in facts if f.start == f.end or (f.start < end and start < f.end))
        return clipped(lasting, [self.window])

    def select(self, facts: Iterable[Fact]) -> list[Fact]:
        """What is left of these facts by the query's times, conditions and ordinal."""
        found = list(facts)
        for condition in self.query.conditions:
            found = [part for fact in found for part in self._meeting(fact, condition)]
        return self._nth(self.in_window(found), self.query.clause.nth)

    def anchors(self, condition: Condition, main: Fact | None = None) -> list[Fact]:
        """When the condition's clause holds, for the subject and the object of a main fact."""
        clause = condition.clause
        found = self.matches(clause)
        for side, end in (("subject", clause.subject), ("object", clause.object)):
            if main and end and end.role in MEANT:
                meant = {getattr(main, role) for role in MEANT[end.role]}
                found = [fact for fact in found if getattr(fact, side) in meant]
        if condition.link != "and" and (near := self.in_window(found)):
            # Of several occurrences, a question about some seconds means those in them.
            claims = {fact.claim for fact in near}
            found = [fact for fact in found if fact.claim in claims]
        return self._nth(found, clause.nth)

    def _meeting(self, fact: Fact, condition: Condition) -> list[Fact]:
        anchors = self.anchors(condition, fact)
        if condition.link == "and":
            return [fact] * (bool(self.in_window(anchors)) != condition.clause.negated)
        if condition.clause.negated:
            return clipped([fact], gaps_in(spans_of(anchors), self.facts.whole))
        # Nothing happens before, after or during itself.
        again = condition.clause.nth is not None
        if not (anchors := [other for other in anchors if not _same(other, fact, again)]):
            return []
        if condition.link == "while":
            return [part for span in spans_of(anchors) for part in self._during(fact, *span)]
        start, end = spans_of(self.facts.episodes(anchors)[0])[0]
        near = self.facts.moment
        if condition.link == "before":
            earlier = fact.end < end or fact.start + near <= start
            return clipped([fact], [(0, start - 1)] * earlier)
        # What ends a state, as putting down ends drinking, comes after it.
        if fact.start == fact.end == end > start:
            return [fact]
        later = fact.start > start or fact.end - near >= end
        return clipped([fact], [(end + 1, self.facts.whole[1])] * later)

    def _during(self, fact: Fact, start: int, end: int) -> list[Fact]:
        """Two spans that only touch, as at a handing over, are not at the same time."""
        least = min(self.facts.moment, (fact.end - fact.start) / 2, (end - start) / 2)
        return [part for part in clipped([fact], [(start, end)]) if part.end - part.start >= least]

    def _nth(self, facts: list[Fact], nth: int | None) -> list[Fact]:
        if not nth:
            return facts
        episodes = self.facts.episodes(facts)
        if nth > 0:
            moments = [episode[0].start for episode in episodes]
        else:
            moments = [-max(fact.end for fact in episode) for episode in episodes]
        # Occurrences that begin together are equally first.
        wanted = sorted(moments)[abs(nth) - 1 : abs(nth)]
        return [f for at, each in zip(moments, episodes, strict=True) if at in wanted for f in each]


def _same(one: Fact, other: Fact, again: bool) -> bool:
    """Unless one occurrence is singled out (`again`), all those of a pair count as the same."""
    pair = (one.subject, one.predicate, one.object) == (
        other.subject,
        other.predicate,
        other.object,
    )
    return (one.claim, one.event) == (other.claim, other.event) or (pair and not again)
