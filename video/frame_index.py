"""Which stamp in the user's file belongs to which frame, and where decoding can begin."""

import zipfile
from array import array
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .container import open_stream
from .reader import SourceFrame


@dataclass
class FrameIndex:
    """Stamps are compared, never computed from a time, which is where seeking goes wrong."""

    stamps: "array[int]" = field(default_factory=lambda: array("q"))
    """One for each frame. Fewer if the file has frames without."""
    starts: list[int] = field(default_factory=list)
    """The frames that need no earlier one."""

    def add(self, frame: SourceFrame) -> None:
        if frame.stamp is not None:
            self.stamps.append(frame.stamp)
        if frame.stored.key_frame:
            self.starts.append(frame.number)

    def numbers(self, frames: int) -> dict[int, int]:
        """Each stamp's frame. Empty if stamps do not tell them apart, as in joined recordings."""
        numbers = {stamp: number for number, stamp in enumerate(self.stamps)}
        return numbers if len(numbers) == len(self.stamps) == frames else {}

    def save(self, copy_path: Path) -> None:
        steps = np.diff(np.asarray(self.stamps, np.int64), prepend=0)
        np.savez_compressed(_path(copy_path), steps=steps, starts=np.asarray(self.starts, np.int64))

    @classmethod
    def load(cls, copy_path: Path) -> "FrameIndex | None":
        try:
            with _path(copy_path).open("rb") as file, np.load(file) as saved:
                return cls(array("q", saved["steps"].cumsum().tolist()), saved["starts"].tolist())
        except (OSError, EOFError, ValueError, zipfile.BadZipFile):
            return None

    @classmethod
    def of_packets(cls, source: Path) -> "FrameIndex":
        """For a session that has no index. Nothing is decoded, so it takes only a moment."""
        with open_stream(source) as (container, stream):
            if container.format.name == "avi":  # Its stamps are in the order of decoding.
                return cls()
            packets = (p for p in container.demux(stream) if p.size and not p.is_discard)
            found = sorted((p.pts, p.is_keyframe) for p in packets if p.pts is not None)
        starts = [number for number, (_, is_start) in enumerate(found) if is_start]
        return cls(array("q", (stamp for stamp, _ in found)), starts)


def _path(copy_path: Path) -> Path:
    return copy_path.with_suffix(".frames.npz")
