"""Opening the user's file: one local file with a picture in it, within the limits."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from ..memory import limits
from ..memory.errors import InputError, printable

# FFmpeg would happily draw a text file as a terminal animation.
TEXT_CODECS = {"ansi", "bintext", "idf", "xbin"}
JPEG = b"\xff\xd8\xff"
PLAYLIST = re.compile(rb"\W*(EXTM3U|ffconcat|playlist\]|v=0\s|(xml[^>]*>\W*)?MPD)", re.IGNORECASE)
URL = re.compile(r"(^|/)[a-z][a-z0-9+]+:/", re.IGNORECASE)


def check_size(width: int, height: int) -> None:
    if width * height > limits.PIXELS or max(width, height) > limits.SIDE:
        raise InputError(
            f"a picture of {width}x{height} is too large: the limit is "
            f"{limits.PIXELS:,} pixels, and {limits.SIDE:,} a side"
        )


def check_length(seconds: float, frames: int) -> None:
    limits.at_most(limits.VIDEO_HOURS, seconds / 3600, "hours of video")
    limits.at_most(limits.FRAMES, frames, "frames")


@contextmanager
def named(path: Path) -> Iterator[None]:
    """Whatever is refused meanwhile is refused by the file's name."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(printable(path)):
            raise
        raise InputError(f"{printable(path)}: {error}") from error


@contextmanager
def open_stream(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    with named(path), _open_file(path) as file, _open_container(file) as container:
        yield container, _main_stream(container)


def _open_file(path: Path) -> io.FileIO:
    try:
        if path.is_dir():
            raise InputError("it is a folder, not a file")
        if not path.exists():
            url = URL.search(path.as_posix())
            raise InputError("a URL is not read: download the file" if url else "no such file")
        if not path.is_file():
            raise InputError("it is a device or a pipe, not a file")
        if not (size := path.stat().st_size):
            raise InputError("the file is empty")
        limits.check_bytes(limits.VIDEO_BYTES, size)
        file = io.FileIO(path)
    except OSError as error:
        raise InputError(str(error.strerror)) from error
    # FFmpeg is not told the name, in which it would find patterns (%d) and protocols (concat:).
    file.name = "video"
    return file


def _open_container(file: io.FileIO) -> InputContainer:
    start = file.read(256)
    file.seek(0)
    if PLAYLIST.match(start):
        raise InputError("a playlist is not read: give the video file itself")
    try:
        return av.open(
            file,
            "r",
            # A phone's JPEG may go on with a second picture or a clip, which misleads the guess.
            format="jpeg_pipe" if start.startswith(JPEG) else None,
            # With no protocol allowed, nothing in the file can open another file or an address.
            container_options={"protocol_whitelist": "none"},
            options={"max_pixels": str(limits.PIXELS)},
            metadata_errors="replace",
        )
    except (av.FFmpegError, OSError) as error:
        if start[4:8] == b"ftyp":
            raise InputError("the file is cut short or damaged: its index is missing") from error
        raise InputError("it is not a video or a picture") from error


def _main_stream(container: InputContainer) -> VideoStream:
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not streams and container.streams.audio:
        raise InputError("it is an audio file, not a video or a picture")
    if not streams:
        raise InputError("it is not a video or a picture")
    stream = next((s for s in streams if s.disposition & Disposition.default), streams[0])
    if any(s.disposition & Disposition.dependent for s in streams):
        raise InputError("a tiled HEIC or AVIF photo is not read: save it as JPEG")
    if stream.codec_context is None:
        raise InputError("there is no decoder for its video: convert it to H.264")
    if stream.codec_context.name in TEXT_CODECS:
        raise InputError("it is not a video or a picture")
    check_size(stream.codec_context.width, stream.codec_context.height)
    check_length((container.duration or 0) / av.time_base, stream.frames)
    stream.codec_context.options = {"max_pixels": str(limits.PIXELS)}
    return stream
