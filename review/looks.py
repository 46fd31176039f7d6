"""The few frames on which a person is shown a claim. No whole track is read to find them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from ..memory.boxes import StoredTrack
from ..memory.claims import Claim
from ..memory.geometry import Box
from ..memory.kinds.span import suggested_span
from ..memory.questions import Question
from ..memory.record import Record
from ..memory.sampling import sampling_of
from ..memory.sightings import sightings
from ..memory.state import Memory

FURTHER_LOOKS = 5
"""Besides the question's own."""

T = TypeVar("T")


class Look(Record):
    frame: int
    boxes: tuple[Box, ...]
    """Its subjects', as the memory has them."""
    suggested: Box | None = None
    """The box that a repair would put there."""
    entities: tuple[str, ...] | None = None
    """Whose the boxes are, where some subjects may have none."""


def looks_at(memory: Memory, claim: Claim, question: Question) -> tuple[Look, ...]:
    """In order of time."""
    if span := suggested_span(memory, claim):
        return _over_two_spans(memory, claim, question, span)
    if claim.sightings:
        return _at_a_doubt(memory, claim, question)
    if question.boxes:
        found = _along_tracks(memory, claim, question)
    else:
        found = {seen.frame: seen.boxes for seen in sightings(memory, claim, FURTHER_LOOKS)}
    found[question.frame] = question.boxes
    return tuple(Look(frame=frame, boxes=found[frame]) for frame in sorted(found))


def _along_tracks(memory: Memory, claim: Claim, question: Question) -> dict[int, tuple[Box, ...]]:
    subjects = memory.subjects_of(claim)
    parts = (memory.entities[key].boxes_between(question.start, question.end) for key in subjects)
    frames = {memory.footage.nearest_sample(seen.frame) for seen in _spread(min(parts, key=len))}
    found = {f: _boxes_on(memory, claim, f) for f in frames if question.start <= f <= question.end}
    return {frame: boxes for frame, boxes in found.items() if len(boxes) == len(subjects)}


def _at_a_doubt(memory: Memory, claim: Claim, question: Question) -> tuple[Look, ...]:
    suggested = {
        seen["frame"]: seen["box"]
        for repair in memory.repairs_of(claim).values()
        for edit in repair
        for seen in edit.get("boxes", ())
    }
    spread = _spread(sorted(suggested) or range(question.start, question.end + 1))
    frames = {question.frame, *spread}
    for track in (memory.entities[key] for key in memory.subjects_of(claim)[:1]):
        if track.boxes and not track.boxes_between(question.start, question.end):
            # Its nearest box says who it is that the suggested ones should show.
            frames.add(track.boxes[max(track.count_before(question.start) - 1, 0)].frame)
    return tuple(
        Look(frame=frame, boxes=_boxes_on(memory, claim, frame), suggested=suggested.get(frame))
        for frame in sorted(frames)
    )


def _over_two_spans(
    memory: Memory, claim: Claim, question: Question, suggested: tuple[int, int]
) -> tuple[Look, ...]:
    """Two frames from each stretch between the four ends, since the spans differ in those."""
    spans = (question.start, question.end), suggested
    edges = sorted({frame for start, end in spans for frame in (start, end + 1)})
    stretches = [(a, b) for a, b in pairwise(edges) if any(s <= a <= e for s, e in spans)]
    frames = {int(a + share * (b - a)) for a, b in stretches for share in (0.25, 0.75)}
    looks = []
    for frame in sorted({question.frame, *(f for f in frames if f < memory.footage.frames)}):
        tracks = (memory.entities[key] for key in memory.subjects_of(claim))
        boxes = {t.id: t.box_near(frame) for t in tracks if _is_present(memory, t, frame)}
        looks.append(Look(frame=frame, boxes=tuple(boxes.values()), entities=tuple(boxes)))
    return tuple(looks)


def _is_present(memory: Memory, track: StoredTrack, frame: int) -> bool:
    at = track.count_before(frame)
    beside = track.boxes[max(at - 1, 0) : at + 1].frames
    return any(start <= frame <= end for start, end in sampling_of(memory).held_spans(beside))


def _boxes_on(memory: Memory, claim: Claim, frame: int) -> tuple[Box, ...]:
    boxes = (memory.entities[key].box_at(frame) for key in memory.subjects_of(claim))
    return tuple(box for box in boxes if box)


def _spread(items: Sequence[T]) -> list[T]:
    places = np.linspace(0, len(items) - 1, min(FURTHER_LOOKS, len(items)), dtype=int)
    return [items[at] for at in places.tolist()]
