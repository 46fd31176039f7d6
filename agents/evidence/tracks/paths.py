"""A track as arrays, which is how the checks through time read it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ....memory.geometry import Box
from ....memory.scene import Entity

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Path:
    id: str
    label: str
    frames: Ints
    """Rising."""
    boxes: Floats
    """One row of x1, y1, x2, y2 for each frame."""

    @classmethod
    def of(cls, entity: Entity) -> Self:
        frames = np.array([seen.frame for seen in entity.boxes], np.int64)
        return cls(entity.id, entity.label, frames, np.array([seen.box for seen in entity.boxes]))

    @property
    def start(self) -> int:
        return int(self.frames[0])

    @property
    def end(self) -> int:
        return int(self.frames[-1])

    def box(self, index: int) -> Box:
        x1, y1, x2, y2 = self.boxes[index].tolist()
        return x1, y1, x2, y2

    def index_of(self, frame: int) -> int | None:
        at = int(self.frames.searchsorted(frame))
        return at if at < len(self.frames) and self.frames[at] == frame else None

    def before(self, frame: int) -> Self:
        at = self.frames.searchsorted(frame)
        return replace(self, frames=self.frames[:at], boxes=self.boxes[:at])

    def since(self, frame: int) -> Self:
        at = self.frames.searchsorted(frame)
        return replace(self, frames=self.frames[at:], boxes=self.boxes[at:])

    def boxes_at(self, frames: Ints) -> Floats:
        """Straight between the given boxes, and held still beyond them."""
        return np.stack([np.interp(frames, self.frames, side) for side in self.boxes.T], axis=-1)


def areas(boxes: Floats) -> Floats:
    return np.asarray((boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1]))


def shared_areas(a: Floats, b: Floats) -> Floats:
    sides = np.maximum(np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2]), 0)
    return np.asarray(sides[..., 0] * sides[..., 1])


def ious(a: Floats, b: Floats) -> Floats:
    """Broadcasts over all axes but the last."""
    shared = shared_areas(a, b)
    return np.asarray(shared / np.maximum(areas(a) + areas(b) - shared, 1e-9))
