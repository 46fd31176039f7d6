"""Finding claims by their words, and tracks by their names."""

from collections import defaultdict
from collections.abc import Iterator

from ..memory.lexicon import plain, senses, spoken
from ..memory.questions import statement
from ..memory.record import Record
from ..memory.state import Memory


class Found(Record):
    claims: tuple[str, ...]
    entities: tuple[str, ...]
    """Those that the text names, if it names any. The claims are then theirs."""


def search_claims(memory: Memory, text: str) -> Found:
    named, words = _named_entities(memory, plain(text).split())
    claims = tuple(
        claim.id
        for claim in memory.claims.values()
        if (not named or not named.isdisjoint(memory.subjects_of(claim)))
        and _holds_all(plain(f"{claim.id} {claim.about} {statement(memory, claim)}"), words)
    )
    return Found(claims=claims, entities=tuple(sorted(named)))


def _holds_all(text: str, words: list[str]) -> bool:
    """A word with a digit is an id, and "e2" is no part of "e21"."""
    return all(word in (text.split() if _has_digit(word) else text) for word in words)


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _named_entities(memory: Memory, words: list[str]) -> tuple[set[str], list[str]]:
    """Those that the longest run of the words names, and the other words."""
    by_name = defaultdict(set)
    for entity in memory.entities:
        for name in _names_of(memory, entity):
            by_name[name].add(entity)
    for length in range(len(words), 0, -1):
        for at in range(len(words) - length + 1):
            if named := by_name.get(" ".join(words[at : at + length])):
                return named, words[:at] + words[at + length :]
    return set(), words


def _names_of(memory: Memory, entity: str) -> Iterator[str]:
    """Some files keep a track's id in an attribute. An id that is a plain word needs its label."""
    attributes = memory.claims_of("attr", entity)
    own_ids = [c.value for c in attributes if plain(c.name or "").split()[-1:] == ["id"]]
    label = memory.label_of(entity)
    for id in map(plain, [entity, *own_ids]):
        yield from (f"{noun} {id}" for noun in (plain(label), spoken(label), *senses(label)))
        yield from (f"{noun} {id}" for noun in ("object", "track"))
        if _has_digit(id):
            yield id
