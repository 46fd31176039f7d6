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
LONGEST_STIR = 30.0
"""Seconds. Small changes that go on for longer are no event, and get fewer keyframes."""
SHORTEST_STILL = 5.0
"""Seconds. Only in a stable stretch this long does a small change stand out as an event."""

Stretch = tuple[int, int, bool]
"""Its first frame, the frame after its last, and whether it is dynamic."""


def find_segments(
    times: Sequence[float], cuts: Sequence[int], speeds: Mapping[int, float], stirs: Sequence[int]
) -> tuple[Segment, ...]:
    measured = sorted(speeds)
    segments: list[Segment] = []
    for shot, (first, after) in enumerate(pairwise([0, *cuts, len(times)])):
        # A shot's first flow was measured across the cut, and means nothing.
        inside = _between(measured, first, after)[1:]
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
            if dynamic:
                stretches = _divided(times, (start, end, True), LONGEST_MOVEMENT)
            else:
                opening = _between(measured, start, end)[:1] or [start]
                stretches = _events(times, start, end, _between(stirs, opening[0] + 1, end))
            for a, b, moving in stretches:
                # A stir on its first measured frame tells of what came before.
                inner = _between(measured, a, b)[1:]
                still = not (moving or (inner and _between(stirs, inner[0], b)))
                segments.append(Segment(start=a, end=b - 1, shot=shot, dynamic=moving, still=still))
    return tuple(segments)


def _between(frames: Sequence[int], first: int, after: int) -> Sequence[int]:
    return frames[bisect_left(frames, first) : bisect_left(frames, after)]


def _divided(times: Sequence[float], stretch: Stretch, longest: float) -> list[Stretch]:
    start, end, dynamic = stretch
    parts = max(math.ceil((times[end - 1] - times[start]) / longest), 1)
    limits = np.unique(np.linspace(start, end, parts + 1).astype(int)).tolist()
    return [(begin, stop, dynamic) for begin, stop in pairwise(limits)]


def _events(times: Sequence[float], start: int, end: int, stirs: Sequence[int]) -> list[Stretch]:
    """Cut a stretch that flow takes for stable at the small things that happen in it.

    An event ends before its last stir, which is the first frame of what it leaves behind. So a
    thing that appears and stays makes no event, only a new stable stretch.
    """
    length = times[end - 1] - times[start]
    events: list[tuple[int, int]] = []
    for stir in stirs:
        goes_on = events and times[stir] - times[events[-1][1]] < SHORTEST_PAUSE
        events.append((events.pop()[0] if goes_on else stir, stir))
    busy = sum(times[last] - times[first] for first, last in events)
    if length < SHORTEST_STILL or (busy > length / 2 and length <= LONGEST_STIR):
        return _divided(times, (start, end, False), LONGEST_MOVEMENT)
    stretches: list[Stretch] = []
    for first, last in events:
        stretches.append((start, first, False))
        if last > first:
            brief = times[last] - times[first] <= LONGEST_STIR
            stretches += _divided(times, (first, last, brief), LONGEST_MOVEMENT)
        start = last
    return [*stretches, (start, end, False)]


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
                # Of two frames, the second may only show that the thing has gone.
                middles.setdefault(index, []).append(part[len(part) // 2 if part[2:] else 0])
                edges.setdefault(index, []).extend([part[0], part[-1]])
        elif samples:
            middle = samples[len(samples) // 2]
            middles.setdefault(window(middle), []).append(middle)
    chosen: list[int] = []
    for index, preferred in middles.items():
        others = sorted(set(edges.get(index, ())) - set(preferred))
        held = [footage.segment_of(frame) for frame in preferred]
        events = [f for f, segment in zip(preferred, held, strict=True) if segment.dynamic]
        if window_seconds and len(preferred) < budget:
            chosen += _furthest_apart(footage, preferred, others, budget)
        elif (
            window_seconds and events and len(preferred) > budget and held[0].shot == held[-1].shot
        ):
            # Within one shot, what happens comes before the rests in between.
            chosen += _furthest_apart(footage, _evenly(events, budget), preferred, budget)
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
