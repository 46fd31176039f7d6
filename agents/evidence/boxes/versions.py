"""Other boxes for a stretch of a track, and how well the witnesses agree with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, Self

import numpy as np

from ..tracks.paths import Floats, Ints, Path, ious
from .habits import sides, spread
from .scene import Scene, row_of
from .steps import Step

Origin = Literal["given", "two steps", "one step", "closed trail", "open trail"]
TURN = 0.15
"""Seconds over which a change of course is measured."""


@dataclass(frozen=True, eq=False)
class Version:
    """The track, with `boxes` in place of its own from row `first` on."""

    scene: Scene
    path: Path
    first: int = 0
    boxes: Floats = field(default_factory=lambda: np.empty((0, 4)))
    origin: Origin = "given"

    def bent(
        self,
        first: int,
        last: int,
        steps: Sequence[Step],
        knots: Mapping[int, Floats],
        origin: Origin,
    ) -> Self:
        """The track's own motion without these steps, bent to pass through a box at some rows."""
        path, rows = self.path, np.array(sorted(knots))
        offsets = np.zeros((last - first + 1, 4))
        for step in steps:
            offsets[step.at - first] = step.offset
        base = path.boxes[first : last + 1] - offsets.cumsum(axis=0)
        misses = np.array([knots[row] for row in rows]) - base[rows - first]
        bend = Path("", "", path.frames[rows], misses).boxes_at(path.frames[first : last + 1])
        return type(self)(self.scene, path, first, self.scene.clipped(base + bend), origin)

    @property
    def last(self) -> int:
        return self.first + len(self.boxes) - 1

    @property
    def frames(self) -> Ints:
        return self.path.frames[self.first : self.last + 1]

    def box_on(self, frame: int) -> Floats:
        row = row_of(self.path, frame)
        own = self.first <= row <= self.last
        return np.asarray(self.boxes[row - self.first] if own else self.path.boxes[row])

    def support(self, frame: int) -> float:
        """From 0 to 1: how well the detector agrees with the box."""
        words = self.scene.acquaintance(self.path).words
        boxes, scores = self.scene.at(frame).open_to(self.path, words)
        agreement = ((ious(boxes, self.box_on(frame)) - 0.4) / 0.35).clip(0, 1)
        return float((scores * agreement).max(initial=0))

    def flow(self, frames: Sequence[int]) -> float:
        """The sum of each box's IoU with the one before it, carried along by the pixels."""
        if (motion := self.scene.motion) is None:
            return 0.0
        return sum(
            float(ious(motion.carried(self.box_on(here), here, there), self.box_on(there)))
            for here, there in pairwise(frames)
        )

    def likeness(self, frames: Sequence[int], to: Sequence[int]) -> float:
        """How much the boxes on these frames look like the likest of those on the others."""
        if not (frames and to and (motion := self.scene.motion)):
            return 0.0
        pairs = [[(self.box_on(a), a, self.box_on(b), b) for b in to] for a in spread(frames, 4)]
        return float(np.mean([max(motion.likeness(*pair) for pair in row) for row in pairs]))

    def turns(self, first: int, last: int) -> float:
        """By how many of its sides the box changes its course around these rows, all told."""
        lag = max(self.scene.frames_in(TURN) // self.scene.sampling.step, 1)
        low = max(first - 2 * lag, 0)
        given = self.path.boxes[low : last + 2 * lag + 1]
        boxes = given.copy()
        if len(self.boxes):
            boxes[self.first - low : self.last - low + 1] = self.boxes
        speeds = (boxes[lag:] - boxes[:-lag]) / np.median(sides(given), axis=0)
        return float(np.linalg.norm(speeds[lag:] - speeds[:-lag], axis=1).sum() / lag)
