"""What words mean, whichever ontology uses them: how to say them, and what can do what."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from .record import Record

NAMES_KEPT = 4096


class Predicate(Record):
    phrase: str
    also: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()
    propose: tuple[str, ...] = ()
    contact: bool = False
    nearness: bool = False
    direction: Literal["left", "right", "above", "below"] | None = None

    def plausible(self, subject: str, object_: str) -> bool:
        """False only where the lexicon knows a label, and knows that it cannot take that part."""
        return all(
            not allowed or kind_of(label) is None or is_one_of(label, allowed)
            for label, allowed in ((subject, self.subjects), (object_, self.objects))
        )


class Attribute(Record):
    question: str
    of: tuple[str, ...] = ()
    not_of: tuple[str, ...] = ()

    def applies_to(self, label: str) -> bool:
        return (not self.of or is_one_of(label, self.of)) and not is_one_of(label, self.not_of)


class _Lexicon(Record):
    kinds: dict[str, tuple[str, ...]]
    unions: dict[str, tuple[str, ...]]
    predicates: dict[str, Predicate]
    attributes: dict[str, Attribute]


@cache
def _lexicon() -> _Lexicon:
    text = files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8")
    return _Lexicon.model_validate(tomllib.loads(text))


@lru_cache(NAMES_KEPT)
def plain(name: str) -> str:
    """A name without the differences of typing: `Next_To ` and `next to` are the same."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())


@lru_cache(NAMES_KEPT)
def senses(label: str) -> tuple[str, ...]:
    """VidOR joins several names into one label, as in `bus/truck`."""
    joined = re.fullmatch(r"\w[\w ]*(/\w[\w ]*)+", label)
    return tuple(map(plain, label.split("/") if joined else [label]))


def spoken(label: str) -> str:
    first, *others = senses(label)
    return " or ".join([first, *(other for other in others if first not in other)])


def with_article(label: str) -> str:
    words = spoken(label)
    if words in ("skis", "scissors", "glasses", "fruits", "vegetables"):
        return words
    return f"an {words}" if words.startswith(tuple("aeiou")) else f"a {words}"


@cache
def kind_of(label: str) -> str | None:
    kinds = _lexicon().kinds.items()
    return next((kind for word in senses(label) for kind, words in kinds if word in words), None)


def is_one_of(label: str, kinds: tuple[str, ...]) -> bool:
    return any(kind_of(label) in _lexicon().unions.get(kind, (kind,)) for kind in kinds)


@cache
def predicate(name: str) -> Predicate:
    for key, known in _lexicon().predicates.items():
        if plain(name) in (plain(key), known.phrase, *known.also):
            return known
    return Predicate(phrase=plain(name))


def attribute(name: str) -> Attribute:
    unknown = Attribute(question=f"What is the {plain(name)} of the {{}}?")
    return _lexicon().attributes.get(plain(name), unknown)
