"""The user's file, kept beside the working copy so that every frame outlives its moving."""

import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from uuid import uuid4

from ..memory import limits
from .frame_folder import FrameFolder

MOST_OF_THE_DISK = 0.5
"""Of the free space, which the store needs too."""


def kept_path(copy_path: Path, source: Path) -> Path:
    """Only the suffix tells a video of JPEGs from a photo with a preview."""
    suffix = source.suffix.lower()
    return copy_path.with_suffix(".source" + (suffix if suffix in (".mjpeg", ".mjpg") else ""))


@contextmanager
def keeping(source: Path, copy_path: Path, flaws: list[str]) -> Iterator[None]:
    """A hard link costs nothing. Across disks it takes a copy, made while the caller reads."""
    target, given_up = kept_path(copy_path, source), Event()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.{uuid4().hex}")
    try:
        with ThreadPoolExecutor(1) as background:
            kept = background.submit(_keep, source, partial, given_up)
            try:
                yield
            except BaseException:
                given_up.set()
                raise
        try:
            kept.result()
            _remove(target)
            partial.replace(target)
        except OSError as error:
            flaws.append(
                f"the video could not be kept in the store ({error.strerror or error}): if it is "
                "moved, only five frames a second can be shown"
            )
    finally:
        _remove(partial)


def _keep(source: Path, target: Path, given_up: Event) -> None:
    pairs = [(source, target)]
    if source.is_dir():
        target.mkdir()
        pairs = [(file, target / file.name) for file in FrameFolder.at(source).files]
    room = shutil.disk_usage(target.parent).free * MOST_OF_THE_DISK
    for file, twin in pairs:
        with suppress(OSError):
            os.link(file.resolve(), twin)
            continue
        if (room := room - file.stat().st_size) < 0:
            raise OSError("too little of the disk is free")
        with file.open("rb") as reading, twin.open("wb") as writing:
            while not given_up.is_set() and (piece := reading.read(limits.MB)):
                writing.write(piece)
        if given_up.is_set():
            return


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
