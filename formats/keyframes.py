"""The keyframes as pictures."""

from ..memory.state import Memory
from ..video.pictures import to_jpeg
from ..video.working_copy import WorkingCopy
from .format import Format


def write(memory: Memory, copy: WorkingCopy) -> dict[str, bytes]:
    return {f"{frame}.jpg": to_jpeg(copy.frame(frame)) for frame in memory.footage.keyframes}


FORMAT = Format(name="keyframes", write_memory=write)
