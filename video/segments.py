"""Segments and keyframes, as in section III-B of the paper."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

import numpy as np

from ..memory.footage import Footage, Segment

DYNAMIC_SPEED = 0.05
"""Picture widths a second above which a stretch counts as moving."""
SHORTEST_PAUSE = 2.0
"""Seconds. A shorter rest belongs to the movement around it."""
CLOSEST_KEYFRAMES = 0.3
"""Seconds. The end of one segment and the start of the next show the same thing."""
LONGEST_MOVEMENT = 10.0
"""Seconds. Three keyframes say little of a longer one, so it is cut into equal parts."""


def find_segments(
    times: Sequence[float], cuts: Sequence[int], speeds: Mapping[int, float]
) -> tuple[Segment, ...]:
    measured = sorted(speeds)
    segments: list[Segment] = []
    for shot, (first, after) in enumerate(pairwise([0, *cuts, len(times)])):
        # A shot's first flow was measured across the cut, and means nothing.
        inside = measured[bisect_left(measured, first) : bisect_left(measured, after)][1:]
        runs = [
            (moving, list(frames))
            for moving, frames in groupby(inside, lambda f: speeds[f] >= DYNAMIC_SPEED)
        ]
        starts: list[tuple[int, bool]] = []
        for moving, frames in runs:
            brief = len(runs) > 1 and times[frames[-1]] - times[frames[0]] < SHORTEST_PAUSE
            if not starts or starts[-1][1] != (moving or brief):
                starts.append((frames[0] if starts else first, moving or brief))
        bounds = [*(starts or [(first, False)]), (after, False)]
        for (start, dynamic), (end, _) in pairwise(bounds):
            parts = math.ceil((times[end - 1] - times[start]) / LONGEST_MOVEMENT) if dynamic else 1
            limits = np.unique(np.linspace(start, end, max(parts, 1) + 1).astype(int)).tolist()
            segments += [
                Segment(start=begin, end=stop - 1, shot=shot, dynamic=dynamic)
                for begin, stop in pairwise(limits)
            ]
    return tuple(segments)


def pick_keyframes(footage: Footage, budget: int, window_seconds: float | None) -> tuple[int, ...]:
    """Start, middle and end of a dynamic segment and the middle of a stable one, thinned out.

    With `window_seconds` the budget holds for each window, and every segment's middle comes
    before any start or end. Without, it holds for the whole video and thinning is uniform.
    """

    def window(frame: int) -> int:
        return footage.window_of(frame, window_seconds) if window_seconds else 0

    middles: dict[int, list[int]] = {}
    edges: dict[int, list[int]] = {}
    for segment in footage.segments:
        samples = footage.samples_between(segment.start, segment.end)
        if segment.dynamic:
            for index, part in ((index, list(part)) for index, part in groupby(samples, window)):
                middles.setdefault(index, []).append(part[len(part) // 2])
                edges.setdefault(index, []).extend([part[0], part[-1]])
        elif samples:
            middle = samples[len(samples) // 2]
            middles.setdefault(window(middle), []).append(middle)
    chosen: list[int] = []
    for index, preferred in middles.items():
        others = sorted(set(edges.get(index, ())) - set(preferred))
        if window_seconds and len(preferred) < budget:
            chosen += _furthest_apart(footage, preferred, others, budget)
        else:
            chosen += _evenly(preferred if window_seconds else sorted(preferred + others), budget)
    return tuple(sorted(chosen))


def _evenly(frames: list[int], count: int) -> list[int]:
    return [
        frames[i] for i in np.unique(np.linspace(0, len(frames) - 1, count).round().astype(int))
    ]


def _furthest_apart(footage: Footage, taken: list[int], others: list[int], count: int) -> list[int]:
    taken = list(taken)

    def distance(frame: int) -> float:
        return min(abs(footage.time_of(frame) - footage.time_of(other)) for other in taken)

    while (
        others
        and len(taken) < count
        and distance(best := max(others, key=distance)) >= CLOSEST_KEYFRAMES
    ):
        taken.append(best)
    return taken
