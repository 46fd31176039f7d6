"""One clause of a question, from its words. Every reading is tried, the plainest first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ..word_forms import is_participle
from .phrasing import AMOUNT, amount
from .sentence import (
    ALL,
    ANYTHING,
    ARTICLES,
    ASIDES,
    EDGES,
    HAVE,
    NOT,
    PARTICLES,
    PEOPLE,
    THE,
    Asides,
    Sentence,
)
from .typed import Amount, Clause, Thing
from .vocabulary import HAVING, Vocabulary, singular

DEEPEST = 2
"""Clauses within clauses."""
PRONOUN = "pronoun"


@dataclass(frozen=True)
class Phrase:
    end: int
    thing: Thing
    asides: Asides = ()


@dataclass(frozen=True)
class Verb:
    end: int
    clause: Clause
    """Without its subject."""
    passive: bool = False
    asides: Asides = ()

    def about(self, subject: Thing, gap: Thing | None = None) -> Clause:
        """`gap` is an object that stood before the subject, as "what" does."""
        other = gap or self.clause.object
        if other and other.said == "EACH_OTHER":
            first, *rest = subject.parts or (subject.but(quantity="some"),)
            subject, other = first, rest[0] if rest else first
        if self.passive:
            return self.clause.but(subject=other or Thing(), object=subject)
        return self.clause.but(subject=subject, object=other)


class Grammar(Sentence):
    def __init__(self, vocabulary: Vocabulary, text: str) -> None:
        super().__init__(vocabulary, text)
        self.things = cache(lambda at, depth: list(self._things(at, depth)))

    def clause(self, subject: Thing | None = None) -> tuple[Clause, Asides] | None:
        """With a `subject`, the words may leave theirs out, as in "after throwing it"."""
        readings = [
            (clause, asides + more)
            for end, clause, asides in self._clauses(subject)
            for last, more in self._asides(end)
            if last == len(self.words)
        ]
        return min(readings, key=self._oddness, default=None)

    def _oddness(self, reading: tuple[Clause, Asides]) -> tuple[int, int]:
        """In "the person on the bench holding a cup", only the memory shows who holds the cup."""
        clause, asides = reading
        unfit = [
            thing for thing in clause.things() if thing.that and not self.vocabulary.has(thing)
        ]
        return len(asides), len(unfit)

    def thing(self) -> Thing | None:
        whole = (p for p in self.things(0, 0) if p.end == len(self.words) and not p.asides)
        return next((phrase.thing for phrase in whole), None)

    def _clauses(self, implied: Thing | None) -> Iterator[tuple[int, Clause, Asides]]:
        for verb in self._verbs(0, 0) if implied else ():
            yield verb.end, verb.about(implied or Thing()), verb.asides
        for asked in self._asked():
            yield from self._about(asked)
            negated = self._at(asked.end) in NOT
            for subject in self.things(asked.end + negated, 0):
                asides = asked.asides + subject.asides
                for verb in self._verbs(subject.end, 0, gap=True):
                    clause = verb.about(subject.thing, asked.thing)
                    yield verb.end, clause.but(negated=negated or clause.negated), asides
                # "Who is the person on the bicycle?"
                if asked.end == 1 and not negated and subject.thing.said != PRONOUN:
                    yield subject.end, Clause(subject=subject.thing.but(role="asked")), asides
        # "Isn't the child holding it?" asks the same as "is".
        for subject in self.things(int(self._at(0) == "not" and self._at(1) not in ALL), 0):
            yield from self._about(subject)
            for other in self.things(subject.end, DEEPEST):  # "Is e3 a dog?"
                if subject.thing.id and not other.asides and not other.thing.id:
                    yield other.end, Clause(subject=other.thing.but(id=subject.thing.id)), ()

    def _about(self, subject: Phrase) -> Iterator[tuple[int, Clause, Asides]]:
        thing, at = subject.thing, subject.end
        if self._at(at) in ("all", "both"):
            thing, at = thing.but(quantity="all"), at + 1
        for verb in self._verbs(at, 0):
            yield verb.end, verb.about(thing), subject.asides + verb.asides
            if self._at(verb.end) in ("on", "in", "next", "near", "behind") and not verb.passive:
                for end, where, asides in self._relatives(verb.end, DEEPEST):
                    placed = thing.but(that=(*thing.that, where))
                    yield end, verb.about(placed), subject.asides + verb.asides + asides
        negated = self._at(at) in NOT
        for end, name in self._names(at + negated):
            if value := self.vocabulary.values.get(name):
                yield end, Clause(subject=thing, value=value, negated=negated), subject.asides
        if thing.said == "who":
            thing = thing.but(labels=self.vocabulary.people.labels, kind=True)
        yield at + negated, Clause(subject=thing, negated=negated), subject.asides

    def _asked(self) -> Iterator[Phrase]:
        first = self._at(0)
        start = 2 if self.words[:2] == ["how", "many"] else int(first in ("which", "what"))
        # "What dogs chase it?" asks for dogs, and "what do dogs chase?" does not.
        if start and not self._opens_with_helper and self._at(start) not in (*THE, *ARTICLES):
            for phrase in self.things(start, 0):
                if phrase.thing.parts or phrase.thing.quantity == "some":
                    asked = phrase.thing.but(role="asked", quantity="some")
                    yield Phrase(phrase.end, asked, phrase.asides)
        if first in ("who", "what", "which"):
            # A dog may be who chases the ball, but is hardly who wears no hat.
            only_people = not NOT.isdisjoint(self.words)
            who = self.vocabulary.people.labels if only_people else self.vocabulary.actors
            labels = who if first == "who" else None
            yield Phrase(1, Thing(said=first, labels=labels, role="asked"))

    def _things(self, at: int, depth: int) -> Iterator[Phrase]:
        for first in self._determined(at, depth):
            yield first
            link = self._at(first.end)
            if link in ("and", "or", ",") and not first.asides and not first.thing.that:
                after = first.end + 1 + (link == "," and self._at(first.end + 1) in ("and", "or"))
                for rest in self.things(after, DEEPEST):
                    parts = (first.thing, *(rest.thing.parts or (rest.thing,)))
                    either = "or" in self.words[at : rest.end]
                    both = Thing(
                        said=" ".join(self.words[at : rest.end]),
                        parts=tuple(p.but(definite=False) if either else p for p in parts),
                        quantity="some" if either else "all",
                    )
                    yield Phrase(rest.end, both, rest.asides)

    def _determined(self, at: int, depth: int) -> Iterator[Phrase]:
        word, vocabulary = self._at(at), self.vocabulary
        if word in (*PEOPLE, "it", "them", "EACH_OTHER"):
            others = vocabulary.not_people if word == "it" else None
            labels = vocabulary.people.labels if word in PEOPLE else others
            said = word if word == "EACH_OTHER" else PRONOUN
            yield Phrase(at + 1, Thing(said=said, labels=labels))
        quantity: str | Amount = "all" if word in ALL else "some"
        start = at + (word in (*THE, *ARTICLES, *ALL, "no", "none"))
        if word in ("no", "none"):
            quantity = Amount(most=0)
        elif counted := re.match(rf"{AMOUNT} ", " ".join(self.words[start:])):
            # "The two dogs" are all of them.
            quantity = "all" if word in (*THE, *ALL) else amount(*counted.groups())
            start += len(counted[0].split())
        for begin, how_many in dict.fromkeys([(start, quantity), (at + (word in THE), "some")]):
            for phrase in self._described(begin, depth):
                said = " ".join(self.words[at : phrase.end])
                thing = phrase.thing.but(said=said, quantity=how_many, definite=word in THE)
                yield Phrase(phrase.end, thing, phrase.asides)

    def _described(self, at: int, depth: int) -> Iterator[Phrase]:
        for head in self._heads(at):
            head = Phrase(
                head.end, head.thing.but(said=" ".join(self.words[at : head.end])), head.asides
            )
            yield head
            for end, asides in self._asides(head.end):
                if asides:
                    # "On the grass" sets the scene, but "in white" tells one of them from another.
                    vague = head.thing.vague or self._tells_apart(asides)
                    yield Phrase(end, head.thing.but(vague=vague), head.asides + asides)
            if depth < DEEPEST:
                for end, clause, asides in self._relatives(head.end, depth + 1):
                    thing = head.thing.but(that=(clause,), said=" ".join(self.words[at:end]))
                    yield Phrase(end, thing, head.asides + asides)

    def _tells_apart(self, asides: Sequence[str]) -> bool:
        words = " ".join(asides).split()
        return "wearing" in words or "with" in words or words[1:2] != ["the"]

    def _heads(self, at: int) -> Iterator[Phrase]:
        vocabulary, word = self.vocabulary, self._at(at)
        for end, name in self._names(at):
            anything = Thing() if singular(name) in ANYTHING else None
            if thing := vocabulary.noun(name) or anything:
                if entity := vocabulary.entity(self._at(end)):
                    yield Phrase(end + 1, thing.but(id=entity, vague=False))
                yield Phrase(end, thing)
                narrower = vocabulary.noun(self._at(end))  # "The adult man"
                if narrower and narrower.vague and narrower.labels == thing.labels:
                    yield Phrase(end + 1, narrower)
            elif (entity := vocabulary.entity(name)) and not name.isdigit():
                yield Phrase(end, Thing(id=entity))
            if value := vocabulary.values.get(name):
                for rest in self._heads(end):
                    thing = rest.thing.but(values=(value, *rest.thing.values))
                    yield Phrase(rest.end, thing, rest.asides)
        if word and self.is_strange(at):
            for rest in self._heads(at + 1):
                yield Phrase(rest.end, rest.thing.but(vague=True), (word, *rest.asides))

    def _relatives(self, at: int, depth: int) -> Iterator[tuple[int, Clause, Asides]]:
        itself, word = Thing(role="itself"), self._at(at)
        marked = word in ("who", "that", "which")
        if word in ("with", "without"):
            for had in self.things(at + 1, DEEPEST):
                clause = Clause(subject=itself, predicates=HAVING, object=had.thing)
                yield had.end, clause.but(negated=word == "without"), had.asides
        for verb in self._verbs(at + marked, depth, reduced=not marked):
            yield verb.end, verb.about(itself), verb.asides
        for subject in self.things(at + marked, DEEPEST) if marked or word in THE else ():
            for verb in self._verbs(subject.end, depth, gap=True):
                yield verb.end, verb.about(subject.thing, itself), subject.asides

    def _verbs(
        self, at: int, depth: int, gap: bool = False, reduced: bool = False
    ) -> Iterator[Verb]:
        """With a `gap` it has no object. A `reduced` one follows a noun without "who"."""
        negated = self._at(at) in NOT
        at += negated
        begins = re.sub(r"(n?ning|p?ped|p?ping|ing|ed|es|s)$", "", self._at(at))
        if edge := EDGES.get({"began": "begin", "begi": "begin"}.get(begins, begins)):
            at += 1 + (self._at(at + 1) == "to")
        base, first = Clause(negated=negated).but(edge=edge), self._at(at)
        participle = first != "left" and is_participle(first)
        for end, name in self._names(at):
            words = name.split()
            keys = HAVING if name in HAVE else self.vocabulary.verb(words, with_object=True)
            by = participle and self._at(end) == "by"
            if keys and gap:
                yield Verb(end + by, base.but(predicates=keys), by)
            for other in self.things(end + by, depth) if keys and not gap else ():
                yield Verb(
                    other.end, base.but(predicates=keys, object=other.thing), by, other.asides
                )
            if not gap and (keys := self.vocabulary.verb(words, with_object=False)):
                passive = participle and (self._may_be_passive or reduced)
                if not (name in ASIDES or (name in ("left", "right") and self._may_be_passive)):
                    yield Verb(end, base.but(predicates=keys), passive)
        for other in self.things(at + 1, DEEPEST) if first and not gap else ():  # "Picks it up"
            particle = self._at(other.end)
            if particle in PARTICLES and (keys := self.vocabulary.verb([first, particle], True)):
                clause = base.but(predicates=keys, object=other.thing)
                yield Verb(other.end + 1, clause, asides=other.asides)
