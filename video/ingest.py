"""The one pass over the user's file: clock, cuts, motion and the working copy."""

import math
from array import array
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

from ..memory.errors import printable
from ..memory.footage import Footage
from ..memory.record import Json
from .copy_writer import RATE, CopyWriter
from .fingerprint import fingerprint
from .frame_index import FrameIndex
from .kept_source import keeping
from .motion import MotionMeter
from .reader import SourceFrame, first_frame, open_source
from .segments import find_segments

CLOCK_TOLERANCE = 0.001


def ingest(
    path: Path,
    copy_path: Path | None,
    keep: Collection[int] = (),
    progress: Callable[[float, float | None], None] = lambda done, total: None,
    fps: float | None = None,
) -> Footage:
    """Describe the video. With a path, write its working copy, with the frames of `keep` in it."""
    times, index = array("d"), FrameIndex()
    samples: list[int] = []
    unkept: list[str] = []
    with open_source(path, fps) as source, ExitStack() as writing:
        frames = source.frames()
        opening = list(islice(frames, 2))
        described, meter, writer = _describe(path, opening[0]), MotionMeter(opening[0]), None
        if copy_path:
            writing.enter_context(keeping(path, copy_path, unkept))
            writer = writing.enter_context(CopyWriter(copy_path, opening[0], len(opening) == 1))
        last_beat = -1
        for frame in chain(opening, frames):
            times.append(frame.time)
            index.add(frame)
            beat = int(frame.time * RATE + 1e-6)
            for kept in meter.watch(frame, beat > last_beat, frame.number in keep):
                if writer:
                    writer.add(kept)
                samples.append(kept.number)
                progress(frame.time, source.declared_seconds)
            last_beat = beat
    if copy_path:
        index.save(copy_path)
    return Footage(
        **described,
        fingerprint=fingerprint(path),
        frames=len(times),
        clock=clock_knots(times),
        samples=tuple(samples),
        segments=find_segments(times, meter.cuts(), meter.speeds, meter.stirs),
        keyframes=(),
        flaws=(*source.flaws, *unkept),
    )


def outline(path: Path, fps: float | None = None) -> Footage:
    """Size and clock in a moment, from one frame and the stamps of the others.

    It can differ from what `ingest` finds where a file is damaged or has no stamps.
    """
    described = _describe(path, first_frame(path, fps))
    with open_source(path, fps) as source:
        times = source.stamps()
    return Footage(
        **described,
        frames=len(times),
        clock=clock_knots(times),
        samples=(),
        segments=(),
        keyframes=(),
    )


def _describe(path: Path, first: SourceFrame) -> Json:
    return {
        "source": printable(path.absolute()),
        "width": first.size[0],
        "height": first.size[1],
        "stored_size": None if first.stored_size == first.size else first.stored_size,
    }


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
