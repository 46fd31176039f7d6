"""How a file draws its boxes. What it does everywhere is a habit, not an error."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ....memory.footage import Footage
from ..tracks.paths import Floats, Path
from .witnesses import Sight

FRAMES_READ = 100
UNLEARNT = 5
"""With this many boxes to learn from, half of a habit is believed."""


class Pair(NamedTuple):
    word: str
    entity: str
    found: Floats
    given: Floats


def spread(frames: Sequence[int], most: int = FRAMES_READ) -> Sequence[int]:
    return frames[:: max(-(-len(frames) // most), 1)]


def sides(boxes: Floats) -> Floats:
    """Width, height, width, height: the unit in which a move of each corner is measured."""
    size = np.maximum(boxes[..., 2:] - boxes[..., :2], 1.0)
    return np.concatenate([size, size], axis=-1)


@dataclass(frozen=True, eq=False)
class Habits:
    margins: Mapping[str, Floats]
    """By the detector's word: how far the file's corners lie from the detector's, in sides."""
    smallest: Mapping[str, float]
    """By label: the longer side of the smallest object, at its usual size."""
    limits: Floats
    """The picture, or as far beyond it as the file's boxes reach."""

    @classmethod
    def of(cls, paths: Sequence[Path], pairs: Sequence[Pair], footage: Footage) -> Self:
        offsets: dict[str, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
        for pair in pairs:
            offsets[pair.word][pair.entity].append((pair.given - pair.found) / sides(pair.found))
        margins = {}
        for word, by_entity in offsets.items():
            # Each track has one voice, so that a long and loose one is not taken for the rule.
            usual = np.median([np.median(own, axis=0) for own in by_entity.values()], axis=0)
            count = sum(map(len, by_entity.values()))
            margins[word] = usual * count / (count + UNLEARNT)
        smallest: dict[str, float] = {}
        low, high = np.zeros(2), np.array([footage.width, footage.height], float)
        for path in paths:
            boxes = path.boxes[:: len(path.boxes) // FRAMES_READ + 1]
            size = float(np.median(sides(boxes).max(axis=1)))
            smallest[path.label] = min(size, smallest.get(path.label, size))
            low, high = np.minimum(low, boxes.min(0)[:2]), np.maximum(high, boxes.max(0)[2:])
        return cls(margins, smallest, np.concatenate([low, high]))

    def redrawn(self, sight: Sight) -> Sight:
        margins = np.array([self.margins.get(word, np.zeros(4)) for word in sight.words])
        return replace(sight, boxes=sight.boxes + margins.reshape(-1, 4) * sides(sight.boxes))
