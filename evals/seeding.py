"""Ground truth with errors put into it. Only what the labels speak against is seeded."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Literal, TypeVar

from ..agents.evidence.pairs.cues import rule_of
from ..agents.evidence.probes import same_thing
from ..memory import lexicon
from ..memory.ontology import Ontology
from ..memory.scene import Attribute, Entity, Relation, SceneGraph
from .cases import Case
from .phantoms import stranger, twins

Kind = Literal["labels", "relations", "attributes", "phantoms", "strangers", "no boxes"]
Key = tuple[str, str, str | None]
"""A claim's type, what it is about, and its attribute's name."""

Triple = tuple[str, str, str]
"""The subject's label, the predicate and the object's label."""

RATE = 0.2
# Colours shade into each other, so only one from another family is surely false.
SHADES = [
    {"black", "gray", "grey", "silver", "white", "dark"},
    {"red", "orange", "pink", "brown", "purple", "yellow", "gold", "tan", "beige"},
    {"blue", "green", "purple", "yellow"},
]

T = TypeVar("T")


@dataclass
class Seeded:
    entities: dict[str, Entity]
    relations: dict[str, Relation]
    errors: dict[Key, str] = field(default_factory=dict)
    """Which kind of error each wrong claim is."""

    def add_phantom(self, entity: Entity) -> None:
        self.entities[entity.id] = entity
        self.errors["exist", entity.id, None] = "phantom object"

    def graph(self, truth: SceneGraph) -> SceneGraph:
        parts = tuple(self.entities.values()), tuple(self.relations.values())
        return SceneGraph(video=truth.video, entities=parts[0], relations=parts[1])


def seed_errors(
    cases: Sequence[Case], ontology: Ontology, kinds: Collection[Kind], seed: int
) -> list[Seeded]:
    """A fifth of each kind, drawn over all cases. One kind's draw does not depend on the others."""
    seeded = [
        Seeded({e.id: e for e in c.truth.entities}, {r.id: r for r in c.truth.relations})
        for c in cases
    ]
    seeders: dict[Kind, Callable[[Sequence[Case], list[Seeded], Ontology, Random], None]] = {
        "labels": _swap_labels,
        "relations": _spoil_relations,
        "attributes": _swap_attributes,
        "phantoms": _add_twins,
        "strangers": _add_strangers,
        "no boxes": _strip_boxes,
    }
    for kind, seeder in seeders.items():
        if kind in kinds:
            seeder(cases, seeded, ontology, Random(f"{seed} {kind}"))
    return seeded


def _fifth(choices: list[tuple[T, list[str]]], random: Random) -> list[tuple[T, str]]:
    """A fifth of all the items, from those that can be made wrong, each with a wrong value."""
    possible = [choice for choice in choices if choice[1]]
    drawn = random.sample(possible, min(round(RATE * len(choices)), len(possible)))
    return [(item, random.choice(values)) for item, values in drawn]


def _swap_labels(
    cases: Sequence[Case], seeded: list[Seeded], ontology: Ontology, random: Random
) -> None:
    choices = [
        (
            (target, e),
            [x for x in ontology.group_of(e.label) if not same_thing(ontology, x, e.label)],
        )
        for case, target in zip(cases, seeded, strict=True)
        for e in case.truth.entities
    ]
    for (target, entity), label in _fifth(choices, random):
        target.entities[entity.id] = entity.model_copy(update={"label": label})
        target.errors["label", entity.id, None] = "swapped label"


def _spoil_relations(
    cases: Sequence[Case], seeded: list[Seeded], ontology: Ontology, random: Random
) -> None:
    """What is false is told from the labels themselves. The audit's lexicon must not choose it."""
    used = {_triple(case.truth, r) for case in cases for r in case.truth.relations}
    choices = [
        ((target, r, case.truth), _false_predicates(case.truth, r, ontology, used))
        for case, target in zip(cases, seeded, strict=True)
        for r in case.truth.relations
    ]
    for (target, relation, truth), predicate in _fifth(choices, random):
        change = {"predicate": predicate}
        kind = "swapped predicate"
        if random.random() < 1 / 3 and _false_reversed(truth, relation, ontology, used):
            change, kind = (
                {"subject": relation.object, "object": relation.subject},
                "reversed relation",
            )
        target.relations[relation.id] = relation.model_copy(update=change)
        target.errors["rel", relation.id, None] = kind


