"""Relations where only keyframes have boxes, as on a picture and in the paper's procedure."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence

from ...backends.asker import Asker
from ...backends.protocols import Probe
from ...memory import lexicon
from ...memory.geometry import Box
from ...memory.scene import Entity, Relation
from ...memory.state import Memory
from ...video.pictures import View
from ...video.working_copy import WorkingCopy
from ..evidence.probes import favourite, relation_probe
from ..method import Method
from .episodes import fresh_ids
from .interactions import LIKELY_INTERACTION, neighbours, touching_pairs
from .spans import Edge, outermost

Fact = tuple[str, str, str]
"""Subject, predicate and object."""
Held = dict[int, dict[Fact, View]]
"""By keyframe."""


def relate_keyframes(
    memory: Memory, asker: Asker, method: Method, entities: Sequence[Entity], frames: list[int]
) -> tuple[Relation, ...]:
    """New relations, and those of earlier windows that go on or now get their end."""
    labels = {entity.id: entity.label for entity in entities}
    boxes = {f: {e.id: box for e in entities if (box := e.box_at(f))} for f in frames}
    held = _held_on(memory, asker, method, boxes, labels)
    keyframes = memory.footage.keyframes
    if at := bisect_left(keyframes, frames[0]):
        before = keyframes[at - 1]
        recent = memory.last_seen(method.entities_per_keyframe)
        boxes[before] = {track.id: box for track in recent if (box := track.box_at(before))}
        labels |= {key: memory.label_of(key) for key in boxes[before]}
        held = {before: _left_open(memory, before, boxes[before])} | held
    return _joined(memory, _pieces(asker.copy, held, boxes, frames))


def _probe(
    labels: Mapping[str, str], ends: tuple[str, str], predicates: Sequence[str], view: View
) -> Probe:
    return relation_probe((view,), [lexicon.spoken(labels[key]) for key in ends], predicates)


def _held_on(
    memory: Memory,
    asker: Asker,
    method: Method,
    boxes: Mapping[int, Mapping[str, Box]],
    labels: Mapping[str, str],
) -> Held:
    ontology = memory.ontology
    probes = {
        pair: _probe(labels, pair.ends, pair.predicates, pair.view)
        for frame, seen in boxes.items()
        for pair in touching_pairs(frame, seen, labels, ontology, method.pairs_per_keyframe)
    }
    answers = asker.ask(list(probes.values()), "Looking for interactions")
    held: Held = {frame: {} for frame in boxes}
    for pair, probe in probes.items():
        phrases = {lexicon.predicate(name).phrase: name for name in pair.predicates}
        predicate, chance = favourite(answers[probe], phrases)
        if chance >= LIKELY_INTERACTION:
            held[pair.view.frame][pair.ends[0], predicate, pair.ends[1]] = pair.view
    for frame, facts in held.items():
        busy = [{subject, object_} for subject, _, object_ in facts]
        for pair in neighbours(frame, boxes[frame], ontology):
            if set(pair.ends) not in busy:
                facts[pair.ends[0], pair.predicates[0], pair.ends[1]] = pair.view
    return held


def _left_open(memory: Memory, keyframe: int, boxes: Mapping[str, Box]) -> dict[Fact, View]:
    """What held on the last keyframe of the window before, whose end was not looked for."""
    return {
        (key, memory.claim_of("rel", link.id).value, link.object): View(
            keyframe, (box, boxes[link.object])
        )
        for key, box in boxes.items()
        for link in memory.relations_of(key)
        if link.subject == key and link.end == keyframe and link.object in boxes
    }


def _pieces(
    copy: WorkingCopy, held: Held, boxes: Mapping[int, Mapping[str, Box]], frames: list[int]
) -> list[tuple[Fact, int, int]]:
    """For each fact on each keyframe, how far it reaches towards the keyframes on either side."""
    footage = copy.footage
    keyframes = footage.keyframes
    reach: dict[tuple[Fact, int, bool], int] = {}
    for frame, facts in held.items():
        for forwards in (False, True):
            at = bisect_left(keyframes, frame) + (1 if forwards else -1)
            other = keyframes[at] if 0 <= at < len(keyframes) else None
            # That side was dealt with by the window before, or will be by the next.
            elsewhere = other not in (None, *held) or not (forwards or frame in frames)
            for fact, view in facts.items():
                subject, predicate, object_ = fact
                key = fact, frame, forwards
                if elsewhere:
                    reach[key] = frame
                elif (
                    other is not None
                    and fact in held[other]
                    and footage.segment_of(other).shot == footage.segment_of(frame).shot
                ):
                    reach[key] = other
                else:
                    refuted = other is not None and {subject, object_} <= boxes[other].keys()
                    reach[key] = outermost(copy, Edge(predicate, view, other, forwards, refuted))
    return [
        (fact, reach[fact, frame, False], reach[fact, frame, True])
        for frame, facts in held.items()
        for fact in facts
    ]


def _joined(memory: Memory, pieces: list[tuple[Fact, int, int]]) -> tuple[Relation, ...]:
    """Pieces that meet are one relation, also over a keyframe that the detector missed."""
    ids = fresh_ids(memory)
    latest: dict[Fact, Relation] = {}
    relations: dict[str, Relation] = {}
    for fact, start, end in pieces:
        subject, predicate, object_ = fact
        last = latest.get(fact) or _last_stored(memory, fact)
        if last and start <= last.end:
            latest[fact] = last.model_copy(update={"end": max(end, last.end)})
        else:
            ends = {"subject": subject, "object": object_}
            latest[fact] = Relation(id=next(ids), **ends, predicate=predicate, start=start, end=end)
        relations[latest[fact].id] = latest[fact]
    return tuple(relations.values())


def _last_stored(memory: Memory, fact: Fact) -> Relation | None:
    subject, predicate, object_ = fact
    for link in reversed(memory.relations_between(subject, object_)):
        if memory.claim_of("rel", link.id).value == predicate:
            return Relation(**dict(link), predicate=predicate)
    return None
