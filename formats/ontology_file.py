"""Choosing a session's ontology: a built-in one, the user's file, or what suits their graph."""

import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from ..memory.claims import UNKNOWN_LABEL
from ..memory.errors import InputError
from ..memory.lexicon import plain
from ..memory.ontology import BUILT_IN, LONGEST_NAME, Ontology, speller, spelt_as_listed
from ..memory.scene import SceneGraph
from .files import blaming, read_document


def load_ontology(name_or_path: str) -> Ontology:
    if (name := speller(BUILT_IN)(name_or_path)) in BUILT_IN:
        return Ontology.built_in(name)
    path = Path(name_or_path).expanduser()
    if not path.exists():
        raise InputError(
            f"the ontology {name_or_path!r} is no file, nor one of {', '.join(BUILT_IN)}"
        )
    document = read_document(path)
    with blaming(path):
        return _as_typed(document)


def _as_typed(document: Any) -> Ontology:
    """Letter case, blanks and the way an accent is composed make no difference."""
    if not isinstance(document, dict):
        raise InputError(
            "an ontology has the lists `labels` and, if there are relations, `predicates`"
        )
    parts: dict[str, Any] = {}
    for key, value in document.items():
        if (name := spelt_as_listed(key, Ontology.model_fields, "keys")) in parts:
            raise InputError(f"`{name}` is given twice")
        parts[name] = value
    if "labels" not in parts:
        raise InputError("the list `labels` is missing")
    labels, predicates = (_names(parts.get(name), name) for name in ("labels", "predicates"))
    if not labels:
        raise InputError("the list `labels` is empty")
    tables = {name: _table(parts.get(name), name) for name in ("attributes", "synonyms", "groups")}
    exclusions = parts.get("exclusions") or []
    if not isinstance(exclusions, list) or not all(isinstance(g, list) for g in exclusions):
        raise InputError("`exclusions` must be a list of lists of predicates")

    def label(name: str) -> str:
        return spelt_as_listed(name, labels, "labels")

    return Ontology(
        labels=labels,
        predicates=predicates,
        attributes=tables["attributes"],
        synonyms={label(name): words for name, words in tables["synonyms"].items()},
        groups={name: tuple(map(label, group)) for name, group in tables["groups"].items()},
        exclusions=tuple(
            tuple(spelt_as_listed(p, predicates, "predicates") for p in _names(group, "exclusions"))
            for group in exclusions
        ),
    )


def _tidied(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).split())


def _names(value: Any, where: str) -> tuple[str, ...]:
    """One of each. A lone name is a list of one, and nothing is a list of none."""
    if isinstance(value, str) and "," in value:
        raise InputError(f"`{where}` must be a list: put its names in [brackets]")
    values = value if isinstance(value, list) else [value]
    if any(isinstance(name, (list, dict)) for name in values):
        raise InputError(f"`{where}` must be a list of names")
    names = [tidied for name in values if name is not None and (tidied := _tidied(name))]
    return tuple(dict.fromkeys(map(speller(names), names)))


def _table(value: Any, where: str) -> dict[str, tuple[str, ...]]:
    if not isinstance(table := value or {}, dict):
        raise InputError(f"`{where}` must give a list for each name")
    return {_tidied(name): _names(names, f"{where}.{name}") for name, names in table.items()}


def choose_ontology(
    name_or_path: str | None,
    graph: SceneGraph | None,
    declared_labels: Sequence[str] = (),
    declared_predicates: Sequence[str] = (),
) -> Ontology:
    """The graph's own spelling wins, so that what is right comes back as it was written."""
    if graph is None:
        return load_ontology(name_or_path or BUILT_IN[0])
    labels = list(dict.fromkeys(entity.label for entity in graph.entities))
    predicates = list(dict.fromkeys(relation.predicate for relation in graph.relations))
    if name_or_path:
        ontology = load_ontology(name_or_path)
        labels = [label for label in labels if _knows(ontology, label)]
        known = {*map(plain, ontology.predicates)}
        predicates = [predicate for predicate in predicates if plain(predicate) in known]
    else:
        labels += _usable(declared_labels)
        predicates += _usable(declared_predicates)
        ontology = Ontology.built_in(closest_built_in(labels, predicates))
    values = [(a.name, a.value) for entity in graph.entities for a in entity.attributes]
    return ontology.respelt(labels, predicates, values).including(labels, predicates, values)


def _knows(ontology: Ontology, label: str) -> bool:
    return label == UNKNOWN_LABEL or bool(ontology.labels_meant_by(label))


def strangers(
    graph: SceneGraph, ontology: Ontology
) -> dict[tuple[Literal["entity", "relation"], str], str]:
    """The entities and relations whose label or predicate the ontology lacks, each with that."""
    labels, predicates = set(ontology.labels), set(ontology.predicates)
    found: dict[tuple[Literal["entity", "relation"], str], str] = {
        ("entity", e.id): e.label for e in graph.entities if e.label not in labels
    }
    return found | {
        ("relation", r.id): r.predicate for r in graph.relations if r.predicate not in predicates
    }


def closest_built_in(labels: Iterable[str], predicates: Iterable[str] = ()) -> str:
    """The name of the built-in ontology that shares the most labels, and then predicates."""
    nouns = {*map(plain, labels)}
    words = nouns | {*map(plain, predicates)}

    def shared(name: str) -> tuple[int, int]:
        own = Ontology.built_in(name)
        return len(nouns & {*map(plain, own.labels)}), len(words & {*map(plain, own.predicates)})

    return max(BUILT_IN, key=shared)


def _usable(names: Sequence[str]) -> list[str]:
    stripped = (name.strip() for name in names if name.isprintable())
    return [name for name in stripped if 0 < len(name) <= LONGEST_NAME]
