"""Choosing a session's ontology: a built-in one, the user's file, or what suits their graph."""

from pathlib import Path

from ..memory.errors import InputError
from ..memory.lexicon import plain
from ..memory.ontology import BUILT_IN, Ontology, spelt_as_listed
from ..memory.scene import SceneGraph
from .files import blaming, read_document


def load_ontology(name_or_path: str) -> Ontology:
    if plain(name_or_path) in BUILT_IN:
        return Ontology.built_in(plain(name_or_path))
    path = Path(name_or_path).expanduser()
    if not path.exists():
        raise InputError(
            f"the ontology {name_or_path!r} is no file, nor one of {', '.join(BUILT_IN)}"
        )
    document = read_document(path)
    with blaming(path):
        return Ontology.model_validate(document)


def choose_ontology(name_or_path: str | None, graph: SceneGraph | None) -> Ontology:
    if graph is None:
        return load_ontology(name_or_path or BUILT_IN[0])
    labels = list(dict.fromkeys(entity.label for entity in graph.entities))
    predicates = list(dict.fromkeys(relation.predicate for relation in graph.relations))
    if name_or_path:
        ontology = load_ontology(name_or_path)
        for label in labels:
            if not ontology.labels_meant_by(label):
                spelt_as_listed(label, ontology.labels, "labels")
        for predicate in predicates:
            spelt_as_listed(predicate, ontology.predicates, "predicates")
    else:
        ontology = max(map(Ontology.built_in, BUILT_IN), key=lambda o: len({*labels} & {*o.labels}))
    values = [(a.name, a.value) for entity in graph.entities for a in entity.attributes]
    return ontology.including(labels, predicates, values)
