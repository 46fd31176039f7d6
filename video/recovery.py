"""Finding a session's video again, and making its working copy anew from it."""

from contextlib import suppress
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np

from ..memory.errors import ImpactCycleError, InputError
from ..memory.footage import Footage
from .copy_writer import CopyWriter
from .fingerprint import fingerprint
from .ingest import outline
from .kept_source import kept_path
from .reader import Pixels, first_frame, open_source

GLANCE, MOST_DIFFERENCE = (32, 32), 6
"""Two encodings of one picture, seen at this size, differ by fewer levels than this."""


def find_source(copy_path: Path, footage: Footage) -> Path | None:
    """A hard link changes with a file that is overwritten, so the kept one is checked too."""
    given = Path(footage.source)
    for path in (kept_path(copy_path, given), given):
        with suppress(InputError, OSError):
            if (path.is_file() or path.is_dir()) and _is_the_video(path, copy_path, footage):
                return path
    return None


def source_is_gone(footage: Footage) -> str:
    return f"its video is gone or has changed: put it back as {footage.source}"


def _is_the_video(path: Path, copy_path: Path, footage: Footage) -> bool:
    if footage.fingerprint:
        return fingerprint(path) == footage.fingerprint
    # Sessions from before fingerprints: the same size, length and first picture.
    found = outline(path)
    if (found.width, found.height) != (footage.width, footage.height):
        return False
    if found.frames != footage.frames and not footage.flaws:
        return False
    with suppress(InputError):
        one, other = _glance(path), _glance(copy_path)
        return cv2.norm(one, other, cv2.NORM_L1) / one.size < MOST_DIFFERENCE
    return True


def _glance(path: Path) -> Pixels:
    """Shrunk last, as tone mapping a small picture gives other levels."""
    first = first_frame(path)
    pixels = first.upright(*first.size)
    return np.asarray(cv2.resize(pixels, GLANCE, interpolation=cv2.INTER_AREA), np.uint8)


def remake_copy(copy_path: Path, footage: Footage) -> None:
    """With the same frames and the same pixels, so that cached replies still hold."""
    problem = f"the session's working copy is missing or damaged ({copy_path})"
    if (path := find_source(copy_path, footage)) is None:
        raise ImpactCycleError(f"{problem}, and {source_is_gone(footage)}")
    samples = set(footage.samples)
    try:
        with open_source(path, footage.rate) as source:
            first = next(frames := source.frames())
            with CopyWriter(copy_path, first, footage.frames == 1) as writer:
                for frame in chain([first], frames):
                    if frame.number in samples:
                        writer.add(frame)
    except (OSError, av.FFmpegError) as error:
        raise ImpactCycleError(f"{problem}, and cannot be made again: {error.strerror}") from error
