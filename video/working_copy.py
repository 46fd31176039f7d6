"""The upright H.264 copy, a few frames a second, that all later reading uses.

decord seeks wrongly, and silently, in many files that people really have (edit lists, MPEG-TS,
AVI with B-frames). It is right on a copy that we wrote ourselves, and browsers play that too.
"""

import threading
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ..memory.errors import ImpactCycleError
from ..memory.footage import Footage
from .reader import Pixels

CACHE_BYTES = 200_000_000


class WorkingCopy:
    """Random access by source frame number, at the source's upright size."""

    def __init__(self, path: Path, footage: Footage) -> None:
        self.path = path
        self.footage = footage
        self._position = {frame: position for position, frame in enumerate(footage.samples)}
        self._recent: dict[int, Pixels] = {}
        self._capacity = max(CACHE_BYTES // (footage.width * footage.height * 3), 1)
        self._lock = threading.Lock()

    def frame(self, number: int) -> Pixels:
        """The frame itself if the copy holds it, and otherwise the nearest that it does."""
        return self.frames([number])[0]

    def frames(self, numbers: Sequence[int]) -> list[Pixels]:
        wanted = [self.footage.nearest_sample(number) for number in numbers]
        with self._lock:
            self._recent |= self._decode(sorted(set(wanted) - self._recent.keys()))
            found = [self._recent[number] for number in wanted]
            self._recent = dict(list(self._recent.items())[-self._capacity :])
        return found

    def _decode(self, numbers: list[int]) -> dict[int, Pixels]:
        if not numbers:
            return {}
        if not self.path.is_file():
            raise ImpactCycleError(f"the session's working copy is missing: {self.path}")
        import decord  # Loads an FFmpeg of its own, which commands without pictures can spare.

        # An idle reader keeps decoding ahead, a gigabyte in seconds, so none outlives this call.
        reader = decord.VideoReader(str(self.path), num_threads=1)
        batch = reader.get_batch([self._position[number] for number in numbers]).asnumpy()
        del reader
        size = self.footage.width, self.footage.height
        return {
            number: np.asarray(cv2.resize(pixels, size), dtype=np.uint8)
            for number, pixels in zip(numbers, batch, strict=True)
        }
