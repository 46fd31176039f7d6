"""Writing every frame of a video as an MP4 that browsers play."""

import errno
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from ..memory.footage import Footage
from .container import open_stream
from .copy_writer import BT_709
from .reader import Pixels, first_frame

TICKS_PER_SECOND = 90_000
BROWSERS_PLAY = "h264", "yuv420p"
ENCODING = {"preset": "veryfast", "crf": "21", "bf": "0"}


def true_times(footage: Footage) -> list[float]:
    """When each frame begins, and when the last one ends."""
    frames, seconds = zip(*footage.clock, strict=True)
    times: list[float] = np.interp(range(footage.frames), frames, seconds).tolist()
    return [*times, times[-1] + 1 / footage.rate]


def is_plain_movie(path: Path, footage: Footage) -> bool:
    """Whether every player shows this file's frames as we number them, at a steady rate."""
    if path.is_dir() or footage.flaws or footage.stored_size or len(footage.clock) != 2:
        return False
    with open_stream(path) as (container, stream):
        usual = "mp4" in container.format.name and (stream.name, stream.pix_fmt) == BROWSERS_PLAY
        whole = stream.frames == footage.frames and not stream.start_time
    return usual and whole and first_frame(path).is_plain


def write_movie(path: Path, pictures: Iterable[Pixels], times: Sequence[float]) -> None:
    """Picture n is shown from `times[n]` until `times[n + 1]`. A failure is an OSError."""
    try:
        _encode(path, pictures, [round(time * TICKS_PER_SECOND) for time in times])
    except av.FFmpegError as error:
        raise OSError(error.errno or errno.EIO, error.strerror) from error


def _encode(path: Path, pictures: Iterable[Pixels], ticks: list[int]) -> None:
    rate = Fraction((len(ticks) - 1) * TICKS_PER_SECOND, ticks[-1]).limit_denominator(1001)
    tick, scaler = Fraction(1, TICKS_PER_SECOND), VideoReformatter()
    with av.open(f"file:{path}", "w", "mp4", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("libx264", rate=rate or 1, options=ENCODING)
        stream.pix_fmt, stream.codec_context.time_base = "yuv420p", tick
        stream.codec_context.colorspace = BT_709
        for number, picture in enumerate(pictures):
            height, width = picture.shape[:2]
            if height % 2 or width % 2:  # 4:2:0 chroma needs even sides.
                even = width + width % 2, height + height % 2
                picture = np.asarray(cv2.resize(picture, even), np.uint8)
            if number == 0:
                stream.height, stream.width = picture.shape[:2]
            frame = scaler.reformat(
                av.VideoFrame.from_ndarray(picture, "rgb24"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                threads=1,
            )
            frame.pts, frame.time_base = ticks[number], tick
            frame.duration = ticks[number + 1] - ticks[number]
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
