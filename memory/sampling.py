"""What a gap between two boxes of a track means: the object is absent, or nobody looked."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median_high
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .record import Record

if TYPE_CHECKING:
    from .footage import Footage
    from .state import Memory

Span = tuple[int, int]
"""First and last frame, inclusive."""

DENSE_SHARE = 0.25
"""A file in which this share of successive boxes are on adjacent frames labels every frame."""


class Sampling(Record):
    """Which frames the annotations speak for. It is the same for all tracks, and no edit moves it.

    Across a gap of at most `step` frames with no `labelled` frame in it, the object is present.
    """

    step: int = 1
    labelled: tuple[Span, ...] = ()
    """Frames on which a track without a box is absent."""

    @classmethod
    def on(cls, frames: Iterable[int]) -> "Sampling":
        """For annotations that say which frames were labelled."""
        spans = cls().held_spans(sorted(set(frames)))
        step = max((after[0] - before[1] for before, after in pairwise(spans)), default=1)
        return cls(step=step, labelled=tuple(spans) if step > 1 else ())

    @classmethod
    def guessed(cls, tracks: Iterable[Sequence[int]]) -> "Sampling":
        """For annotations that do not: from the frames of each track's boxes."""
        gaps = Counter(b - a for frames in tracks for a, b in pairwise(frames))
        if not gaps or gaps[1] >= DENSE_SHARE * gaps.total():
            return cls()
        usual = median_high(gaps.elements())
        # At a steady step a longer gap is a hole. Keyframes that a person set have no step.
        steady = sum(gaps[usual + off] for off in (-1, 0, 1)) > max(gaps.total() / 2, 1)
        return cls(step=usual + 1 if steady else max(gaps))

    def bridges(self, before: int, after: int) -> bool:
        """Whether the object is present between two successive boxes on these frames."""
        if after - before > self.step:
            return False
        at = bisect_right(self.labelled, before, key=lambda span: span[1])
        inside = at < len(self.labelled) and max(self.labelled[at][0], before + 1) < after
        return not inside

    def held_spans(self, frames: ArrayLike) -> list[Span]:
        """Where an export holds a box, given or filled in, for a track with boxes on `frames`."""
        numbers = np.asarray(frames, np.int64)
        if not numbers.size:
            return []
        gaps = np.flatnonzero(np.diff(numbers) > 1)
        pairs = zip(numbers[gaps].tolist(), numbers[gaps + 1].tolist(), strict=True)
        breaks = [pair for pair in pairs if not self.bridges(*pair)]
        firsts = [int(numbers[0]), *(after for _, after in breaks)]
        lasts = [*(before for before, _ in breaks), int(numbers[-1])]
        return list(zip(firsts, lasts, strict=True))


def is_tracked(footage: "Footage") -> bool:
    """Whether it is a video whose objects have a box on every frame on which they are present."""
    return footage.frames > 1 and footage.sampling == Sampling()


def sampling_of(memory: "Memory") -> Sampling:
    """A session of release 1 keeps the rule that it was made with: every gap is a hole."""
    return memory.footage.sampling or Sampling()
