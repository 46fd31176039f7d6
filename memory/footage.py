"""What the memory knows of the video itself: size, clock, segments and keyframes."""

from bisect import bisect_left, bisect_right
from functools import partial
from itertools import pairwise

from .record import Record
from .sampling import Sampling

STILL_RATE = 25.0
"""Frames a second for a picture, where a format asks for a rate."""


class Segment(Record):
    """A stretch of one shot that is either moving or stable. `end` is inclusive."""

    start: int
    end: int
    shot: int
    dynamic: bool
    still: bool = False
    """Whether it is stable and not even a small part of the picture changes."""


class Footage(Record):
    source: str
    """Where the file was when the session began."""
    width: int
    height: int
    frames: int
    clock: tuple[tuple[int, float], ...]
    """(frame, seconds) wherever the frame rate changes; time is linear in between."""
    samples: tuple[int, ...]
    """The source frames that the working copy holds, in its order."""
    segments: tuple[Segment, ...]
    keyframes: tuple[int, ...]
    flaws: tuple[str, ...] = ()
    """What is wrong with the file, such as that it ends early."""
    fingerprint: str = ""
    """A digest of the file's bytes. Empty in a session of format 1."""
    stored_size: tuple[int, int] | None = None
    """For an anamorphic video, its size before the pixels are widened."""
    sampling: Sampling | None = None
    """Which frames the user's annotations speak for."""

    @property
    def rate(self) -> float:
        """Frames a second, on average."""
        last, seconds = self.clock[-1]
        return last / seconds if seconds else STILL_RATE

    @property
    def fastest_rate(self) -> float:
        rates = ((b - a) / (end - start) for (a, start), (b, end) in pairwise(self.clock))
        return max(rates, default=STILL_RATE)

    def position_at(self, seconds: float) -> float:
        """The inverse of `time_of`, in fractions of a frame. It runs on past the last frame."""
        if len(self.clock) == 1:
            return seconds * STILL_RATE
        after = bisect_right(self.clock, seconds, 1, len(self.clock) - 1, key=lambda knot: knot[1])
        (first, start), (last, end) = self.clock[after - 1 : after + 1]
        return first + (last - first) * (seconds - start) / (end - start)

    def time_of(self, frame: int) -> float:
        if len(self.clock) == 1:
            return frame / STILL_RATE
        after = bisect_right(self.clock, frame, 1, len(self.clock) - 1, key=lambda knot: knot[0])
        (first, start), (last, end) = self.clock[after - 1 : after + 1]
        return round(start + (end - start) * (frame - first) / (last - first), 3)

    def segment_of(self, frame: int) -> Segment:
        return self.segments[bisect_right(self.segments, frame, 1, key=lambda s: s.start) - 1]

    def samples_between(self, start: int, end: int) -> tuple[int, ...]:
        return self.samples[bisect_left(self.samples, start) : bisect_right(self.samples, end)]

    def keyframes_between(self, start: int, end: int) -> tuple[int, ...]:
        keyframes = self.keyframes
        return keyframes[bisect_left(keyframes, start) : bisect_right(keyframes, end)]

    def is_keyframe(self, frame: int) -> bool:
        return bool(self.keyframes_between(frame, frame))

    def keyframes_beside(self, frame: int, seconds: float | None) -> tuple[int, ...]:
        """Those of the window that a frame is in. Without `seconds` the video is one window."""
        if not seconds:
            return self.keyframes
        window = partial(self.window_of, seconds=seconds)
        first = bisect_left(self.keyframes, window(frame), key=window)
        return self.keyframes[first : bisect_right(self.keyframes, window(frame), key=window)]

    def nearest_sample(self, frame: int) -> int:
        after = bisect_left(self.samples, frame)
        return min(self.samples[max(after - 1, 0) : after + 1], key=lambda s: abs(s - frame))

    def window_of(self, frame: int, seconds: float) -> int:
        """Which window of about `seconds` a frame is in. Windows are equal, so none is a stub."""
        duration = self.time_of(self.frames - 1)
        count = max(round(duration / seconds), 1)
        return min(int(self.time_of(frame) / duration * count), count - 1) if duration else 0
