"""The user's file as upright frames with true times."""

import heapq
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray

from ..memory import limits
from ..memory.errors import InputError, printable
from ..memory.footage import STILL_RATE
from . import hdr
from .container import check_length, check_size, named, open_stream
from .frame_folder import SEQINFO, FrameFolder

Pixels = NDArray[np.uint8]
"""Height x width x RGB."""
Scalers = defaultdict[tuple[int, int], VideoReformatter]

SMALL_PIXELS = 500_000
"""Models see crops of a smaller picture enlarged, so it is worth more care than a large one."""
MISSING_SECONDS = 0.5
"""By how much a whole file may fall short of the length in its header."""


@dataclass(frozen=True)
class Display:
    """How a player shows the stored pixels. A photo's EXIF orientation arrives the same way."""

    pixel_aspect: float = 1.0
    transposed: bool = False
    across: int = 1
    down: int = 1
    """-1 where the picture is mirrored along that axis, after any transposing."""

    @classmethod
    def of(cls, frame: av.VideoFrame, pixel_aspect: float) -> Self:
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
            return cls(pixel_aspect)
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        transposed = abs(b) > abs(a)
        across, down = (c, b) if transposed else (a, d)
        return cls(pixel_aspect, transposed, -1 if across < 0 else 1, -1 if down < 0 else 1)


@dataclass(frozen=True)
class SourceFrame:
    number: int
    time: float
    stored: av.VideoFrame
    display: Display
    scalers: Scalers
    """One for each size, shared by a source's frames: setting one up costs more than using it."""
    stamp: int | None = None
    """As the decoder gave it, by which the frame is known again after a seek."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height as a player shows the frame."""
        width = max(round(self.stored.width * self.display.pixel_aspect), 1)
        height = self.stored.height
        return (height, width) if self.display.transposed else (width, height)

    @property
    def stored_size(self) -> tuple[int, int]:
        """Upright, but with anamorphic pixels not widened: what many labelling tools show."""
        return replace(self, display=replace(self.display, pixel_aspect=1.0)).size

    @property
    def is_plain(self) -> bool:
        """Whether the stored picture needs neither turning nor tone mapping."""
        turn = replace(self.display, pixel_aspect=1.0)
        return turn == Display() and self.stored.color_trc not in hdr.TRANSFERS

    def upright(self, width: int, height: int) -> Pixels:
        if self.display.transposed:
            width, height = height, width
        if self.stored.color_trc in hdr.TRANSFERS:
            pixels = hdr.tone_mapped(self.stored, width, height)
        else:
            # Handing a frame out to threads costs more than scaling it.
            scaled = self.scalers[width, height].reformat(
                self.stored, width, height, "rgb24", interpolation="AREA", threads=1
            )
            pixels = np.asarray(scaled.to_ndarray(), np.uint8)
        if self.display.transposed:
            pixels = pixels.swapaxes(0, 1)
        return np.ascontiguousarray(pixels[:: self.display.down, :: self.display.across])


