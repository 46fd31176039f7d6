"""The objects of one window, and which of them the memory knows already."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from ...backends.asker import Asker
from ...backends.protocols import Detection
from ...memory.boxes import Boxes
from ...memory.geometry import area, rounded
from ...memory.sampling import is_tracked
from ...memory.scene import FrameBox
from ...memory.state import Memory
from ...video.looks import frames_of_window, looks_between
from ..method import Method
from .detections import detect, plausible_objects
from .tracking.filling import rows_of
from .tracking.following import tracks_in
from .tracking.glimpses import Glimpse, glimpses_in
from .tracking.joining import LONGEST_GAP
from .tracking.pieces import Piece
from .tracking.returns import recognised, remembered

FAINTER, SMALLER = 0.6, 0.25
"""The shares of `min_score` and `min_area` that are enough to continue a track."""


@dataclass(frozen=True)
class Thing:
    """An entity while it is being built."""

    id: str
    labels: tuple[str, ...]
    """What the detector's word can mean in the ontology."""
    score: float
    boxes: Boxes
    best: FrameBox
    """The box to show a model."""
    misnamed: bool = False
    """Whether the detector was sure of two different names for it."""


def find_things(memory: Memory, asker: Asker, method: Method, keyframes: list[int]) -> list[Thing]:
    """Those that are seen in the window of these keyframes."""
    footage, ontology, tracked = memory.footage, memory.ontology, is_tracked(memory.footage)
    earlier, frames = _looks(memory, asker, method, keyframes)
    detected = detect(asker, ontology, frames, quickly=tracked and asker.can_watch)
    fainter, smaller = (FAINTER, SMALLER) if tracked else (1, 1)
    least = method.min_score * fainter, method.min_area * smaller
    objects = {
        frame: plausible_objects(found, footage, ontology, *least)[: method.entities_per_keyframe]
        for frame, found in detected.items()
    }
    if footage.frames == 1:
        things = [_of_picture(memory, n, found) for n, found in enumerate(objects[0], 1)]
    else:
        things = _followed(memory, asker, method, earlier, objects)
    if not (things or memory.entities) and keyframes[-1] == footage.keyframes[-1]:
        named = {d.label for ds in detected.values() for d in ds if d.score >= method.min_score}
        if foreign := sorted(word for word in named if not ontology.labels_meant_by(word)):
            asker.warnings.append(
                f"the detector found none of the ontology's labels, only {', '.join(foreign)}: "
                "if one of them means a label of yours, list it under `synonyms` in the ontology"
            )
    return things


def _looks(
    memory: Memory, asker: Asker, method: Method, keyframes: list[int]
) -> tuple[Sequence[int], list[int]]:
    """The last few before the window, on which earlier tracks are taken up, and its own."""
    footage = memory.footage
    if not is_tracked(footage):
        return footage.keyframes_between(0, keyframes[0] - 1)[-1:], keyframes
    rate = method.look_rate(asker.can_watch)
    first, last = frames_of_window(footage, method.window_seconds, keyframes)
    before = looks_between(footage, rate, footage.segment_of(max(first - 1, 0)).start, first - 1)
    lately = looks_between(footage, rate, first - round(LONGEST_GAP * footage.rate), first - 1)
    return lately or before[-1:], looks_between(footage, rate, first, last)


def _of_picture(memory: Memory, number: int, found: Detection) -> Thing:
    seen, labels = FrameBox(frame=0, box=found.box), memory.ontology.labels_meant_by(found.label)
    return Thing(f"e{number}", labels, found.score, Boxes.of([seen], memory.blobs), seen)


def _followed(
    memory: Memory,
    asker: Asker,
    method: Method,
    earlier: Sequence[int],
    objects: Mapping[int, list[Detection]],
) -> list[Thing]:
    words = sorted({found.label for each in objects.values() for found in each})
    footage, known = memory.footage, remembered(memory, asker.copy, words)
    stored = {
        frame: {
            old.id: Detection(label=old.word, score=old.score, box=box)
            for old in known
            if old.id and old.end >= frame and (box := memory.entities[old.id].box_at(frame))
        }
        for frame in earlier
    }
    seen = dict(glimpses_in(asker.copy, stored, objects))
    ids = (f"e{number}" for number in count(len(memory.entities) + 1))
    things = []
    for found in recognised(tracks_in(seen, footage, method), known, footage):
        if not (track := found.track):
            continue
        new = Piece([glimpse for glimpse in track.glimpses if not glimpse.entity])
        best = max(new.glimpses, key=lambda glimpse: _worth_showing(memory, glimpse))
        things.append(
            Thing(
                found.id or next(ids),
                memory.ontology.labels_meant_by(new.word),
                new.score,
                Boxes.of_rows(rows_of(track, list(seen), footage), memory.blobs),
                FrameBox(frame=best.look.frame, box=rounded(best.box)),
                new.is_misnamed(method.firm_score),
            )
        )
    return things


def _worth_showing(memory: Memory, glimpse: Glimpse) -> tuple[bool, float]:
    """A keyframe, which the verifiers look at too, and then a large and clear box."""
    return memory.footage.is_keyframe(glimpse.look.frame), area(
        rounded(glimpse.box)
    ) * glimpse.worth
