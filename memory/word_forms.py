"""English inflection. The dictionary is loaded only when a word has to be looked up."""

from typing import Literal

Part = Literal["VERB", "NOUN"]
Form = Literal["VBD", "VBG", "VBN", "VBZ"]
"""Penn Treebank's tags: held (yesterday), holding, (is) held, holds."""


def lemmas(word: str, part: Part) -> tuple[str, ...]:
    """The likeliest first. A word that the dictionary lacks is its own."""
    from lemminflect import getAllLemmas

    return tuple(getAllLemmas(word, part).get(part, (word,)))


def lemma(word: str, part: Part) -> str:
    return lemmas(word, part)[0]


def _forms(verb: str, form: Form) -> tuple[str, ...]:
    from lemminflect import getAllInflections

    known = getAllInflections(verb, "VERB")
    # The dictionary leaves out a participle that is the same as the past tense.
    return tuple(known.get(form) or (known.get("VBD", ()) if form == "VBN" else ()))


def is_participle(word: str) -> bool:
    return any(word in _forms(verb, "VBN") for verb in lemmas(word, "VERB"))


def inflected(phrase: str, form: Form) -> str:
    """With its first word in that form. A phrase that begins with no verb stays as it is."""
    first, *rest = phrase.split() or [""]
    return " ".join([next(iter(_forms(lemma(first, "VERB"), form)), first), *rest])
