"""Detections with what the pixels say of them: their colours, and where they go."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import cv2
import numpy as np

from ....backends.protocols import Detection
from ....memory.footage import Footage
from ....memory.geometry import rounded
from ....video.reader import Pixels
from ....video.working_copy import WorkingCopy
from ...evidence.boxes.witnesses import Motion
from ...evidence.tracks.looks import colours
from ...evidence.tracks.paths import Floats, areas, shared_areas

SIDE = 640
"""Pixels. Colours are read from a picture of at most this size."""
FLOW_SECONDS = 10.0
"""Between looks that lie further apart, optical flow would only drift."""
STILL_SECONDS = 0.2
"""What a step in a still scene counts as, however long it is: nothing has moved meanwhile."""
PATCHES = 6
"""Across and down. The camera's motion is that of most such patches with no object in them."""


@dataclass(frozen=True, eq=False)
class Look:
    """A frame that the detector saw."""

    frame: int
    number: int
    """Its place among the looks."""
    shot: int
    time: float
    """Seconds in which things could move."""
    pan: Floats
    """How far the camera's motion has shifted the picture so far, for each side of a box."""
    carried: Mapping["Glimpse", Floats] = field(default_factory=dict)
    """Where the pixels of the glimpses of the look before are now. Empty after a cut."""


@dataclass(frozen=True, eq=False)
class Glimpse:
    """One detection."""

    look: Look
    word: str
    score: float
    box: Floats
    colours: Floats
    clearness: float
    """From 1 down to almost 0 for a box that others cover."""
    entity: str | None = None
    """If it is no new detection, but a box that an earlier window gave this entity."""

    @property
    def place(self) -> Floats:
        """Its box as a fixed camera would have seen it."""
        return self.box - self.look.pan

    @property
    def worth(self) -> float:
        """As a view of its object. A detector's doubt mostly means that it sees only a part."""
        return self.score**4 * (self.clearness + 0.1)


def glimpses_in(
    copy: WorkingCopy,
    stored: Mapping[int, Mapping[str, Detection]],
    detected: Mapping[int, Sequence[Detection]],
) -> Iterator[tuple[Look, list[Glimpse]]]:
    """Both are by frame of the copy, in rising order, and the `stored` boxes come first."""
    footage, frames = copy.footage, [*stored, *detected]
    ways = [frames[:1], *(_way(footage, *step) for step in pairwise(frames))]
    pictures = _shrunk(copy, frames[:1] + [frame for way in ways[1:] for frame in way])
    last: tuple[Look, list[Glimpse], Pixels] | None = None
    for frame, way in zip(frames, ways, strict=True):
        if last:
            look, picture = _next_look(footage, *last, ((f, next(pictures)) for f in way), frame)
        else:
            look = Look(frame, 0, footage.segment_of(frame).shot, 0.0, np.zeros(4))
            picture = next(pictures)
        found = list(stored[frame].values()) if frame in stored else detected[frame]
        entities = stored.get(frame) or (None,) * len(found)
        boxes = np.array([detection.box for detection in found]).reshape(-1, 4)
        clear = _clearness(boxes, np.array([detection.score for detection in found])).tolist()
        scale = picture.shape[1] / footage.width
        glimpses = [
            Glimpse(look, d.label, d.score, box, colours(picture, rounded(box * scale)), how, who)
            for d, box, how, who in zip(found, boxes, clear, entities, strict=True)
        ]
        yield look, glimpses
        last = look, glimpses, picture


def _is_still(footage: Footage, start: int, end: int) -> bool:
    segment = footage.segment_of(end)
    return segment.still and start >= segment.start


def _flows(footage: Footage, start: int, end: int) -> bool:
    """Whether optical flow is to be followed from one look to the next."""
    one_shot = footage.segment_of(start).shot == footage.segment_of(end).shot
    soon = footage.time_of(end) - footage.time_of(start) <= FLOW_SECONDS
    return one_shot and soon and not _is_still(footage, start, end)


def _way(footage: Footage, start: int, end: int) -> list[int]:
    """The frames to read after one look, up to the next."""
    return list(footage.samples_between(start + 1, end)) if _flows(footage, start, end) else [end]


def _shrunk(copy: WorkingCopy, frames: Sequence[int]) -> Iterator[Pixels]:
    scale = min(SIDE / max(copy.footage.width, copy.footage.height), 1)
    for _, picture in copy.scan(frames):
        yield np.asarray(cv2.resize(picture, None, None, scale, scale, cv2.INTER_AREA))


def _next_look(
    footage: Footage,
    last: Look,
    glimpses: Sequence[Glimpse],
    picture: Pixels,
    way: Iterator[tuple[int, Pixels]],
    frame: int,
) -> tuple[Look, Pixels]:
    boxes, pan = np.array([glimpse.box for glimpse in glimpses]).reshape(-1, 4), last.pan
    flows, before = _flows(footage, last.frame, frame), (last.frame, picture)
    for after in way:
        if flows and glimpses:
            boxes, shift = _carried(footage, boxes, before, after)
            pan = pan + shift
        before = after
    step = footage.time_of(frame) - footage.time_of(last.frame)
    step = min(step, STILL_SECONDS) if _is_still(footage, last.frame, frame) else step
    shot = footage.segment_of(frame).shot
    carried = dict(zip(glimpses, boxes, strict=True)) if shot == last.shot else {}
    return Look(frame, last.number + 1, shot, last.time + step, pan, carried), before[1]


def _carried(
    footage: Footage, boxes: Floats, *pictures: tuple[int, Pixels]
) -> tuple[Floats, Floats]:
    """From one of two frames to the other: where the boxes go, and how the background shifts."""
    motion = Motion(lambda _: pictures, footage.width, footage.height)
    size = np.array([footage.width, footage.height]) / (PATCHES + 1)
    corners = (np.indices((PATCHES, PATCHES)).reshape(2, -1).T + 0.5) * size
    patches = np.hstack([corners, corners + size])
    patches = patches[shared_areas(patches[:, None], boxes[None]).sum(axis=1) < size.prod() / 4]
    (start, _), (end, _) = pictures
    moved = np.array([motion.carried(box, start, end) for box in (*boxes, *patches)])
    shift = np.median(moved[len(boxes) :] - patches, axis=0) if len(patches) else np.zeros(4)
    return moved[: len(boxes)], np.tile((shift[:2] + shift[2:]) / 2, 2)


def _clearness(boxes: Floats, scores: Floats) -> Floats:
    """A doubtful box hides little, and neither does one that ends higher up, so further away."""
    covered = shared_areas(boxes[:, None], boxes[None]) / areas(boxes).clip(1)[:, None]
    np.fill_diagonal(covered, 0)
    in_front = np.where(boxes[None, :, 3] >= boxes[:, None, 3], 1, 0.5)
    hidden = (covered * in_front * scores**2).max(axis=1, initial=0)
    return np.asarray((1 - hidden / 1.1) ** 2)
