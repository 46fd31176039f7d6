"""The constructor's relations, one window at a time: from the tracks first, then from the model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...memory import lexicon
from ...memory.boxes import Boxes
from ...memory.provenance import unread_backwards
from ...memory.sampling import Sampling, Span
from ...memory.scene import Entity, Link, Relation
from ...memory.state import Memory
from ...video.looks import frames_of_window
from ..common.toolkit import Toolkit
from ..evidence.pairs.camera import camera_of
from ..evidence.pairs.stage import Stage
from .choosing import encounters, named, timed
from .episodes import Episode, best, fresh_ids, from_tracks, near_pairs
from .keyframe_relations import relate_keyframes

CONTEXT = 4.0
"""Seconds before a window that show what was already going on."""
MINUTE = 60.0
LEFT_OUT = "the tracks show more relations than were kept: raise method.relations_per_minute"


def relate(
    memory: Memory, kit: Toolkit, entities: Sequence[Entity], frames: list[int]
) -> tuple[Relation, ...]:
    """New relations, and those of the window before that go on.

    `frames` are the window's keyframes, and `entities` have the boxes that the memory still lacks.
    """
    footage = memory.footage
    tracked = memory.header.imported or footage.sampling == Sampling()
    if footage.frames > 1 and tracked:
        window = frames_of_window(footage, kit.method.window_seconds, frames)
        return tuple(_from_tracks(memory, kit, entities, window))
    if kit.asker is None:
        return ()
    firm = [entity for entity in entities if kit.is_firm(entity.score)]
    found = relate_keyframes(memory, kit.asker, kit.method, firm, frames)
    if not memory.header.imported:
        return found
    return tuple(r for r in found if not _said(memory, r.subject, r.predicate, r.object, 0, 0))


def _stage(memory: Memory, kit: Toolkit, entities: Sequence[Entity], window: Span) -> Stage:
    first = window[0] - round(CONTEXT * memory.footage.rate)
    stage = Stage.of(memory, first, window[1], camera_of(kit.video))
    for entity in () if memory.header.imported else entities:
        boxes = Boxes.of(entity.boxes, memory.blobs)
        if entity.id in memory.entities:
            boxes = boxes.over(memory.entities[entity.id].boxes_between(stage.first, stage.last))
        stage.add(entity.id, entity.label, boxes.rows)
    return stage


def _from_tracks(
    memory: Memory, kit: Toolkit, entities: Sequence[Entity], window: Span
) -> Iterator[Relation]:
    method, ontology = kit.method, memory.ontology
    pairs = list(near_pairs(stage := _stage(memory, kit, entities, window)))
    scores = {key: memory.entities[key].score for key in stage.things if key in memory.entities}
    scores |= {entity.id: entity.score for entity in entities}
    chances = {key: score for key, score in scores.items() if score is not None}
    found = [e for pair in pairs for e in from_tracks(pair, ontology) if e.end >= window[0]]
    if kit.asker:
        hosted = kit.hosted is kit.asker
        firm = [p for p in pairs if all(kit.is_firm(scores[e.id]) for e in (p.subject, p.object))]
        open_ = [
            episode
            for pair in firm
            for ends in (pair, pair.reversed)
            for episode in encounters(ends, ontology, hosted)
            if episode.end >= window[0]
        ]
        looks = method.pairs_per_keyframe * (method.keyframes if hosted else 1)
        found += named(kit.asker, ontology, best(open_, chances, looks), hosted)
    unfinished = _unfinished(memory)
    going_on: dict[Episode, Link] = {}
    new = []
    for episode in found:
        ends = episode.pair.subject.id, episode.predicate, episode.pair.object.id
        if not (said := _said(memory, *ends, episode.start - 1, episode.end)):
            new.append(episode)
        elif said[-1].id in unfinished and episode.start <= window[0]:
            if not memory.claim_of("rel", said[-1].id).locked:
                going_on[episode] = said[-1]
            elif episode.end > said[-1].end:  # A person's answer holds for the frames it showed.
                new.append(replace(episode, start=said[-1].end + 1))
    kept = best(new, chances, budget := _budget(memory, kit, window))
    if budget and len(kept) < len(new) and kit.asker:
        kit.asker.warnings.append(LEFT_OUT)
    if kit.asker:
        poses = [e for e in kept if e.rule.sort == "pose"][: method.pairs_per_keyframe]
        cut = dict(zip(poses, timed(kit.asker, poses, method.timing_probes), strict=True))
        kept = [cut.get(episode, episode) for episode in kept]
    for episode, link in going_on.items():
        yield Relation(**dict(link) | {"end": episode.end}, predicate=episode.predicate)
    for key, episode in zip(fresh_ids(memory), kept, strict=False):
        yield Relation(
            id=key,
            subject=episode.pair.subject.id,
            predicate=episode.predicate,
            object=episode.pair.object.id,
            start=episode.start,
            end=episode.end,
            score=episode.rule.chance,
        )


def _budget(memory: Memory, kit: Toolkit, window: Span) -> int:
    """The window's share, counted from the video's start so that no rounding adds up."""
    footage = memory.footage
    each_frame = kit.method.relations_per_minute / min(MINUTE * footage.rate, footage.frames)
    before, with_it = (int(each_frame * n + 1e-9) for n in (window[0], window[1] + 1))
    return with_it - before


def _unfinished(memory: Memory) -> set[str]:
    """The relations of the window before. The user's own are never lengthened."""
    if (unread := memory.header.unread_keyframes) == memory.footage.keyframes:
        return set()
    # Not simply the last: an undo may have taken later windows back.
    changes = unread_backwards(memory.stored["header"]["session"], memory.entries)
    last = next(
        entry
        for entry, _, left in changes
        if entry["operation"] == "initialise" and left == list(unread)
    )
    return {change[1] for change in last["changes"] if change[0] == "relations"}


def _said(
    memory: Memory, subject: str, predicate: str, object_: str, start: int, end: int
) -> list[Link]:
    """The relations that say the same at that time, in whatever words. Rejected ones too."""
    meant = lexicon.fact(subject, predicate, object_)
    return [
        link
        for link in memory.relations_of(subject)
        if link.start <= end and start <= link.end
        if lexicon.fact(link.subject, memory.claim_of("rel", link.id).value, link.object) == meant
    ]
