"""The upright H.264 copy, a few frames a second, that all later reading uses.

decord seeks wrongly, and silently, in many files that people really have (edit lists, MPEG-TS,
AVI with B-frames). It is right on a copy that we wrote ourselves, and browsers play that too.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np
from av.video.reformatter import Colorspace

from ..memory.errors import ImpactCycleError
from ..memory.footage import Footage
from .reader import Pixels, SourceFrame

LONGEST_SIDE = 1920
SHORTEST_SIDE = 32
"""decord fails on a narrower picture."""
TICKS_PER_SECOND = 1000
VIDEO_CRF, STILL_CRF = 23, 10
CACHE_BYTES = 200_000_000
SMPTE_170M = 6


class CopyWriter:
    def __init__(self, path: Path, size: tuple[int, int], still: bool) -> None:
        self._path = path
        scale = min(1.0, LONGEST_SIDE / max(size))
        # 4:2:0 chroma needs even sides.
        self._width, self._height = (
            max(round(side * scale / 2) * 2, SHORTEST_SIDE) for side in size
        )
        self._container = av.open(f"file:{path}", "w", "mp4", options={"movflags": "faststart"})
        self._stream = self._container.add_stream("libx264", rate=5)
        self._stream.width, self._stream.height = self._width, self._height
        self._stream.pix_fmt = "yuv420p"
        self._stream.codec_context.time_base = Fraction(1, TICKS_PER_SECOND)
        # Named, or a browser guesses another matrix for large pictures than decord does.
        self._stream.codec_context.colorspace = SMPTE_170M
        self._stream.options = {
            "preset": "veryfast",
            "crf": str(STILL_CRF if still else VIDEO_CRF),
            "g": "25",
            "bf": "0",
            # The same pixels on every machine, so that cached replies are found again.
            "threads": "1",
        }
        self._tick = -1

    def add(self, frame: SourceFrame) -> None:
        pixels = av.VideoFrame.from_ndarray(frame.upright(self._width, self._height), "rgb24")
        picture = pixels.reformat(format="yuv420p", dst_colorspace=Colorspace.ITU601)
        self._tick = max(round(frame.time * TICKS_PER_SECOND), self._tick + 1)
        picture.pts, picture.time_base = self._tick, Fraction(1, TICKS_PER_SECOND)
        self._container.mux(self._stream.encode(picture))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        whole = False
        try:
            if error is None:
                self._container.mux(self._stream.encode())
                self._container.close()
                whole = True
        finally:
            if not whole:  # Half a copy is of no use, and may be what filled the disk.
                with suppress(av.FFmpegError):
                    self._container.close()
                self._path.unlink(missing_ok=True)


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
