"""Which frames the detector looks at: many where things move, and hardly any in a still scene."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..memory.footage import Footage, Segment
from ..memory.sampling import Span
from .copy_writer import RATE

CALM = 2
"""Where only a little changes, the looks lie this many times further apart."""
STILL_SECONDS = 30.0
"""Between two looks at a scene in which nothing changes."""


def frames_of_window(footage: Footage, seconds: float | None, keyframes: Sequence[int]) -> Span:
    """From the start of these keyframes' window up to the next window that has a keyframe."""

    def opening(keyframe: int) -> int:
        window = partial(footage.window_of, seconds=seconds or math.inf)
        return bisect_left(range(footage.frames), window(keyframe), key=window)

    later = footage.keyframes_between(keyframes[-1] + 1, footage.frames)
    first = opening(keyframes[0]) if keyframes[0] > footage.keyframes[0] else 0
    return first, (opening(later[0]) if later else footage.frames) - 1


def looks_between(footage: Footage, rate: float, start: int, end: int) -> list[int]:
    """With `rate` looks a second where things move. Every keyframe is one.

    They follow from the footage alone, so a dry run, a resumed run and the checks all agree.
    """
    frames, at = set(footage.keyframes_between(start, end)), max(start, 0)
    while at <= min(end, footage.frames - 1):
        segment = footage.segment_of(at)
        frames.update(f for f in _looks_at(footage, segment, rate) if start <= f <= end)
        at = segment.end + 1
    return sorted(frames)


def _looks_at(footage: Footage, segment: Segment, rate: float) -> list[int]:
    """Its first and last frame of the copy too, so that no track has to guess at a cut."""
    samples = footage.samples_between(segment.start, segment.end)
    rate = 1 / STILL_SECONDS if segment.still else rate if segment.dynamic else rate / CALM
    return [*on_the_beat(footage, samples, rate), *samples[-1:]]


def on_the_beat(footage: Footage, frames: Sequence[int], rate: float = RATE) -> list[int]:
    """The first of these in each `rate`th of a second."""
    knots, seconds = np.array(footage.clock).T
    times = np.interp(frames, knots, seconds)
    # The clock is right to a millisecond.
    _, firsts = np.unique(np.floor((times + 0.002) * rate), return_index=True)
    return [frames[at] for at in firsts]
