"""The probes that the constructor and the checks both put to a model: P_a in Eq. 5.

No probe asks only whether the claim is right, because models say yes to nearly anything. The
claimed value has to win against its alternatives.
"""

from collections.abc import Iterable, Mapping, Sequence

from ...backends.protocols import NONE_OF_THESE, Answer, Probe
from ...memory import lexicon
from ...memory.ontology import Ontology
from ...prompts import prompt
from ...video.pictures import View


def label_probe(ontology: Ontology, views: tuple[View, ...], label: str) -> Probe:
    # Asked for "the object", a model looks past the child and names the ball in its hands.
    people = [name for name in ontology.labels if lexicon.kind_of(name) == "person"]
    question = prompt("label_person" if label in people and people[1:] else "label")
    options: dict[str, tuple[str, ...]] = {
        lexicon.senses(label)[0]: () for label in ontology.labels
    }
    for label in ontology.labels:
        name, *others = ontology.words_for(label)
        options[name] += tuple(word for word in others if word not in options)
    return Probe(views, question, (*options, NONE_OF_THESE), synonyms=options)


def attribute_probe(views: tuple[View, ...], name: str, thing: str, values: Sequence[str]) -> Probe:
    question = lexicon.attribute(name).question.replace("{}", thing)
    return Probe(views, question, (*map(lexicon.plain, values), NONE_OF_THESE))


def relation_probe(
    views: tuple[View, ...], ends: Sequence[str], predicates: Iterable[str]
) -> Probe:
    question = prompt("relation", subject=ends[0], object=ends[1])
    phrases = dict.fromkeys(lexicon.predicate(name).phrase for name in predicates)
    return Probe(views, question, tuple(phrases), "each")


def same_thing(ontology: Ontology, label: str, other: str) -> bool:
    """A user's "man" is not contradicted by the ontology's "person"."""
    return not set(ontology.words_for(label)).isdisjoint(ontology.words_for(other))


def favourite(answer: Answer, options: Mapping[str, str]) -> tuple[str, float]:
    """The value whose option scored best, and that score."""
    option = max(options, key=lambda option: answer.scores.get(option, 0))
    return options[option], answer.scores.get(option, 0)
