"""Some frames of a video, with every track as arrays over them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import NDArray

from ....memory import lexicon
from ....memory.footage import Footage
from ....memory.sampling import Sampling, Span
from ....memory.state import Memory

Floats = NDArray[np.float64]
Points = NDArray[np.complex128]
"""x + iy, in pixels."""
Mask = NDArray[np.bool_]
Camera = Callable[[int, int], tuple[Points, Points]]
"""For each frame of a span, a and b: the background came from z on the frame before to az + b."""

GLANCE = 0.4
"""Seconds over which a velocity is taken. Less would measure the jitter of boxes."""
EDGE = 0.02
"""A box this near the picture's edge, as a share of its height, is cut off by it."""


def runs(mask: Mask) -> list[Span]:
    """The first and last index of each stretch that is true."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True))


@dataclass(eq=False)
class Stage:
    footage: Footage
    first: int
    last: int
    camera: Camera | None = None
    """Without it the camera is taken to stand still."""
    things: dict[str, "Thing"] = field(default_factory=dict)

    @classmethod
    def of(cls, memory: Memory, first: int, last: int, camera: Camera | None) -> "Stage":
        """With the standing tracks that reach into these frames."""
        stage = cls(memory.footage, max(first, 0), min(last, memory.footage.frames - 1), camera)
        for key, track in memory.entities.items():
            extent = track.extent
            if not extent or extent[0] > last or extent[1] < first or track.proposed:
                continue
            if memory.claim_of("exist", key).status != "rejected":
                at, after = track.count_before(first), track.count_before(last + 1)
                stage.add(key, memory.label_of(key), track.boxes[max(at - 1, 0) : after + 1].rows)
        return stage

    def add(self, key: str, label: str, rows: Floats) -> None:
        """`rows` are frame, x1, y1, x2, y2. A sparse track is filled in as an export fills it."""
        frames = rows[:, 0].astype(np.int64)
        present = self.mask_of((self.footage.sampling or Sampling()).held_spans(frames))
        if present.any():
            sides = [np.interp(self.frames, frames, side) for side in rows[:, 1:].T]
            given = np.isin(self.frames, frames)
            self.things[key] = Thing(self, key, label, np.array(sides), present, given)

    @cached_property
    def frames(self) -> NDArray[np.int64]:
        return np.arange(self.first, self.last + 1)

    @cached_property
    def cuts(self) -> Mask:
        """True on the first frame of a shot."""
        starts = (s.start for s in self.footage.segments if self.first < s.start <= self.last)
        shot = self.footage.segment_of
        return self.mask_of((f, f) for f in starts if shot(f).shot != shot(f - 1).shot)

    @cached_property
    def camera_motion(self) -> tuple[Points, Points]:
        still = np.ones(len(self.frames), np.complex128)
        return self.camera(self.first, self.last) if self.camera else (still, still * 0)

    def mask_of(self, spans: Iterable[Span]) -> Mask:
        """From frame numbers."""
        mask = np.zeros(len(self.frames), np.bool_)
        for start, end in spans:
            mask[max(start - self.first, 0) : max(end - self.first + 1, 0)] = True
        return mask

    def count(self, seconds: float) -> int:
        return max(round(seconds * self.footage.rate), 1)

    def mean(self, values: Floats | Mask, seconds: float, where: Mask) -> Floats:
        """A moving average of the values on the frames `where`."""
        width = self.count(seconds) | 1
        total, weight = (
            scipy.ndimage.uniform_filter1d(v, width) for v in (values * where * 1.0, where * 1.0)
        )
        return np.asarray(total / np.maximum(weight, 1e-9))

    def steady(self, mask: Mask, at_least: float, across: float = 0.0) -> Mask:
        """With breaks of up to `across` seconds closed, and then without what is too brief."""
        kept = mask.copy()
        for start, end in runs(~mask):
            inner = start > 0 and end < len(mask) - 1 and not self.cuts[start : end + 2].any()
            kept[start : end + 1] = inner and end - start < round(across * self.footage.rate)
        for start, end in runs(kept):
            kept[start : end + 1] = end - start + 1 >= min(self.count(at_least), len(mask))
        return kept

    def around(self, indices: Iterable[int], before: float, after: float) -> Mask:
        first = self.first
        return self.mask_of(
            (first + at - self.count(before), first + at + self.count(after)) for at in indices
        )


@dataclass(eq=False)
class Thing:
    stage: Stage
    id: str
    label: str
    sides: Floats
    """Left, top, right and bottom, each on every frame. They mean nothing where it is absent."""
    present: Mask
    given: Mask
    """Where the box is the track's own, and not filled in."""

    def is_a(self, *kinds: str) -> bool:
        return lexicon.is_one_of(self.label, kinds)

    @property
    def is_unknown(self) -> bool:
        return lexicon.kind_of(self.label) is None

    @property
    def top(self) -> Floats:
        return np.asarray(self.sides[1])

    @property
    def bottom(self) -> Floats:
        return np.asarray(self.sides[3])

    @cached_property
    def width(self) -> Floats:
        return np.asarray(np.maximum(self.sides[2] - self.sides[0], 1))

    @cached_property
    def height(self) -> Floats:
        return np.maximum(self.bottom - self.top, 1)

    @cached_property
    def size(self) -> Floats:
        return np.sqrt(self.width * self.height)

    @cached_property
    def length(self) -> Floats:
        """The longer side, which changes least when someone bends or lies down."""
        return np.maximum(self.width, self.height)

    @cached_property
    def centre(self) -> Points:
        left, top, right, bottom = self.sides
        return np.asarray((left + right) / 2 + 1j * (top + bottom) / 2)

    @cached_property
    def cut_off(self) -> Mask:
        """Where the picture's lower edge hides what it stands on."""
        return self.bottom >= self.stage.footage.height * (1 - EDGE)

    @cached_property
    def followed(self) -> Mask:
        """Where it was also there on the frame before, in the same shot."""
        return self.present & np.insert(self.present[:-1], 0, False) & ~self.stage.cuts

    @cached_property
    def closely_seen(self) -> Mask:
        """Where its boxes are near enough to each other to show a quick movement."""
        return self.present & self.stage.steady(self.given, 0, GLANCE)

    @cached_property
    def path(self) -> Points:
        """Its own movement added up, without the camera's."""
        zoom, shift = self.stage.camera_motion
        carried = np.roll(self.centre, 1) * zoom + shift
        return np.cumsum((self.centre - carried) * self.followed)

    @cached_property
    def velocity(self) -> Points:
        """Pixels a second."""
        return self.rate_of(self.path, GLANCE)

    def rate_of(self, values: Points, seconds: float) -> Points:
        steps = np.diff(values, prepend=values[:1]) * self.stage.footage.rate
        x, y = (self.stage.mean(part, seconds, self.followed) for part in (steps.real, steps.imag))
        return x + 1j * y

    @cached_property
    def pace(self) -> Floats:
        """Its own lengths a second, over a second. Growing or shrinking is moving too."""
        zoom = np.cumsum(np.log(np.abs(self.stage.camera_motion[0])))
        growth = self.rate_of(np.log(self.size) - zoom + 0j, 2.0).real
        return np.hypot(np.abs(self.rate_of(self.path, 1.0)) / self.length, growth)
