"""The upright H.264 copy, a few frames a second, that all later reading uses.

decord seeks wrongly, and silently, in many files that people really have (edit lists, MPEG-TS,
AVI with B-frames). It is right on a copy that we wrote ourselves, and browsers play that too.
"""

import io
import threading
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer

from ..memory.errors import ImpactCycleError
from ..memory.footage import Footage
from .copy_writer import RATE
from .exact_frames import ExactFrames
from .frame_index import FrameIndex
from .reader import Pixels
from .recovery import find_source, remake_copy, source_is_gone

CACHE_BYTES, CACHE_FRAMES = 200_000_000, 48
BATCH_BYTES = 50_000_000
STEPS_BACK = 8


class WorkingCopy:
    """Random access by source frame number, at the source's upright size."""

    def __init__(self, path: Path, footage: Footage) -> None:
        self.path = path
        self.footage = footage
        self._recent: dict[int, Pixels] = {}
        frame_bytes = footage.width * footage.height * 3
        self._capacity = min(max(CACHE_BYTES // frame_bytes, 1), CACHE_FRAMES)
        self._batch = max(BATCH_BYTES // frame_bytes, 1)
        self._container: InputContainer | None = None
        self._size_when_opened = 0
        self._exact: ExactFrames | None = None
        self._lock, self._exact_lock = threading.RLock(), threading.RLock()

    def frame(self, number: int) -> Pixels:
        """The frame itself if the copy holds it, and otherwise the nearest that it does."""
        return self.frames([number])[0]

    def frames(self, numbers: Sequence[int]) -> list[Pixels]:
        wanted = [self.footage.nearest_sample(number) for number in numbers]
        with self._lock:
            self._recent |= self.scan(sorted(set(wanted) - self._recent.keys()))
            found = {number: self._recent.pop(number) for number in set(wanted)}
            self._recent = dict(list((self._recent | found).items())[-self._capacity :])
        return [found[number] for number in wanted]

    def scan(self, samples: Sequence[int]) -> Iterator[tuple[int, Pixels]]:
        """Frames that the copy holds, in rising order. None is kept, so they may be many."""
        size = self.footage.width, self.footage.height
        for at in range(0, len(samples), self._batch):
            numbers = samples[at : at + self._batch]
            for number, pixels in zip(numbers, self._decode(numbers), strict=True):
                yield number, np.asarray(cv2.resize(pixels, size), dtype=np.uint8)

    def _decode(self, numbers: Sequence[int]) -> Pixels:
        import decord  # Loads an FFmpeg of its own, which commands without pictures can spare.

        positions = [bisect_left(self.footage.samples, number) for number in numbers]
        try:
            with self._lock:
                self.playable()
                excerpt, places = self._excerpt(positions)
            # An idle reader keeps decoding ahead, a gigabyte in seconds, so none outlives this.
            batch = decord.VideoReader(excerpt, num_threads=1).get_batch(places)
        except (av.FFmpegError, decord.DECORDError, RuntimeError, IndexError) as error:
            raise ImpactCycleError(
                f"the session's working copy is damaged: delete {self.path}, and it is made "
                "again from the video"
            ) from error
        return np.asarray(batch.asnumpy())

    def exact_frame(self, number: int) -> Pixels:
        """The frame that the file numbers so, and never a neighbour."""
        return self._exactly(number, STEPS_BACK)

    def exact_frames(self, numbers: Iterable[int]) -> Iterator[tuple[int, Pixels]]:
        """Quickest in rising order."""
        return ((number, self._exactly(number, 0)) for number in numbers)

    def _exactly(self, number: int, behind: int) -> Pixels:
        with self._exact_lock:
            why = self.why_not_exact()
            if self._exact:
                return self._exact.frame(number, behind)
        if self.footage.nearest_sample(number) == number:
            return self.frame(number)
        raise ImpactCycleError(f"frame {number} cannot be shown. {why}")

    def why_not_exact(self) -> str | None:
        """None if every frame can be had. The video is looked for anew until it is found."""
        with self._exact_lock:
            if self._exact is None and (source := find_source(self.path, self.footage)):
                self._exact = ExactFrames(source, self.footage, FrameIndex.load(self.path))
        if self._exact or len(self.footage.samples) == self.footage.frames:
            return None
        return f"The session holds only a few frames a second, and {source_is_gone(self.footage)}"

    def playable(self) -> Path:
        """The copy's file, made again from the video if it is missing or cut short."""
        with self._lock:
            if self._container is None or self._size() != self._size_when_opened:
                if not (whole := self._open_if_whole()):
                    remake_copy(self.path, self.footage)
                self._container = whole or av.open(f"file:{self.path}", "r")
                self._size_when_opened = self._size()
        return self.path

    def _size(self) -> int:
        return self.path.stat().st_size if self.path.is_file() else 0

    def _open_if_whole(self) -> InputContainer | None:
        with suppress(av.FFmpegError, OSError, IndexError):
            container = av.open(f"file:{self.path}", "r")
            index, frames = container.streams.video[0].index_entries, len(self.footage.samples)
            if index[frames - 1].pos + index[frames - 1].size <= self._size():
                return container
        return None

    def _excerpt(self, positions: list[int]) -> tuple[io.BytesIO, list[int]]:
        """A video of just the packets that these frames need, and their places in it.

        decord reads all of a file when it opens it, which for an hour costs more than the frames.
        """
        assert self._container
        stream = self._container.streams.video[0]
        index = stream.index_entries
        groups: dict[int, list[int]] = {}
        for position in positions:
            groups.setdefault(index.search_timestamp(index[position].timestamp), []).append(
                position
            )
        excerpt, places, written = io.BytesIO(), [], 0
        with av.open(excerpt, "w", "mp4") as output:
            target = output.add_stream_from_template(stream)
            for first, wanted in groups.items():
                places += [written + position - first for position in wanted]
                self._container.seek(index[first].timestamp, stream=stream)
                for packet in islice(self._container.demux(stream), wanted[-1] - first + 1):
                    packet.stream, packet.time_base = target, Fraction(1, RATE)
                    packet.pts, packet.dts, packet.duration = written, written, 1
                    output.mux(packet)
                    written += 1
        excerpt.seek(0)
        return excerpt, places
