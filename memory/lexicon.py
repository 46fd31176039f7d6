"""What words mean, whichever ontology uses them: how to say them, and what can do what."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from .record import Record
from .word_forms import inflected, is_participle, lemmas
from .word_forms import lemma as lemma

NAMES_KEPT = 4096
FILLERS = {"a", "an", "the", "is", "are", "was", "were", "be", "being", "been"}
MANNERS = {"stand", "sit", "lie", "stop", "walk", "run", "move", "jump", "fly", "swim", "creep"}
"""Verbs that only say how one is somewhere, as in VidVRD's `run_behind`."""

Cue = Literal[
    "left", "right", "above", "below", "beside", "nearer", "further", "inside",
    "approaching", "retreating", "following", "together", "contact",
    "supported", "riding", "resting", "seated", "lying", "standing", "walking",
    "mounting", "dismounting",
    "held", "carried", "worn", "swung", "raised", "taken", "caught", "released", "thrown",
    "bounced", "kicked", "at the head",
]  # fmt: skip
"""A pattern in the boxes of two tracks."""


class Predicate(Record):
    """`lexicon.toml` explains the fields."""

    key: str = ""
    reversed: bool = False
    """Whether its subject is the object of `key`, as in "held by"."""
    phrase: str
    also: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()
    propose: tuple[str, ...] = ()
    contact: bool = False
    nearness: bool = False
    direction: Literal["left", "right", "above", "below"] | None = None
    mutual: bool = False
    converse: str | None = None
    implies: tuple[str, ...] = ()
    begins: str | None = None
    ends: str | None = None
    cue: Cue | None = None
    during: Cue | None = None
    empty: bool = False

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
def _spellings() -> dict[str, str]:
    return {
        plain(words): key
        for key, known in _lexicon().predicates.items()
        for words in (key, known.phrase, *known.also)
    }


@cache
def _base_forms() -> dict[str, str]:
    """Apart from the spellings, because most sessions need no dictionary of word forms."""
    forms = {_in_base_form(words.split())[0]: key for words, key in _spellings().items()}
    return forms | {plain(key): key for key in _lexicon().predicates}


def _in_base_form(words: list[str]) -> list[str]:
    """Several where the verb is ambiguous, as "lay" is."""
    verb, *rest = [word for word in words if word not in FILLERS] or words or [""]
    return [" ".join([base, *rest]) for base in lemmas(verb, "VERB")]


@lru_cache(NAMES_KEPT)
def canonical(name: str) -> tuple[str, bool]:
    """A predicate's key, whatever its word form, and whether its roles are reversed."""
    if key := _spellings().get(plain(name)):
        return key, False
    spelt = re.sub(r"(?<=[a-z])(?=[A-Z])|-", " ", name)
    words = [word for word in plain(spelt).split() if word not in FILLERS] or [plain(name)]
    if key := _spellings().get(" ".join(words)):
        return key, False
    passive = len(words) > 1 and words[-1] == "by" and is_participle(words[0])
    # One who "walked by" a car is not walked.
    passive = passive and not (len(words) == 2 and lemma(words[0], "VERB") in {*MANNERS, "pass"})
    forms = _in_base_form(words[:-1] if passive else words)
    known = (_base_forms()[form] for form in forms if form in _base_forms())
    return next(known, forms[0].replace(" ", "_")), passive


def is_predicate(name: str) -> bool:
    key, _ = canonical(name)
    return key in _lexicon().predicates or _placed(key) is not None


@lru_cache(NAMES_KEPT)
def predicate(name: str) -> Predicate:
    key, reverse = canonical(name)
    if key not in _lexicon().predicates:
        return _placed(key) or Predicate(key=key, reversed=reverse, phrase=plain(name))
    known = _lexicon().predicates[key]
    known = known.model_copy(update={"key": key, "implies": _implied(key)})
    if not reverse:
        return known
    return known.model_copy(
        update={
            "reversed": True,
            "phrase": f"{inflected(_words_of(key), 'VBN')} by",
            "also": (),
            "subjects": known.objects,
            "objects": known.subjects,
            "propose": (),
        }
    )


def fact(subject: str, name: str, object_: str) -> tuple[str, str, str]:
    """One form for all the ways to say it: "a below b" is "b above a"."""
    known = predicate(name)
    if known.reversed:
        subject, object_ = object_, subject
    back = known.key if known.mutual else known.converse
    forms = [(subject, known.key, object_), *([(object_, back, subject)] if back else [])]
    return min(forms)


def _implied(key: str) -> tuple[str, ...]:
    direct = _lexicon().predicates[key].implies
    return tuple(dict.fromkeys([*direct, *(more for each in direct for more in _implied(each))]))


def _placed(key: str) -> Predicate | None:
    """`stand_left` is `left_of`, in a manner that no track shows."""
    manner, _, where = key.partition("_")
    if manner not in MANNERS or plain(where) not in _spellings():
        return None
    place = predicate(where)
    if place.subjects:
        return None
    return Predicate(
        key=key,
        phrase=f"{inflected(manner, 'VBG')} {place.phrase.removeprefix('moving ')}",
        implies=(place.key, *place.implies),
        contact=place.contact,
        during=place.cue,
    )


def _words_of(key: str) -> str:
    known = _lexicon().predicates.get(key)
    return known.phrase if known else plain(key)


def past(key: str) -> str:
    return inflected(_words_of(key), "VBD")


def present(key: str) -> str:
    return inflected(_words_of(key), "VBZ")


def attribute(name: str) -> Attribute:
    unknown = Attribute(question=f"What is the {plain(name)} of the {{}}?")
    return _lexicon().attributes.get(plain(name), unknown)
