"""The words of one clause, and which of them mean nothing to the memory."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest

from ..word_forms import is_participle
from .phrasing import AMOUNT
from .vocabulary import LONGEST_NAME, Vocabulary, everyday, singular

BE = {"is", "are", "was", "were", "be", "been", "being"}
DO = {"do", "does", "did"}
HAVE = {"has", "have", "had"}
NOT = {"not", "never"}
THE = {"the", "this", "that", "these", "those", "his", "her", "their", "its"}
ARTICLES = {"a", "an", "any", "some", "another", "either"}
ALL = {"all", "every", "each", "both"}
PEOPLE = {"he", "she", "they", "him", "her"}
ANYTHING = {"thing", "object", "item", "one"}
EDGES = {"start": "start", "begin": "start", "stop": "end", "finish": "end"}
PARTICLES = {"up", "down", "on", "off", "away"}
ASIDES = {"in", "on", "at", "inside", "outside", "wearing", "with"}
GRAMMAR = {
    *BE, *DO, *HAVE, *NOT, *THE, *ARTICLES, *ALL, *PEOPLE, *PARTICLES, *ASIDES, "it", "them", "no",
    "none", "and", "or", "by", "who", "what", "which", "how", "many", "there", "without", "to",
    "of", "get", "gets", "got", "doing", ",",
}  # fmt: skip

Asides = tuple[str, ...]
"""Words that a reading passes over."""


class Sentence:
    """Without its helping verbs, so that a question reads as a statement does."""

    def __init__(self, vocabulary: Vocabulary, text: str) -> None:
        self.vocabulary, words = vocabulary, text.split()
        self._may_be_passive = not {*BE, "get", "gets", "got"}.isdisjoint(words)
        self._opens_with_helper = not {*BE, *DO, *HAVE}.isdisjoint(words[1:2])
        helping = any(map(is_participle, words))
        self.words = [
            word
            for word, following in zip_longest(words, words[1:], fillvalue="")
            if word not in (*BE, *DO, "there")
            and not (word in HAVE and helping)
            and not (word in ("get", "gets", "got") and is_participle(following))
        ]
        self.furthest = 0

    def _at(self, at: int) -> str:
        self.furthest = max(self.furthest, at)
        return self.words[at] if at < len(self.words) else ""

    def _names(self, at: int) -> Iterator[tuple[int, str]]:
        """The longest first."""
        for end in range(min(at + LONGEST_NAME, len(self.words)), at, -1):
            yield end, " ".join(self.words[at:end])

    def _asides(self, at: int) -> Iterator[tuple[int, Asides]]:
        """Nothing, or phrases that no claim can check, such as "in white" and "on the road"."""
        yield at, ()
        word = self._at(at)
        end = at + (word in ASIDES)
        end += end > at and self._at(end) in (*THE, "a", "an")
        begun, strange = end, False
        while end < len(self.words):
            if end > begun and self.words[end] == "and" and not strange:
                end += 1
            elif self._is_passing(end) or (word in ASIDES and self._is_a_look(end)):
                strange, end = self._is_passing(end), end + 1
            else:
                break
        if end > begun and self.words[end - 1] != "and":
            for last, more in self._asides(end):
                yield last, (" ".join(self.words[at:end]), *more)

    def _is_passing(self, at: int) -> bool:
        return self.is_strange(at) or (at > 0 and self._is_setting(at))

    def _is_setting(self, at: int) -> bool:
        word = self.words[at]
        return word in everyday().settings and not self.vocabulary.noun(word)

    def _is_a_look(self, at: int) -> bool:
        """A colour, or the "basketball" of a basketball court."""
        compound = at + 1 < len(self.words) and self._is_setting(at + 1)
        word = self.words[at]
        return word in self.vocabulary.values or (compound and word not in GRAMMAR)

    def is_strange(self, at: int) -> bool:
        """Whether a word is part of no name, predicate or grammar."""
        return at not in self._placed

    @cached_property
    def _placed(self) -> set[int]:
        vocabulary, placed = self.vocabulary, set[int]()
        for at, word in enumerate(self.words):
            if word in GRAMMAR or word.isupper() or word.startswith((*EDGES, "began")):
                placed.add(at)
            if counted := re.match(rf"{AMOUNT}\b", " ".join(self.words[at:])):
                placed.update(range(at, at + len(counted[0].split())))
            if any(
                vocabulary.verb([word, later], True) for later in PARTICLES & {*self.words[at:]}
            ):
                placed.add(at)
            for end, name in self._names(at):
                if (
                    vocabulary.noun(name)
                    or vocabulary.entity(name)
                    or vocabulary.verb(name.split(), with_object=False)
                    or name in vocabulary.values
                    or singular(name) in ANYTHING
                ):
                    placed.update(range(at, end))
        return placed
