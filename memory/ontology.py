"""The values that a claim may take: O(c) in Eq. 11."""

import tomllib
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Annotated, Self

from pydantic import ConfigDict, StringConstraints, model_validator

from .errors import InputError
from .lexicon import plain, senses
from .record import Record

BUILT_IN = ("coco", "vidor", "pvsg", "action_genome")

LONGEST_NAME = 200
VOC_WORDS = {
    "aeroplane": "airplane",
    "motorbike": "motorcycle",
    "sofa": "couch",
    "tvmonitor": "tv",
    "doughnut": "donut",
    "hairdryer": "hairdrier",
}
"""COCO's classes as RT-DETR, Darknet's models and others name them, mostly after Pascal VOC."""

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_NAME)
]


@lru_cache(4096)
def _words(label: str, synonyms: tuple[str, ...]) -> tuple[str, ...]:
    """Every probe about a label asks this of all labels."""
    return tuple(dict.fromkeys([*senses(label), *map(plain, synonyms)]))


def _one_spelling(word: str) -> str:
    """`pottedplant` is `potted plant`, and `aeroplane` is `airplane`."""
    joined = plain(word).replace(" ", "").replace("-", "")
    return VOC_WORDS.get(joined, joined)


class Ontology(Record):
    model_config = ConfigDict(extra="forbid")

    labels: tuple[Name, ...]
    predicates: tuple[Name, ...] = ()
    attributes: dict[Name, tuple[Name, ...]] = {}
    """The values of each attribute."""
    synonyms: dict[Name, tuple[Name, ...]] = {}
    """Other words for a label, a detector's among them."""
    groups: dict[Name, tuple[Name, ...]] = {}
    """Labels that are easily taken for each other."""
    exclusions: tuple[tuple[Name, ...], ...] = ()
    """Predicates of which only one can hold for a pair at a time."""

    @model_validator(mode="after")
    def _refer_to_listed_names(self) -> Self:
        for where, names, known in (
            ("synonyms", self.synonyms, self.labels),
            ("groups", [label for group in self.groups.values() for label in group], self.labels),
            ("exclusions", [name for group in self.exclusions for name in group], self.predicates),
        ):
            if unknown := set(names) - set(known):
                raise ValueError(f"{where} names {min(unknown)!r}, which is not listed")
        return self

    @classmethod
    @cache
    def built_in(cls, name: str) -> Self:
        file = files(__package__).joinpath("ontologies", f"{name}.toml")
        return cls.model_validate(tomllib.loads(file.read_text(encoding="utf-8")))

    def words_for(self, label: str) -> list[str]:
        return list(_words(label, self.synonyms.get(label, ())))

    @cached_property
    def _meanings(self) -> dict[str, tuple[str, ...]]:
        return (
            {plain(group): labels for group, labels in self.groups.items()}
            | {word: (label,) for label in self.labels for word in self.words_for(label)}
            | {plain(label): (label,) for label in self.labels}
        )

    @cached_property
    def _loose_meanings(self) -> dict[str, tuple[str, ...]]:
        return {_one_spelling(word): labels for word, labels in self._meanings.items()}

    def labels_meant_by(self, word: str) -> tuple[str, ...]:
        """A detector's `person` is one label in COCO, three in VidOR, and none in some."""
        return self._meanings.get(plain(word)) or self._loose_meanings.get(_one_spelling(word), ())

    def group_of(self, label: str) -> tuple[str, ...]:
        return next((group for group in self.groups.values() if label in group), (label,))

    def excluded_by(self, predicate: str) -> list[str]:
        groups = (group for group in self.exclusions if predicate in group)
        return [other for group in groups for other in group if other != predicate]

    def respelt(
        self, labels: Iterable[str], predicates: Iterable[str], values: Sequence[tuple[str, str]]
    ) -> "Ontology":
        """With these spellings for its own, so that `Dog` is never set against `dog`."""
        label, predicate = speller(labels), speller(predicates)
        attribute = speller(name for name, _ in values)
        attributes = {
            attribute(name): tuple(map(speller(v for n, v in values if n == attribute(name)), own))
            for name, own in self.attributes.items()
        }
        return Ontology(
            labels=tuple(dict.fromkeys(map(label, self.labels))),
            predicates=tuple(dict.fromkeys(map(predicate, self.predicates))),
            attributes=attributes,
            synonyms={label(name): words for name, words in self.synonyms.items()},
            groups={name: tuple(map(label, group)) for name, group in self.groups.items()},
            exclusions=tuple(tuple(map(predicate, group)) for group in self.exclusions),
        )

    def including(
        self, labels: Iterable[str], predicates: Iterable[str], values: Iterable[tuple[str, str]]
    ) -> "Ontology":
        attributes = {name: dict.fromkeys(known) for name, known in self.attributes.items()}
        for name, value in values:
            attributes.setdefault(name, {})[value] = None
        wider = {
            "labels": tuple(dict.fromkeys([*self.labels, *labels])),
            "predicates": tuple(dict.fromkeys([*self.predicates, *predicates])),
            "attributes": {name: tuple(known) for name, known in attributes.items()},
        }
        return Ontology.model_validate(self.model_dump() | wider)


def speller(spellings: Iterable[str]) -> Callable[[str], str]:
    """Gives a name as it is first spelt among these, or as it is if it is not among them."""
    known = {plain(name): name for name in reversed(list(spellings))}
    return lambda name: known.get(plain(name), name)


def spelt_as_listed(value: str, listed: Iterable[str], what: str) -> str:
    """The ontology's own spelling of what a person typed."""
    listed = list(listed)
    if value in listed:
        return value
    spellings = {plain(name): name for name in listed}
    if plain(value) in spellings:
        return spellings[plain(value)]
    near = get_close_matches(plain(value), spellings, n=1)
    hint = f"; did you mean {spellings[near[0]]!r}?" if near else ""
    raise InputError(f"{value!r} is not among the ontology's {what}{hint}")
