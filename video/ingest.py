"""The one pass over the user's file: clock, cuts, motion and the working copy."""

import math
from array import array
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path

from ..memory.footage import Footage
from .container import printable
from .copy_writer import RATE, CopyWriter
from .motion import MotionMeter
from .reader import open_source
from .segments import find_segments

CLOCK_TOLERANCE = 0.001


def ingest(
    path: Path,
    copy_path: Path | None,
    keep: Collection[int] = (),
    progress: Callable[[float, float | None], None] = lambda done, total: None,
) -> Footage:
    """Describe the video. With a path, write its working copy, with the frames of `keep` in it."""
    times = array("d")
    samples: list[int] = []
    with open_source(path) as source:
        frames = source.frames()
        opening = list(islice(frames, 2))
        size, meter = opening[0].size, MotionMeter(opening[0])
        still = len(opening) == 1
        with CopyWriter(copy_path, opening[0], still) if copy_path else nullcontext() as writer:
            last_beat = -1
            for frame in chain(opening, frames):
                times.append(frame.time)
                beat = int(frame.time * RATE + 1e-6)
                for kept in meter.watch(frame, beat > last_beat, frame.number in keep):
                    if writer:
                        writer.add(kept)
                    samples.append(kept.number)
                    progress(frame.time, source.declared_seconds)
                last_beat = beat
    return Footage(
        source=printable(path.absolute()),
        width=size[0],
        height=size[1],
        frames=len(times),
        clock=clock_knots(times),
        samples=tuple(samples),
        segments=find_segments(times, meter.cuts(), meter.speeds, meter.stirs),
        keyframes=(),
        flaws=tuple(source.flaws),
    )


def outline(path: Path) -> Footage:
    """Size and clock in a moment, from one frame and the stamps of the others.

    It can differ from what `ingest` finds where a file is damaged or has no stamps.
    """
    with open_source(path) as source:
        width, height = next(source.frames()).size
    with open_source(path) as source:
        times = source.stamps()
    return Footage(
        source=printable(path.absolute()),
        width=width,
        height=height,
        frames=len(times),
        clock=clock_knots(times),
        samples=(),
        segments=(),
        keyframes=(),
    )


def clock_knots(times: Sequence[float]) -> tuple[tuple[int, float], ...]:
    """Few enough (frame, time) pairs to store, between which time is linear to a millisecond."""
    knots = [0]
    low, high = -math.inf, math.inf
    for frame in range(1, len(times)):
        if not low <= (times[frame] - times[knots[-1]]) / (frame - knots[-1]) <= high:
            knots.append(frame - 1)
            low, high = -math.inf, math.inf
        rise, run = times[frame] - times[knots[-1]], frame - knots[-1]
        low = max(low, (rise - CLOCK_TOLERANCE) / run)
        high = min(high, (rise + CLOCK_TOLERANCE) / run)
    return tuple((frame, round(times[frame], 9)) for frame in sorted({*knots, len(times) - 1}))
