"""The memory constructor: from one window of the video to tracks, attributes and relations."""

from ..backends.asker import Asker
from ..memory import lexicon
from ..memory.operations import Initialise, Operation
from ..memory.sampling import is_tracked
from ..memory.scene import Entity, SceneGraph
from ..memory.state import Memory
from ..video.pictures import View
from .common.toolkit import Toolkit
from .construction.attributes import describe, prominent
from .construction.extension import extension
from .construction.first_sweep import first_sweep
from .construction.identity import Thing, find_things
from .construction.relating import relate
from .evidence.probes import favourite, label_probe


def memory_constructor(memory: Memory, kit: Toolkit) -> list[Operation]:
    if memory.header.imported:
        return [extension(memory, kit)]
    unread, method = memory.header.unread_keyframes, kit.method
    if kit.asker is None:
        return [Initialise(graph=SceneGraph(entities=()), keyframes=unread)]
    window = memory.footage.keyframes_beside(unread[0], method.window_seconds)
    frames = [frame for frame in window if frame >= unread[0]]
    things = find_things(memory, kit.asker, method, frames)
    firm = [thing for thing in things if kit.is_firm(thing.score)]
    labels = _name(memory, kit.asker, things, firm)
    new = {thing.id: thing.best for thing in firm if not _was_firm(memory, kit, thing)}
    # What no keyframe shows is seen best on a frame of its own, and must not add to the budget.
    largest = list(prominent(new, method.described_per_keyframe).items())
    views = dict(largest[: method.described_per_keyframe * len(frames)])
    attributes = describe(memory, kit.asker, views, labels)
    entities = tuple(
        Entity(
            id=thing.id,
            label=labels[thing.id],
            score=thing.score,
            attributes=tuple(attributes.get(thing.id, ())),
        ).model_copy(update={"boxes": thing.boxes})  # As arrays: a still window can last an hour.
        for thing in things
    )
    relations = relate(memory, kit, entities, frames)
    # A relation of the window before may end in this one, between entities that it does not see.
    unseen = {key for r in relations for key in (r.subject, r.object)} - labels.keys()
    entities += tuple(Entity(id=key, label=memory.label_of(key)) for key in sorted(unseen))
    graph = SceneGraph(entities=entities, relations=relations)
    operations: list[Operation] = [Initialise(graph=graph, keyframes=tuple(frames))]
    if frames[-1] == unread[-1] and is_tracked(memory.footage):
        boxes = sum(len(track.boxes) for track in memory.entities.values())
        boxes += sum(len(thing.boxes) for thing in things)
        operations += first_sweep(boxes, memory.footage, method, kit.asker.warnings)
    return operations


def _name(memory: Memory, asker: Asker, things: list[Thing], firm: list[Thing]) -> dict[str, str]:
    """The detector's word settles most labels.

    The model picks where that word stands for several, or where the detector contradicted itself.
    """
    ontology = memory.ontology
    objects = [label for label in ontology.labels if lexicon.kind_of(label) != "person"]
    labels = {thing.id: thing.labels[0] for thing in things}
    open_ = [t for t in firm if (t.labels[1:] or t.misnamed) and t.id not in memory.entities]
    probes = {
        thing.id: label_probe(
            ontology, (View(thing.best.frame, (thing.best.box,)),), thing.labels[0]
        )
        for thing in open_
    }
    answers = asker.ask(list(probes.values()), "Naming objects")
    for thing in open_:
        choices = [*thing.labels, *(objects if thing.misnamed else ())]
        options = {lexicon.senses(label)[0]: label for label in choices}
        labels[thing.id], _ = favourite(answers[probes[thing.id]], options)
    return labels | {key: memory.label_of(key) for key in labels if key in memory.entities}


def _was_firm(memory: Memory, kit: Toolkit, thing: Thing) -> bool:
    return thing.id in memory.entities and kit.is_firm(memory.entities[thing.id].score)
