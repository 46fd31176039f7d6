"""Telling a video by its content, wherever it lies."""

import hashlib
from pathlib import Path

from .frame_folder import FrameFolder

PIECES, PIECE_BYTES = 16, 65536


def fingerprint(video: Path) -> str:
    """Of the size and evenly spread pieces. A date changes with every copy, and all takes hours."""
    if video.is_dir():
        files = FrameFolder.at(video).files
        digest = hashlib.sha256(str([file.stat().st_size for file in files]).encode())
        for file in files[:: max(len(files) // PIECES, 1)]:
            digest.update(fingerprint(file).encode())
        return digest.hexdigest()[:32]
    size = video.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with video.open("rb") as stream:
        for piece in range(PIECES):
            stream.seek(max(size - PIECE_BYTES, 0) * piece // (PIECES - 1))
            digest.update(stream.read(PIECE_BYTES))
    return digest.hexdigest()[:32]
