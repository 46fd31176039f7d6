"""The values that a person can choose from, and the other words that they may type for each."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from ..memory import lexicon
from ..memory.ontology import Ontology
from ..memory.record import Record
from ..memory.state import Memory

Vocabulary = Literal["labels", "predicates", "attributes"]


class Value(Record):
    value: str
    synonyms: tuple[str, ...]
    """Words that mean this and nothing else, as "bike" means "bicycle"."""
    related: tuple[str, ...]
    """Words that may mean something else too, as a "bag" need not be a "handbag"."""


def values_for(
    memory: Memory, of: Vocabulary, attribute: str | None, claim: str | None
) -> list[Value]:
    ontology = memory.ontology
    if claim is not None:
        said = memory.claims.named(claim)
        allowed = memory.allowed_values(said)
        return _described(ontology, [*(c for c in said.candidates if c in allowed), *allowed])
    if attribute is not None:
        return _described(ontology, ontology.attributes.get(attribute, ()))
    return _described(ontology, getattr(ontology, of))


def _described(ontology: Ontology, values: Iterable[str]) -> list[Value]:
    words = {value: _other_words(ontology, value) for value in values}
    meanings = Counter(word for own in words.values() for word in own)
    described = []
    for value, own in words.items():
        exact = [word for word in own if meanings[word] == 1 and not _is_wider(word, value)]
        related = [word for word in own if word not in exact]
        described.append(Value(value=value, synonyms=tuple(exact), related=tuple(related)))
    return described


def _other_words(ontology: Ontology, value: str) -> list[str]:
    words = ontology.words_for(value)
    if value in ontology.predicates:
        predicate = lexicon.predicate(value)
        words += [predicate.phrase, *predicate.also]
    return [word for word in dict.fromkeys(words) if word != lexicon.plain(value)]


def _is_wider(word: str, value: str) -> bool:
    """The end of a compound names its whole class: "ball" in "sports ball"."""
    senses = lexicon.senses(value)
    return word not in senses and any(sense.endswith(word) for sense in senses)