class Source:
    def __init__(self, path: Path, container: InputContainer, stream: VideoStream) -> None:
        self.path = path
        self.flaws: list[str] = []
        """Known once every frame has been read."""
        self._container = container
        self._stream = stream
        self._step = 1 / float(stream.guessed_rate or 25)
        # A photo may carry further pictures: a preview, a depth map, a gain map.
        piped = container.format.name.endswith("_pipe")
        self._photo = piped and path.suffix.lower() not in (".mjpeg", ".mjpg")
        self._ends_early = False
        self._broken_packets = 0
        # AVI stamps its packets in the order of decoding, and H.264 reorders them.
        self._restamp = container.format.name == "avi" and stream.name in ("h264", "hevc")
        self._unused_stamps: list[int] = []

    @property
    def declared_seconds(self) -> float | None:
        """What the header says. Good for a progress bar and nothing else."""
        return self._container.duration / av.time_base if self._container.duration else None

    def frames(self) -> Iterator[SourceFrame]:
        """At least one, or the file is refused."""
        number, origin, time, display = -1, 0.0, -self._step, Display()
        scalers: Scalers = defaultdict(VideoReformatter)
        for number, frame in enumerate(self._decoded()):
            given = frame.pts
            if self._unused_stamps:
                frame.pts = heapq.heappop(self._unused_stamps)
            if number == 0:
                origin = frame.time or 0.0
                aspect = 1 if self._photo else self._stream.sample_aspect_ratio or 1
                display = Display.of(frame, float(aspect))
                check_size(*SourceFrame(0, 0, frame, display, scalers).size)
            stamp = None if frame.time is None else frame.time - origin
            # Raw streams have no stamps, and those of joined recordings start over.
            time = stamp if stamp is not None and stamp > time else time + self._step
            if time > limits.VIDEO_HOURS * 3600 or number >= limits.FRAMES:
                check_length(time, number + 1)
            yield SourceFrame(number, time, frame, display, scalers, given)
            if self._photo:
                return
        if number < 0:
            raise InputError(
                "it is not a video or a picture that can be read: it holds no frame, or only "
                f"damaged ones, or ones past the limit of {limits.PIXELS:,} pixels"
            )
        if self._ends_early:
            self.flaws.append(
                f"the video ends early, and is used as far as frame {number} ({time:.1f} s)"
            )
        if self._broken_packets:
            self.flaws.append(
                f"the video is damaged: {self._broken_packets} frame(s) could not be decoded, "
                "and the later ones are numbered without them"
            )

    def stamps(self) -> list[float]:
        """The frames' times by the container alone, with nothing decoded."""
        packets = (p for p in self._packets() if not p.is_discard)
        ticks = [p.dts if self._restamp else p.pts for p in packets]
        known = sorted({tick for tick in ticks if tick is not None})
        if self._photo or not ticks:
            return [0.0]
        if len(known) < len(ticks) or not self._stream.time_base:
            return [number * self._step for number in range(len(ticks))]
        return [float((tick - known[0]) * self._stream.time_base) for tick in known]

    def _decoded(self) -> Iterator[av.VideoFrame]:
        self._stream.thread_type = "AUTO"
        codec = self._stream.codec_context
        if codec.name == "h264" and codec.width * codec.height > SMALL_PIXELS:
            # No other frame is made from these, and the copy is coarser than their block edges.
            codec.options = {**codec.options, "skip_loop_filter": "noref"}
        last: float | None = None
        for packet in self._packets():
            if self._restamp and packet.dts is not None:
                heapq.heappush(self._unused_stamps, packet.dts)
            for frame in self._decode(packet):
                last = frame.time
                yield frame
        for frame in self._decode(None):
            frame.time_base = self._stream.time_base or frame.time_base
            # A frame is stored ahead of some that are shown before it. Where those were cut off,
            # it would get the number of one of them.
            gap = 0 if last is None else (frame.time or 0) - last
            if self._ends_early and not self._restamp and gap > 1.5 * self._step:
                return
            last = frame.time
            yield frame

    def _decode(self, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
        try:
            return self._stream.codec_context.decode(packet)
        except av.FFmpegError:
            self._broken_packets += 1
            return []

    def _packets(self) -> Iterator["av.Packet[Any]"]:
        """The video's packets, without a last one that was cut in two."""
        held, index = None, self._stream.index
        # Without a length of its own, the video is measured by the file's, with the other streams.
        streams = [self._stream] if self._stream.duration else list(self._container.streams)
        reached = 0.0
        try:
            for packet in self._container.demux(streams):
                if not packet.size:
                    continue
                if (tick := packet.pts or packet.dts) and packet.time_base:
                    unit = packet.time_base.numerator / packet.time_base.denominator
                    reached = max(reached, (tick + (packet.duration or 0)) * unit)
                if packet.stream_index == index:
                    if held is not None:
                        yield held
                    held = packet
        except (av.FFmpegError, OSError):
            self._ends_early = True
        if held is not None and (self._photo or not held.is_corrupt):
            yield held
        elif held is not None:
            self._ends_early = True
        self._ends_early |= reached > 0 and reached + MISSING_SECONDS < self._declared_end()

    def _declared_end(self) -> float:
        stream = self._stream
        if not (stream.duration and stream.time_base):
            return self.declared_seconds or 0
        # FFmpeg shortens the duration of an AVI to suit the bytes that are there.
        ticks = stream.frames if self._container.format.name == "avi" else stream.duration
        return float(((stream.start_time or 0) + ticks) * stream.time_base)


class FolderSource:
    def __init__(self, path: Path, fps: float | None) -> None:
        self._folder = FrameFolder.at(path)
        self._rate, self.flaws = fps or self._folder.rate, self._folder.flaws

    @property
    def declared_seconds(self) -> float:
        if self._rate is None:
            raise InputError(
                f"it is a folder of pictures: to read them as one video, give --fps or add a "
                f"{SEQINFO} with a frameRate; to check each on its own, use `batch`"
            )
        return len(self._folder.files) / self._rate

    def stamps(self) -> list[float]:
        frames, seconds = len(self._folder.files), self.declared_seconds
        check_length(seconds, frames)
        return [number * seconds / frames for number in range(frames)]

    def frames(self) -> Iterator[SourceFrame]:
        files, scalers, size = self._folder.files, Scalers(VideoReformatter), None
        for number, (file, time) in enumerate(zip(files, self.stamps(), strict=True)):
            frame = replace(first_frame(file), number=number, time=time, scalers=scalers)
            if frame.size != (size := size or frame.size):
                raise InputError(
                    f"{printable(Path(file.name))} is {frame.size[0]}x{frame.size[1]}, but the "
                    f"frames before it are {size[0]}x{size[1]}"
                )
            yield frame


@contextmanager
def open_source(path: Path, fps: float | None = None) -> Iterator[Source | FolderSource]:
    """`fps` counts only for a folder of frames."""
    if path.is_dir():
        with named(path):
            yield FolderSource(path, fps)
    else:
        with open_stream(path) as (container, stream):
            yield Source(path, container, stream)


def first_frame(path: Path, fps: float | None = STILL_RATE) -> SourceFrame:
    with open_source(path, fps) as source:
        return next(source.frames())


def check_readable(path: Path, fps: float | None = STILL_RATE) -> None:
    """Refuse a file that gives no frame, before any session is made for it."""
    first_frame(path, fps)
