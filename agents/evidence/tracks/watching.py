"""The colours of a session's boxes, kept on disk so that an answer seldom decodes a frame."""

from collections.abc import Sequence

import numpy as np

from ....backends.cache import digest
from ....memory.geometry import Box
from ...common.toolkit import Video
from .looks import COLOURS, Vectors, colours
from .paths import Floats, Path

STORED = np.dtype([("box", "<f8", 4), ("colours", "<f2", COLOURS)])


def colours_of(video: Video, paths: Sequence[Path], start: int, end: int) -> Vectors:
    """Of every box on the copy's frames. A frame is decoded only if it has a box that is new."""
    footage = video.copy.footage
    samples = np.array(footage.samples_between(start, end))
    wanted: dict[int, set[Box]] = {}
    for path in paths:
        for at in np.flatnonzero(np.isin(path.frames, samples)).tolist():
            wanted.setdefault(int(path.frames[at]), set()).add(path.box(at))
    keys = {f: digest("colours", footage.fingerprint or str(video.copy.path), f) for f in wanted}
    known = {frame: video.cache.read(key, _unpacked) or {} for frame, key in keys.items()}
    new = sorted(frame for frame, boxes in wanted.items() if boxes - known[frame].keys())
    packed: dict[str, bytes] = {}
    for frame, picture in video.copy.scan(new):
        video.progress("Comparing the tracks' colours", len(packed), len(new))
        rows = [(box, colours(picture, box)) for box in wanted[frame]]
        packed[keys[frame]] = np.array(rows, STORED).tobytes()
        known[frame] = _unpacked(packed[keys[frame]])
    if packed:
        video.cache.put(packed)
    return known


def _unpacked(stored: bytes) -> dict[Box, Floats]:
    rows = np.frombuffer(stored, STORED)
    return dict(zip(map(tuple, rows["box"].tolist()), rows["colours"], strict=True))
