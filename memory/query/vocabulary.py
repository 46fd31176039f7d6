"""What the words of a question mean in one memory."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files

from .. import lexicon
from ..record import Record
from ..state import Memory
from .facts import Facts, readings
from .limits import unjudged
from .matching import Matcher
from .typed import Query, Thing

LONGEST_NAME = 5
"""Words."""
EVENTS = (
    "pick_up", "put_down", "get_on", "get_off", "sit_down_on", "lie_down_on", "get_up_from",
    "put_on", "take_off", "enter", "leave",
)  # fmt: skip
HAVING = ("hold", "carry", "wear")
PARTICLES = ("on", "at", "from", "with", "to")
"""A verb may go without its own: "who drinks?" means `drink_from`."""
IRREGULAR = {"people": "person", "persons": "person"}
NO_VERB_EDGE = {*lexicon.FILLERS, "by"}


class _Wider(Record):
    kinds: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()


class Words(Record):
    settings: frozenset[str]
    same: tuple[tuple[str, ...], ...]
    spellings: dict[str, str]
    narrower: dict[str, tuple[str, ...]]
    wider: dict[str, _Wider]
    nearly: dict[str, tuple[str, ...]]


@cache
def everyday() -> Words:
    text = files(__package__).joinpath("words.toml").read_text(encoding="utf-8")
    return Words.model_validate(tomllib.loads(text))


def words_of(text: str) -> list[str]:
    """A name such as `cup/glass`, and a number such as 1.5 or 0:09, is one word."""
    found = re.findall(r"\d+(?:[.:]\d+)+|[^\W_]+(?:/[^\W_]+)*|,", lexicon.plain(text))
    return [everyday().spellings.get(word, word) for word in found]


@lru_cache(lexicon.NAMES_KEPT)
def singular(name: str) -> str:
    words = (IRREGULAR.get(word) or lexicon.lemma(word, "NOUN") for word in name.split())
    return " ".join(words)


def _name(text: str) -> str:
    return " ".join(words_of(text))


def _synonyms(name: str) -> tuple[str, ...]:
    return next((group for group in everyday().same if name in group), (name,))


class Vocabulary:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._matcher = facts, Matcher(facts, Query(asks="timeline"))
        self.memory: Memory = facts.memory
        ontology, used = self.memory.ontology, facts.labels.values()
        self.labels = tuple(dict.fromkeys([*ontology.labels, *used]))
        self.attributes = {_name(name): name for name in ontology.attributes}
        self.values = {
            _name(sense): sense
            for values in ontology.attributes.values()
            for value in values
            for sense in lexicon.senses(value)
        }
        self._ids = {_name(key): key for key in self.memory.entities}
        self._named: dict[str, list[str]] = {}
        self._also_named: dict[str, list[str]] = {}
        for label in self.labels:
            for name in {_name(label), *map(_name, lexicon.senses(label))}:
                self._named.setdefault(name, []).append(label)
            for synonym in ontology.synonyms.get(label, ()):
                self._also_named.setdefault(_name(synonym), []).append(label)
        self._groups = {singular(_name(name)): own for name, own in ontology.groups.items()}
        self.noun = cache(self._find_noun)

    def of_kinds(self, *kinds: str) -> tuple[str, ...]:
        return tuple(label for label in self.labels if lexicon.is_one_of(label, kinds))

    @cached_property
    def people(self) -> Thing:
        return self.noun("person") or Thing(labels=(), kind=True)

    @cached_property
    def actors(self) -> tuple[str, ...]:
        """What "who" may be: a dog too, or a label that the lexicon has never heard of."""
        strangers = (label for label in self.labels if not lexicon.kind_of(label))
        return (*self.of_kinds("creature"), *strangers)

    @cached_property
    def not_people(self) -> tuple[str, ...]:
        return tuple(label for label in self.labels if label not in (self.people.labels or ()))

    def has(self, thing: Thing) -> bool:
        return bool(self._matcher.entities(thing))

    def may_have(self, thing: Thing) -> bool:
        """Whether nothing is known to fit, only because attributes are missing."""
        return not self.has(thing) and unjudged(self._matcher, thing.but(kind=False)) is not None

    def entity(self, name: str) -> str | None:
        return self._ids.get(name)

    def _find_noun(self, name: str) -> Thing | None:
        if "/" in name and name not in self._named:
            found = [thing for sense in name.split("/") if (thing := self._find_noun(sense))]
            labels = dict.fromkeys(label for thing in found for label in thing.labels or ())
            return Thing(labels=tuple(labels)) if found else None
        # "Glasses" is a plural only in an ontology that has no glasses.
        names = [name] if name in self._named else [name, singular(name)]
        return next(filter(None, map(self._noun, names)), None)

    def _noun(self, name: str) -> Thing | None:
        words, names = everyday(), _synonyms(name)
        labels = self._called(names)
        wider = next((words.wider[each] for each in names if each in words.wider), _Wider())
        labels += [*self.of_kinds(*wider.kinds), *self._called(wider.labels)]
        if wider.kinds or not labels:
            labels += self._groups.get(name, ())
        if labels:
            return Thing(labels=tuple(dict.fromkeys(labels)), kind=bool(wider.kinds))
        for broader in (each for synonym in names for each in words.narrower.get(synonym, ())):
            if labels := self._called([broader]):
                return Thing(labels=tuple(labels), vague=True)
        labels = self._also_named.get(name, [])
        return Thing(labels=tuple(labels)) if labels else None

    def _called(self, names: Iterable[str]) -> list[str]:
        synonyms = (synonym for name in names for synonym in _synonyms(name))
        return [label for synonym in synonyms for label in self._named.get(synonym, ())]

    @cached_property
    def predicates(self) -> set[str]:
        """All that a claim or an event could say here."""
        listed = {lexicon.canonical(name)[0] for name in self.memory.ontology.predicates}
        states = {lexicon.lemma(value, "VERB") for value in self.values if value.endswith("ing")}
        keys = {*listed, *(fact.predicate for fact in self._facts.relations), *EVENTS}
        return states | {reading for key in keys for reading, _ in readings(key)}

    def verb(self, words: Sequence[str], with_object: bool) -> tuple[str, ...]:
        """The predicates that these words stand for."""
        if {words[0], words[-1]} & NO_VERB_EDGE or {"is", "are", "was", "were"} & {*words}:
            return ()
        key, _ = lexicon.canonical(" ".join(words))
        longer = [f"{key}_{particle}" for particle in PARTICLES] * (not with_object)
        longer = [each for each in longer if lexicon.present(each) != lexicon.past(each)]
        found = [each for each in (key, *longer) if each in self.predicates]
        if found and self._facts.of(found):
            return tuple(found)
        return (
            *found,
            *(near for near in everyday().nearly.get(key, ()) if self._facts.of([near])),
        )
