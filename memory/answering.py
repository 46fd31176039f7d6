"""Answering a question in English from the memory alone.

No model takes part, so an answer holds only what some claim says, and changes when that claim is
corrected. The price is grammar: a question must name things in the ontology's words.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from . import lexicon
from .claims import Claim, Status
from .errors import InputError
from .projection import scene_graph
from .questions import statement
from .record import Record
from .scene import Entity, Relation
from .state import Memory

DOES_NOT_KNOW = "The memory does not know."
LONGEST_QUESTION = 500
PEOPLE = ("person", "people", "someone", "somebody", "anyone", "anybody")
YES_OR_NO = ("is", "are", "was", "were", "does", "do", "did", "has", "have")
IRREGULAR = {
    "people": "person", "men": "man", "women": "woman", "children": "child", "rode": "ride",
    "held": "hold", "sat": "sit", "wore": "wear", "ate": "eat", "threw": "throw",
    "caught": "catch", "lying": "lie", "lay": "lie", "stood": "stand", "colour": "color",
}  # fmt: skip
# "On the grass" is where something happens, unless the question has no other relation in it.
PLACE_WORDS = ({"on"}, {"in"}, {"over"})
FILLER = {
    "a", "an", "the", "there", "in", "of", "to", "this", "video", "picture", "scene", "any",
    "what", "who", "which", "when", "where", "how", "many", "object", "objects", "thing", "things",
    "can", "you", "see", "seen", "shown", "visible", "appear", "appears", "doing", "happens",
    "happening", "with", *YES_OR_NO,
}  # fmt: skip


class Citation(Record):
    claim: str
    text: str
    status: Status
    start: float
    end: float
    """Seconds."""


class Recollection(Record):
    answer: str
    known: bool
    citations: tuple[Citation, ...] = ()


def _stems(text: str) -> list[str]:
    """Crude, but applied to both sides: `rides`, `riding` and `ride` all become `rid`."""
    stems = []
    for word in re.findall(r"[^\W_]+", lexicon.plain(text)):
        word = re.sub(r"(?<=\w\w)(ies|ied)$", "y", IRREGULAR.get(word, word))
        word = re.sub(r"(?<=\w\w)(ing|ed|es|(?<!s)s)$", "", word)
        stems.append(re.sub(r"(\w)\1$", r"\1", re.sub(r"(?<=\w\w)[es]$", "", word)))
    return stems


@dataclass
class _Mention:
    at: int
    length: int
    meanings: set[str]


def _mentions(stems: list[str], names: Iterable[tuple[str, str]], used: set[int]) -> list[_Mention]:
    """Where the question uses one of the names, the longest name first. Marks those words used."""
    meanings: dict[tuple[str, ...], set[str]] = {}
    for words, meaning in names:
        meanings.setdefault(tuple(_stems(words)), set()).add(meaning)
    found = []
    for name in sorted(filter(None, meanings), key=len, reverse=True):
        for at in range(len(stems)):
            span = set(range(at, at + len(name)))
            if tuple(stems[at : at + len(name)]) == name and not span & used:
                used |= span
                found.append(_Mention(at, len(name), meanings[name]))
    return sorted(found, key=lambda mention: mention.at)


class _Reading:
    """What a question mentions, and the part of the graph that fits."""

    def __init__(self, memory: Memory, question: str) -> None:
        self.memory, self.graph, ontology = memory, scene_graph(memory), memory.ontology
        self.words = re.findall(r"[^\W_]+", lexicon.plain(question))
        stems, used = _stems(question), set[int]()
        people = [label for label in ontology.labels if lexicon.kind_of(label) == "person"]
        self.people = set(people)
        names = [(word, label) for label in ontology.labels for word in ontology.words_for(label)]
        names += [(word, label) for word in PEOPLE for label in people]
        names += [(key, key) for key in memory.entities if any(c.isdigit() for c in key)]
        verbs = [
            (words, known.phrase)
            for name in ontology.predicates
            if (known := lexicon.predicate(name))
            for words in (name, known.phrase, *known.also)
        ]
        self.attribute = next(
            (n for n in ontology.attributes if set(_stems(n)) <= set(stems)), None
        )
        colours = [(v, v) for values in ontology.attributes.values() for v in values]
        self.things = _mentions(stems, names, used)
        verbs_found = _mentions(stems, verbs, used)
        self.values = _mentions(stems, colours, used)
        strong = [
            m for m in verbs_found if set(self.words[m.at : m.at + m.length]) not in PLACE_WORDS
        ]
        between = [
            m
            for m in verbs_found
            if any(t.at > m.at for t in self.things) or m.at == len(stems) - 1
        ]
        self.verb = next(iter(strong or between), None)
        self.unread = [w for at, w in enumerate(self.words) if at not in used and w not in FILLER]

    def entities(self, mention: _Mention | None) -> list[Entity]:
        if mention is None:
            return list(self.graph.entities)
        wanted = [m.meanings for m in self.values if m.at + m.length == mention.at]
        return [
            entity
            for entity in self.graph.entities
            if {entity.label, entity.id} & mention.meanings
            and all(values & {a.value for a in entity.attributes} for values in wanted)
        ]

    def cite(self, claim: Claim, start: int, end: int) -> Citation:
        times = map(self.memory.footage.time_of, (start, end))
        text = statement(self.memory, claim)
        return Citation(
            claim=claim.id, text=text, status=claim.status, start=next(times), end=next(times)
        )

    def cite_entity(self, entity: Entity, claim: Claim | None = None) -> Citation:
        frames = [seen.frame for seen in entity.boxes] or [0, self.memory.footage.frames - 1]
        return self.cite(claim or self.memory.claim_of("label", entity.id), frames[0], frames[-1])

    def cite_relation(self, relation: Relation) -> Citation:
        return self.cite(self.memory.claim_of("rel", relation.id), relation.start, relation.end)


def recall(memory: Memory, question: str) -> Recollection:
    if len(question) > LONGEST_QUESTION:
        raise InputError(f"a question may have at most {LONGEST_QUESTION} characters")
    reading = _Reading(memory, question)
    opening = reading.words[:2]
    unanswerable = opening[:1] == ["why"] or (opening[:1] == ["how"] and opening != ["how", "many"])
    negated = {"not", "no", "never", "t", "without", "before", "after"} & set(reading.words)
    answer, citations = "", list[Citation]()
    if opening and not unanswerable and not negated:
        if reading.verb:
            answer, citations = _about_relations(reading, reading.verb)
        elif reading.attribute and reading.things:
            answer, citations = _about_attribute(reading, reading.attribute)
        elif not reading.unread:
            answer, citations = _about_entities(reading)
    if not citations:
        return Recollection(answer=DOES_NOT_KNOW, known=False)
    return Recollection(answer=answer, known=True, citations=tuple(citations))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(name for name, _ in Counter(names).most_common())


def _generic(reading: _Reading, count: int, citations: list[Citation]) -> str | None:
    """The answers that read the same for entities and for relations."""
    if reading.words[0] in YES_OR_NO:
        return "yes"
    if reading.words[:2] == ["how", "many"]:
        return str(count)
    if reading.words[0] == "when":
        spans = sorted({(citation.start, citation.end) for citation in citations})
        return ", ".join(
            f"at {a:.1f} s" if a == b else f"from {a:.1f} to {b:.1f} s" for a, b in spans
        )
    return None


def _about_relations(reading: _Reading, verb: _Mention) -> tuple[str, list[Citation]]:
    before = next((m for m in reading.things if m.at < verb.at), None)
    after = next((m for m in reading.things if m.at > verb.at), None)
    if "by" in reading.words[verb.at + verb.length :][:1]:
        before, after = after, before
    asks_subject = before is None or reading.words[0] == "which" or reading.words[0] == "how"
    if before and reading.words[0] in ("what", "who"):
        # "What does the child hold in the car?" asks for the object. The car is scenery.
        after = None
    elif reading.unread and (after is None or (before is None and reading.words[0] in YES_OR_NO)):
        return "", []
    labels = {entity.id: entity.label for entity in reading.graph.entities}
    subjects, objects = ({entity.id for entity in reading.entities(m)} for m in (before, after))
    found = [
        r
        for r in reading.graph.relations
        if lexicon.predicate(r.predicate).phrase in verb.meanings
        and (
            (r.subject in subjects and r.object in objects)
            or (
                lexicon.predicate(r.predicate).nearness
                and r.object in subjects
                and r.subject in objects
            )
        )
    ]
    known = objects if asks_subject else subjects
    wanted = [
        (r.subject if r.object in known else r.object)
        if asks_subject
        else (r.object if r.subject in known else r.subject)
        for r in found
    ]
    citations = [reading.cite_relation(relation) for relation in found]
    return _generic(reading, len(set(wanted)), citations) or _listed(
        labels[key] for key in wanted
    ), citations


def _about_attribute(reading: _Reading, name: str) -> tuple[str, list[Citation]]:
    found = [
        (entity, claim)
        for entity in reading.entities(reading.things[0])
        for claim in reading.memory.claims_of("attr", entity.id)
        if claim.name == name and claim.status != "rejected"
    ]
    return _listed(claim.value for _, claim in found), [
        reading.cite_entity(*pair) for pair in found
    ]


def _about_entities(reading: _Reading) -> tuple[str, list[Citation]]:
    entities = reading.entities(next(iter(reading.things), None))
    if reading.words[0] == "who":
        entities = [entity for entity in entities if entity.label in reading.people]
    if (
        reading.words[0] == "where"
        or len(reading.things) > 1
        or {"doing", "happens", "happening"} & set(reading.words)
    ):
        groups = [{entity.id for entity in reading.entities(m)} for m in reading.things]
        found = [
            r for r in reading.graph.relations if all({r.subject, r.object} & g for g in groups)
        ]
        citations = [reading.cite_relation(relation) for relation in found]
        return "; ".join(citation.text for citation in citations), citations
    for mention in reading.values:
        entities = [e for e in entities if mention.meanings & {a.value for a in e.attributes}]
    citations = [reading.cite_entity(entity) for entity in entities]
    citations += [
        reading.cite_entity(entity, claim)
        for entity in entities
        for claim in reading.memory.claims_of("attr", entity.id)
        if any(claim.value in mention.meanings for mention in reading.values)
    ]
    return _generic(reading, len(entities), citations) or _listed(
        e.label for e in entities
    ), citations
