"""The upright H.264 copy, a few frames a second, that all later reading uses.

decord seeks wrongly, and silently, in many files that people really have (edit lists, MPEG-TS,
AVI with B-frames). It is right on a copy that we wrote ourselves, and browsers play that too.
"""

import io
import threading
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from ..memory.errors import ImpactCycleError
from ..memory.footage import Footage
from ..memory.geometry import Box
from .copy_writer import RATE
from .reader import Pixels

CACHE_BYTES, CACHE_FRAMES = 200_000_000, 48
BATCH_BYTES = 50_000_000


class WorkingCopy:
    """Random access by source frame number, at the source's upright size."""

    def __init__(self, path: Path, footage: Footage) -> None:
        self.path = path
        self.footage = footage
        self.looks: dict[tuple[int, Box], NDArray[np.float32]] = {}
        """What `appearance_at` has worked out, a kilobyte each."""
        self._recent: dict[int, Pixels] = {}
        frame_bytes = footage.width * footage.height * 3
        self._capacity = min(max(CACHE_BYTES // frame_bytes, 1), CACHE_FRAMES)
        self._batch = max(BATCH_BYTES // frame_bytes, 1)
        self._lock = threading.RLock()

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
        if not self.path.is_file():
            raise ImpactCycleError(f"the session's working copy is missing: {self.path}")
        import decord  # Loads an FFmpeg of its own, which commands without pictures can spare.

        with self._lock:
            excerpt, places = self._excerpt([bisect_left(self.footage.samples, n) for n in numbers])
        # An idle reader keeps decoding ahead, a gigabyte in seconds, so none outlives this call.
        return np.asarray(decord.VideoReader(excerpt, num_threads=1).get_batch(places).asnumpy())

    @cached_property
    def _container(self) -> InputContainer:
        return av.open(f"file:{self.path}", "r")

    def _excerpt(self, positions: list[int]) -> tuple[io.BytesIO, list[int]]:
        """A video of just the packets that these frames need, and their places in it.

        decord reads all of a file when it opens it, which for an hour costs more than the frames.
        """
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
