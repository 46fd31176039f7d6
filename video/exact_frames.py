"""Any frame of the user's file, exactly the one that ingest numbered so."""

import weakref
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import count, pairwise
from pathlib import Path

import av
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from ..memory.errors import ImpactCycleError, InputError
from ..memory.footage import Footage
from .container import open_stream
from .frame_folder import FrameFolder
from .frame_index import FrameIndex
from .reader import Pixels, Scalers, SourceFrame, first_frame

CACHE_BYTES, CACHE_FRAMES = 100_000_000, 60
LAYERED_CODECS = ("h264", "hevc")
"""These have frames that no other is made from, which a jump need not decode."""


class ExactFrames:
    """Not for several threads at once."""

    def __init__(self, source: Path, footage: Footage, index: FrameIndex | None) -> None:
        self._source, self._footage, self._given_index = source, footage, index
        self._size = footage.width, footage.height
        decoded_bytes = footage.width * footage.height * 3 // 2
        self._capacity = min(max(CACHE_BYTES // decoded_bytes, 1), CACHE_FRAMES)
        self._recent: dict[int, av.VideoFrame] = {}
        self._scalers: Scalers = defaultdict(VideoReformatter)
        self._open = ExitStack()
        weakref.finalize(self, self._open.close)
        self._reading: tuple[InputContainer, VideoStream] | None = None
        self._decoding: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._position = -1
        """The frame that the decoder gave last."""
        self._needed_from = [0]
        """Shared with the decoder, which must not hold on to this object."""

    def frame(self, number: int, behind: int = 0) -> Pixels:
        """Up to `behind` frames before it are kept at hand too, for a person who steps back."""
        if not 0 <= number < self._footage.frames:
            raise InputError(f"there is no frame {number}: the last is {self._footage.frames - 1}")
        if self._pictures:
            return first_frame(self._pictures[number]).upright(*self._size)
        if number not in self._recent:
            self._needed_from[0] = max(number - behind, 0)
            if not any(self._reach(number) for _ in self._approaches(number)):
                raise ImpactCycleError(f"frame {number} of {self._source} cannot be decoded")
        shown = SourceFrame(number, 0, self._recent[number], self._first.display, self._scalers)
        return shown.upright(*self._size)

    @cached_property
    def _pictures(self) -> list[Path]:
        return FrameFolder.at(self._source).files if self._source.is_dir() else []

    @cached_property
    def _first(self) -> SourceFrame:
        return first_frame(self._source)

    @cached_property
    def _index(self) -> FrameIndex:
        return self._given_index or FrameIndex.of_packets(self._source)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return self._index.numbers(self._footage.frames)

    @cached_property
    def _stamps_rise(self) -> bool:
        return all(a < b for a, b in pairwise(self._index.stamps))

    def _approaches(self, number: int) -> Iterator[None]:
        """Puts the decoder ever further before the frame: a seek may land past its aim."""
        starts = self._index.starts if self._numbers else []
        at = bisect_right(starts, number) - 1
        start = starts[at] if at >= 0 else 0
        if self._reading and start - 1 <= self._position < number:
            yield
        for back in (0, 1, 3):
            if at - back > 0:
                with suppress(av.FFmpegError):
                    self._begin(starts[at - back])
                    yield
        self._begin(0)
        yield

    def _begin(self, start: int) -> None:
        if not (start and self._reading):
            self._open.close()
            self._reading = self._open.enter_context(open_stream(self._source))
            self._reading[1].thread_type = "AUTO"
        container, stream = self._reading
        stamps = self._index.stamps
        if start:
            container.seek(stamps[start], stream=stream)
        may_skip = self._numbers and stream.name in LAYERED_CODECS and self._stamps_rise
        needed_from, ends_early = self._needed_from, bool(self._footage.flaws)

        def decoded() -> Iterator[av.VideoFrame]:
            codec, whole = stream.codec_context, not start
            with suppress(av.FFmpegError, OSError):  # A file that is cut short.
                for packet in container.demux(stream):
                    # Frames decoded from the middle of a group would be smeared.
                    whole = whole or packet.is_keyframe
                    if not (whole and packet.size):
                        continue
                    early = (
                        may_skip and packet.pts is not None and packet.pts < stamps[needed_from[0]]
                    )
                    codec.skip_frame = "NONREF" if early else "DEFAULT"
                    if not (packet.is_corrupt and ends_early):
                        with suppress(av.FFmpegError):
                            yield from codec.decode(packet)
            yield from codec.decode(None)

        self._position = start - 1
        self._decoding = _numbered(decoded(), self._numbers, bool(start))

    def _reach(self, number: int) -> bool:
        with suppress(av.FFmpegError):
            for position, frame in self._decoding:
                self._position = position
                self._recent.pop(position, None)
                self._recent[position] = frame
                if len(self._recent) > self._capacity:
                    del self._recent[next(iter(self._recent))]
                if position >= number:
                    break
        return number in self._recent


def _numbered(
    frames: Iterator[av.VideoFrame], numbers: dict[int, int], after_a_seek: bool
) -> Iterator[tuple[int, av.VideoFrame]]:
    """By their stamps, or else by counting. What is shown before a group's start may be smeared."""
    if not numbers:
        yield from zip(count(), frames)
        return
    for frame in frames:
        after_a_seek = after_a_seek and not frame.key_frame
        if not after_a_seek and frame.pts in numbers:
            yield numbers[frame.pts], frame
