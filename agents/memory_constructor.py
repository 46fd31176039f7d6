"""The memory constructor: from one window's keyframes to entities, attributes and relations."""

from itertools import count

from ..backends.asker import Asker
from ..memory import lexicon
from ..memory.geometry import area
from ..memory.operations import Initialise
from ..memory.scene import Attribute, Entity, FrameBox, SceneGraph
from ..memory.state import Memory
from ..video.pictures import View
from .common.toolkit import Toolkit
from .construction.identity import Thing, match, plausible_objects
from .construction.relations import relate
from .evidence.probes import attribute_probe, favourite, label_probe
from .method import Method

REMEMBERED = 200
"""How many of the entities seen last can be recognised when they return."""
LIKELY_ATTRIBUTE = 0.4


def memory_constructor(memory: Memory, kit: Toolkit) -> list[Initialise]:
    unread = memory.header.unread_keyframes
    if kit.asker is None:
        return [Initialise(graph=SceneGraph(entities=()), keyframes=unread)]
    window = memory.footage.keyframes_beside(unread[0], kit.method.window_seconds)
    frames = [frame for frame in window if frame >= unread[0]]
    things = _find_things(memory, kit.asker, kit.method, frames)
    firm = [thing for thing in things if kit.is_firm(thing.score)]
    labels = _name(memory, kit.asker, things, firm)
    new = [thing for thing in firm if not _was_firm(memory, kit, thing)]
    attributes = _describe(memory, kit.asker, _prominent(new, kit.method), labels)
    entities = tuple(
        Entity(
            id=thing.id,
            label=labels[thing.id],
            score=thing.score,
            boxes=tuple(seen for seen in thing.boxes if seen.frame in frames),
            attributes=tuple(attributes.get(thing.id, ())),
        )
        for thing in things
    )
    related = tuple(entity for entity in entities if entity.id in {thing.id for thing in firm})
    relations = relate(memory, kit.asker, kit.method, related, frames)
    # A relation of the window before may end in this one, between entities that it does not see.
    unseen = {key for r in relations for key in (r.subject, r.object)} - labels.keys()
    entities += tuple(Entity(id=key, label=memory.label_of(key)) for key in sorted(unseen))
    graph = SceneGraph(entities=entities, relations=relations)
    return [Initialise(graph=graph, keyframes=tuple(frames))]


def _find_things(memory: Memory, asker: Asker, method: Method, frames: list[int]) -> list[Thing]:
    ontology = memory.ontology
    recent = memory.last_seen(REMEMBERED)
    things = [Thing(t.id, (memory.label_of(t.id),), t.score or 0, [t.boxes[-1]]) for t in recent]
    ids = (f"e{number}" for number in count(len(memory.entities) + 1))
    words = [lexicon.senses(label)[0] for label in ontology.labels]
    detected = asker.detect_each(frames, words, "Detecting objects")
    named: set[str] = set()
    for frame, detections in zip(frames, detected, strict=True):
        named.update(found.label for found in detections if found.score >= method.min_score)
        found = [
            Thing(
                "", ontology.labels_meant_by(d.label), d.score, [FrameBox(frame=frame, box=d.box)]
            )
            for d in plausible_objects(detections, memory.footage, ontology, method)
        ]
        matched = match(asker.copy, frame, found, things)
        for index, new in enumerate(found):
            if old := matched.get(index):
                old.absorb(new, method.firm_score)
            else:
                new.id = next(ids)
                things.append(new)
    foreign = sorted(word for word in named if not ontology.labels_meant_by(word))
    if foreign and not things and frames[-1] == memory.footage.keyframes[-1]:
        asker.warnings.append(
            f"the detector found none of the ontology's labels, only {', '.join(foreign)}: "
            "if one of them means a label of yours, list it under `synonyms` in the ontology"
        )
    return [thing for thing in things if thing.boxes[-1].frame in frames]


def _close_up(thing: Thing) -> tuple[View]:
    return (View(thing.best.frame, (thing.best.box,)),)


def _name(memory: Memory, asker: Asker, things: list[Thing], firm: list[Thing]) -> dict[str, str]:
    """The detector's word settles most labels.

    The model picks where that word stands for several, or where the detector contradicted itself.
    """
    ontology = memory.ontology
    objects = [label for label in ontology.labels if lexicon.kind_of(label) != "person"]
    labels = {thing.id: thing.labels[0] for thing in things}
    open_ = [thing for thing in firm if thing.labels[1:] or thing.misnamed]
    probes = {thing.id: label_probe(ontology, _close_up(thing), thing.labels[0]) for thing in open_}
    answers = asker.ask(list(probes.values()), "Naming objects")
    for thing in open_:
        choices = [*thing.labels, *(objects if thing.misnamed else ())]
        options = {lexicon.senses(label)[0]: label for label in choices}
        labels[thing.id], _ = favourite(answers[probes[thing.id]], options)
    return labels | {key: memory.label_of(key) for key in labels if key in memory.entities}


def _was_firm(memory: Memory, kit: Toolkit, thing: Thing) -> bool:
    return thing.id in memory.entities and kit.is_firm(memory.entities[thing.id].score)


def _prominent(things: list[Thing], method: Method) -> list[Thing]:
    """The largest things of each keyframe. A speck's colour is a guess, and costs a call."""
    by_frame: dict[int, list[Thing]] = {}
    for thing in sorted(things, key=lambda thing: -area(thing.best.box)):
        by_frame.setdefault(thing.best.frame, []).append(thing)
    return [
        thing for group in by_frame.values() for thing in group[: method.described_per_keyframe]
    ]


def _describe(
    memory: Memory, asker: Asker, things: list[Thing], labels: dict[str, str]
) -> dict[str, list[Attribute]]:
    listed = memory.ontology.attributes
    probes = {
        (thing.id, name): attribute_probe(
            _close_up(thing), name, lexicon.spoken(labels[thing.id]), values
        )
        for thing in things
        for name, values in listed.items()
        if values and lexicon.attribute(name).applies_to(labels[thing.id])
    }
    answers = asker.ask(list(probes.values()), "Describing objects")
    attributes: dict[str, list[Attribute]] = {}
    for (key, name), probe in probes.items():
        value, chance = favourite(answers[probe], {lexicon.plain(v): v for v in listed[name]})
        if chance >= LIKELY_ATTRIBUTE:
            attributes.setdefault(key, []).append(Attribute(name=name, value=value))
    return attributes
