"""The two witnesses of a box: the detector, and the motion of the pixels."""

import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from ....backends.protocols import Detection
from ....video.pictures import crop
from ....video.reader import Pixels
from ..tracks.looks import colours
from ..tracks.paths import Floats

FAINTEST = 0.3
"""Fainter detections are left out."""
TWINS = 0.75
"""The IoU from which two detections are one."""
FLOW_SIDE = 320
REMEMBERED = 256
"""Small pictures, which is more than one stretch has. With their flow, about 80 MB."""
PATCH = 16
_GRID = np.stack(np.meshgrid(*[np.linspace(0.2, 0.8, 7)] * 2), axis=-1).reshape(-1, 2)

Pictures = Callable[[int], Iterable[tuple[int, Pixels]]]
"""Gives a frame with its number, and may give its neighbours too."""


@dataclass(frozen=True, eq=False)
class Sight:
    """What the detector sees on one frame."""

    words: tuple[str, ...]
    scores: Floats
    boxes: Floats

    @classmethod
    def of(cls, detections: Sequence[Detection]) -> Self:
        boxes = np.array([found.box for found in detections]).reshape(-1, 4)
        scores = np.array([found.score for found in detections])
        corner_and_size = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
        best = cv2.dnn.NMSBoxes(corner_and_size.tolist(), scores.tolist(), FAINTEST, TWINS)
        kept = [at for at in best if corner_and_size[at, 2:].min() >= 1]
        return cls(tuple(detections[at].label for at in kept), scores[kept], boxes[kept])


class Motion:
    """Optical flow, which follows any object for a second or so. It is worked out when asked."""

    def __init__(self, pictures: Pictures, width: int, height: int) -> None:
        self._pictures = pictures
        scale = FLOW_SIDE / max(width, height)
        self._size = max(round(width * scale), 32), max(round(height * scale), 32)
        self._scale = np.tile(np.divide(self._size, (width, height)), 2)
        self._recent: dict[int, Pixels] = {}
        # Bound methods would make a cycle, which keeps the pictures until a full collection.
        me = weakref.proxy(self)
        self._patch = lru_cache(20 * REMEMBERED)(partial(Motion._cut_out, me))
        self._carried = lru_cache(40 * REMEMBERED)(partial(Motion._carry, me))
        self._flow = lru_cache(2 * REMEMBERED)(partial(Motion._flow_between, me))

    def _small(self, frame: int) -> Pixels:
        recent = self._recent  # Replaced and never changed, since two verifiers share it.
        if frame not in recent:
            self._recent = recent = dict(list(recent.items())[-REMEMBERED:]) | {
                number: np.asarray(cv2.resize(picture, self._size, None, 0, 0, cv2.INTER_AREA))
                for number, picture in self._pictures(frame)
            }
        return recent[frame]

    def _flow_between(self, start: int, end: int) -> NDArray[np.float16]:
        before, after = (cv2.cvtColor(self._small(f), cv2.COLOR_RGB2GRAY) for f in (start, end))
        # This preset works at half the size, so every other row and column says it all.
        finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        return np.array(finder.calc(before, after, None)[::2, ::2], np.float16)  # type: ignore[call-overload]

    def carried(self, box: Floats, start: int, end: int) -> Floats:
        """Where the pixels of a box went. An edge that the picture cuts off stays where it is."""
        return self._carried(start, end, *box.tolist())

    def _carry(self, start: int, end: int, *box: float) -> Floats:
        small, limits = np.array(box) * self._scale, np.array([0, 0, *self._size])
        points = small[:2] + _GRID * (small[2:] - small[:2])
        x, y = points.clip(0, limits[2:] - 1).astype(int).T // 2
        shift = np.sort(self._flow(start, end)[y, x], axis=0)[len(points) // 2]
        moved = np.where(np.abs(small - limits) < 2, small, small + np.tile(shift, 2))
        return np.asarray(moved / self._scale)

    def colours(self, box: Floats, frame: int) -> Floats:
        x1, y1, x2, y2 = (self._scale * box).tolist()
        return colours(self._small(frame), (x1, y1, x2, y2))

    def likeness(self, box: Floats, frame: int, other: Floats, other_frame: int) -> float:
        """The correlation of two boxes' pixels: 1 for the same picture."""
        return float(self._patch(frame, *box.tolist()) @ self._patch(other_frame, *other.tolist()))

    def _cut_out(self, frame: int, *box: float) -> NDArray[np.float32]:
        x1, y1, x2, y2 = (self._scale * box).tolist()
        inside = crop(self._small(frame), (x1, y1, x2, y2))
        patch = cv2.resize(inside, (PATCH, PATCH), interpolation=cv2.INTER_AREA).ravel()
        centred = patch - patch.mean()
        return np.asarray(centred / max(float(np.linalg.norm(centred)), 1e-9), np.float32)


@dataclass(frozen=True)
class Witnesses:
    """Without any, geometry is left: it finds jumps, sudden changes of size, and holes."""

    frames: Sequence[int] = ()
    """Those that are watched, rising."""
    sights: Mapping[int, Sight] = field(default_factory=dict)
    """One for each watched frame, or none at all."""
    meanings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each word of the detector's, the file's labels that it can mean."""
    motion: Motion | None = None
