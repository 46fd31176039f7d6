"""The user's file as upright frames with true times. The only place that opens it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream
from numpy.typing import NDArray

from ..memory.errors import InputError

Pixels = NDArray[np.uint8]
"""Height x width x RGB."""

# FFmpeg would happily draw a text file as a terminal animation.
TEXT_CODECS = {"ansi", "bintext", "idf", "xbin"}


@dataclass(frozen=True)
class SourceFrame:
    number: int
    time: float
    stored: av.VideoFrame
    pixel_aspect: float

    @property
    def _quarter_turns(self) -> int:
        return round(self.stored.rotation / 90) % 4

    @property
    def size(self) -> tuple[int, int]:
        """Width and height as a player shows the frame."""
        width, height = round(self.stored.width * self.pixel_aspect), self.stored.height
        return (height, width) if self._quarter_turns % 2 else (width, height)

    def upright(self, width: int, height: int) -> Pixels:
        if self._quarter_turns % 2:
            width, height = height, width
        pixels = self.stored.to_ndarray(
            width=width, height=height, format="rgb24", interpolation="AREA"
        )
        return np.ascontiguousarray(np.rot90(pixels, self._quarter_turns), dtype=np.uint8)


class Source:
    def __init__(self, path: Path, container: InputContainer, stream: VideoStream) -> None:
        self.path = path
        self._container = container
        self._stream = stream

    @property
    def declared_seconds(self) -> float | None:
        """What the header says. Good for a progress bar and nothing else."""
        return self._container.duration / av.time_base if self._container.duration else None

    def frames(self) -> Iterator[SourceFrame]:
        self._stream.thread_type = "AUTO"
        step = 1 / float(self._stream.guessed_rate or 25)
        pixel_aspect = float(self._stream.sample_aspect_ratio or 1)
        origin, time = 0.0, -step
        for number, frame in enumerate(self._container.decode(self._stream)):
            if number == 0:
                origin = frame.time or 0.0
            stamp = None if frame.time is None else frame.time - origin
            # Raw streams have no stamps, and AVI with B-frames has them out of order.
            time = stamp if stamp is not None and stamp > time else time + step
            yield SourceFrame(number, time, frame, pixel_aspect)


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    if not path.is_file():
        raise InputError(
            f"{path} is a folder, not a file" if path.is_dir() else f"{path}: no such file"
        )
    try:
        with av.open(str(path.resolve())) as container:
            streams = [
                stream
                for stream in container.streams.video
                if not stream.disposition & Disposition.attached_pic
                and stream.codec_context is not None
                and stream.codec_context.name not in TEXT_CODECS
            ]
            if not streams:
                raise InputError(f"{path} is not a video or a picture: it has no video stream")
            yield Source(path, container, streams[0])
    except av.InvalidDataError as error:
        raise InputError(f"{path} is not a video or a picture: {error.strerror}") from error


def check_readable(path: Path) -> None:
    """Refuse a file that gives no frame, before any session is made for it."""
    with open_source(path) as source:
        if next(source.frames(), None) is None:
            raise InputError(f"{path} is not a video or a picture: it holds no frame")
