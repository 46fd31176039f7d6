"""Objects that come back after a cut or a long absence, which only their colours can tell."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from ....memory.footage import Footage
from ....memory.geometry import Box, rounded
from ....memory.state import Memory
from ....video.working_copy import WorkingCopy
from ...evidence.tracks.looks import colours
from ...evidence.tracks.paths import Floats, areas, ious
from .joining import LONGEST_GAP
from .pieces import Piece

REMEMBERED = 200
"""How many of the entities seen last can be recognised when they return."""
LATELY = 256
"""Frames. An entity is remembered by the largest of its last boxes."""
ALIKE, ALIKE_IN_PLACE, IN_PLACE = 0.93, 0.85, 0.6
"""The likeness of colours that it takes, and less where the old box has this IoU with the new."""


@dataclass(frozen=True)
class Known:
    """An object that may return."""

    id: str | None
    """None if it was first seen in this window."""
    word: str
    score: float
    colours: Floats
    end: int
    shot: int
    box: Floats
    """These three tell where it was last."""
    track: Piece | None = None
    """What this window has seen of it."""


_kept: WeakKeyDictionary[WorkingCopy, dict[tuple[str, int], Known]] = WeakKeyDictionary()
"""By entity and last frame, since most are the same from one window to the next."""


def remembered(memory: Memory, copy: WorkingCopy, words: Iterable[str]) -> list[Known]:
    """Each under that one of the detector's `words` which can mean its label, if any can."""
    footage, kept = memory.footage, _kept.get(copy, {})
    lately = (
        track for track in memory.last_seen(REMEMBERED) if not _is_dismissed(memory, track.id)
    )
    ends = [(track.id, track.extent[1]) for track in lately if track.extent]
    shown = {key: _largest(memory, *key) for key in ends if key not in kept}
    for frame, picture in copy.scan(sorted({frame for frame, _ in shown.values()})):
        for (entity, end), (_, box) in (item for item in shown.items() if item[1][0] == frame):
            track, word = memory.entities[entity], memory.label_of(entity)
            last = end, footage.segment_of(end).shot, np.array(track.boxes[-1].box)
            kept[entity, end] = Known(entity, word, track.score or 0, colours(picture, box), *last)
    _kept[copy] = {key: kept[key] for key in ends}
    said = {label: word for word in words for label in memory.ontology.labels_meant_by(word)}
    return [replace(old, word=said.get(old.word, old.word)) for old in _kept[copy].values()]


def _is_dismissed(memory: Memory, entity: str) -> bool:
    """A person's "no" holds for the frames that they were asked about, and for no later ones."""
    existence = memory.claim_of("exist", entity)
    return existence.locked and existence.status == "rejected"


def recognised(tracks: Sequence[Piece], known: Sequence[Known], footage: Footage) -> list[Known]:
    """The objects of these tracks, which come in the order of their beginning."""
    continued = {track.entity for track in tracks}
    objects = [old for old in known if old.id not in continued]
    for track in tracks:
        entity = track.entity
        fits = [] if entity else [_fit(old, track, footage) for old in objects]
        if max(fits, default=0) > 0:
            old = objects[at := int(np.argmax(fits))]
            entity, track = old.id, Piece([*(old.track or track).glimpses, *track.glimpses])
        else:
            at = len(objects)
        last = track.last.look.frame, track.last.look.shot, track.last.box
        objects[at : at + 1] = [Known(entity, track.word, track.score, track.colours, *last, track)]
    return objects


def _fit(old: Known, track: Piece, footage: Footage) -> float:
    """Above 0 if the track is that object's."""
    first = track.first
    if old.word != track.word or old.end >= first.look.frame:
        return 0
    likeness = float(old.colours @ track.colours)
    if likeness < ALIKE_IN_PLACE or old.shot != first.look.shot:
        return likeness - ALIKE
    if ious(old.box, first.box) >= IN_PLACE:
        return likeness - ALIKE_IN_PLACE
    # After a short gap, its motion has been heard already, and spoke against it.
    away = footage.time_of(first.look.frame) - footage.time_of(old.end)
    return likeness - ALIKE if away > LONGEST_GAP else 0


def _largest(memory: Memory, entity: str, end: int) -> tuple[int, Box]:
    boxes = memory.entities[entity].boxes_between(end - LATELY, end)
    held = np.isin(boxes.frames, memory.footage.samples_between(end - LATELY, end))
    at = int((areas(boxes.corners) * held).argmax())
    return memory.footage.nearest_sample(int(boxes.frames[at])), rounded(boxes.corners[at])
