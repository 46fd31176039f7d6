"""Writing the working copy."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction
from glob import escape
from pathlib import Path
from typing import Self
from uuid import uuid4

import av
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from .reader import SMALL_PIXELS, SourceFrame

LONGEST_SIDE = 1920
SHORTEST_SIDE = 32
"""decord fails on a narrower picture."""
TICKS_PER_SECOND = 1000
RATE = 5
STILL_CRF, SMALL_CRF, LARGE_CRF = 10, 23, 26
BITS_PER_PIXEL = 0.22
"""The most that a large picture takes on average: 1 Mbit/s at 720p."""
BT_709, SMPTE_170M = 1, 6
BACKLOG = 4
"""Frames that may wait for the encoder."""


def _encoder_options(pixels: int, still: bool, large: bool) -> dict[str, object]:
    # One thread gives the same pixels on every machine, so that cached replies are found again.
    options: dict[str, object] = {"g": "25", "bf": "0", "threads": "1"}
    if still:
        return options | {"preset": "veryfast", "crf": str(STILL_CRF)}
    if not large:
        # With AVX-512, x264 otherwise varies from run to run at some widths.
        steady = "cpu-independent=1"
        return options | {"preset": "veryfast", "crf": str(SMALL_CRF), "x264-params": steady}
    kilobits = round(pixels * BITS_PER_PIXEL * RATE / 1000)
    # At a constant rate the allowance is per frame, so annotated frames in a row are not starved.
    limit = f"vbv-maxrate={kilobits}:vbv-bufsize={2 * kilobits}:force-cfr=1"
    return options | {"preset": "ultrafast", "crf": str(LARGE_CRF), "x264-params": limit}


class CopyWriter:
    """Encodes on a thread of its own, while the caller reads on."""

    def __init__(self, path: Path, first: SourceFrame, still: bool) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        # After a lost lock, two machines may write one session's copy at once.
        self._path, self._partial = path, path.with_name(f".{path.stem}.{uuid4().hex}")
        scale = min(1.0, LONGEST_SIDE / max(first.size))
        # 4:2:0 chroma needs even sides.
        width, height = (max(round(side * scale / 2) * 2, SHORTEST_SIDE) for side in first.size)
        self._size = width, height
        self._large = not still and width * height > SMALL_PIXELS
        bt_709 = self._large and first.stored.colorspace == BT_709
        self._matrix = Colorspace.ITU709 if bt_709 else Colorspace.ITU601
        self._container = av.open(
            f"file:{self._partial}", "w", "mp4", options={"movflags": "faststart"}
        )
        self._stream = self._container.add_stream("libx264", rate=RATE)
        self._stream.width, self._stream.height = self._size
        self._stream.pix_fmt = "yuv420p"
        self._stream.codec_context.time_base = Fraction(1, TICKS_PER_SECOND)
        # Named, or a browser guesses another matrix for large pictures than decord does.
        self._stream.codec_context.colorspace = BT_709 if bt_709 else SMPTE_170M
        self._stream.options = _encoder_options(width * height, still, self._large)
        self._tick = -1
        self._scaler = VideoReformatter()
        self._encoder = ThreadPoolExecutor(1)
        self._waiting: deque[Future[None]] = deque()

    def add(self, frame: SourceFrame) -> None:
        """The frame is the writer's from here on."""
        if self._large and frame.is_plain:  # The way through RGB costs as much as encoding.
            pixels = frame.stored
        else:
            pixels = av.VideoFrame.from_ndarray(frame.upright(*self._size), "rgb24")
        picture = self._scaler.reformat(
            pixels,
            *self._size,
            "yuv420p",
            dst_colorspace=self._matrix,
            dst_color_range=ColorRange.MPEG if pixels.color_range == ColorRange.JPEG else None,
            threads=1,
        )
        self._tick = max(round(frame.time * TICKS_PER_SECOND), self._tick + 1)
        picture.pts, picture.time_base = self._tick, Fraction(1, TICKS_PER_SECOND)
        picture.pict_type = PictureType.NONE
        self._waiting.append(self._encoder.submit(self._encode, picture))
        if len(self._waiting) > BACKLOG:
            self._waiting.popleft().result()

    def _encode(self, picture: av.VideoFrame | None) -> None:
        self._container.mux(self._stream.encode(picture))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        whole = False
        try:
            self._encoder.shutdown()
            if error is None:
                for encoded in self._waiting:
                    encoded.result()
                self._encode(None)
                self._container.close()
                self._partial.replace(self._path)
                whole = True
                # What a killed writer left. One that is still at work fails, having lost its lock.
                for stale in self._path.parent.glob(f".{escape(self._path.stem)}.*"):
                    stale.unlink(missing_ok=True)
        finally:
            if not whole:  # Half a copy is of no use, and may be what filled the disk.
                with suppress(av.FFmpegError):
                    self._container.close()
                self._partial.unlink(missing_ok=True)