def _triple(truth: SceneGraph, relation: Relation) -> Triple:
    labels = {entity.id: entity.label for entity in truth.entities}
    return labels[relation.subject], relation.predicate, labels[relation.object]


def _false_predicates(
    truth: SceneGraph, relation: Relation, ontology: Ontology, used: set[Triple]
) -> list[str]:
    """What a true one excludes, or what such a subject does only to other things in all the cases.

    The lexicon only takes away what may well be true: who carries a bag also holds it.
    """
    subject, _, object_ = _triple(truth, relation)
    true = [
        lexicon.predicate(other.predicate)
        for other in truth.relations
        if (other.subject, other.object) == (relation.subject, relation.object)
    ]
    held = {key for known in true for key in (known.key, *known.implies)}
    elsewhere = {p for s, p, _ in used if s == subject} - {p for _, p, o in used if o == object_}
    actions = [name for name in sorted(elsewhere) if not _is_a_place(name)]
    names = dict.fromkeys([*ontology.excluded_by(relation.predicate), *actions])
    return [name for name in names if lexicon.predicate(name).key not in held]


def _is_a_place(name: str) -> bool:
    """People label few of the places that are true."""
    rule = rule_of(lexicon.predicate(name))
    return rule is not None and rule.sort == "place"


def _false_reversed(
    truth: SceneGraph, relation: Relation, ontology: Ontology, used: set[Triple]
) -> bool:
    """A place that has an opposite, or an action that is never labelled the other way round."""
    if _is_a_place(relation.predicate):
        return bool(ontology.excluded_by(relation.predicate))
    return _triple(truth, relation)[::-1] not in used


def _swap_attributes(
    cases: Sequence[Case], seeded: list[Seeded], ontology: Ontology, random: Random
) -> None:
    def false_values(entity: Entity, name: str) -> list[str]:
        held = {a.value for a in entity.attributes if a.name == name}
        near = held.union(*(family for family in SHADES if family & held))
        closed = name in ("color", "posture")
        return [
            value for value in ontology.attributes.get(name, ()) if closed and value not in near
        ]

    choices = [
        ((target, e.id, a.name), false_values(e, a.name))
        for case, target in zip(cases, seeded, strict=True)
        for e in case.truth.entities
        for a in e.attributes
    ]
    for (target, key, name), value in _fifth(choices, random):
        entity = target.entities[key]
        kept = (a for a in entity.attributes if a.name != name)
        wrong = Attribute(name=name, value=value)
        target.entities[key] = entity.model_copy(update={"attributes": (*kept, wrong)})
        target.errors["attr", key, name] = "swapped attribute"


def _add_twins(
    cases: Sequence[Case], seeded: list[Seeded], ontology: Ontology, random: Random
) -> None:
    for case, target in zip(cases, seeded, strict=True):
        for twin in twins(case, random):
            target.add_phantom(twin)


def _add_strangers(
    cases: Sequence[Case], seeded: list[Seeded], ontology: Ontology, random: Random
) -> None:
    for case, target in zip(cases, seeded, strict=True):
        if phantom := stranger(case, ontology, random):
            target.add_phantom(phantom)


def _strip_boxes(
    cases: Sequence[Case], seeded: list[Seeded], ontology: Ontology, random: Random
) -> None:
    """A list of what is there, as a caption gives it: each label once, and no relations."""
    for target in seeded:
        first = {entity.label: entity.id for entity in reversed(target.entities.values())}
        target.entities = {
            key: Entity(id=key, label=entity.label)
            for key, entity in target.entities.items()
            if key in first.values()
        }
        target.relations = {}
