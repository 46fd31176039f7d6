"""The two tracks of a relation that is in the memory."""

from functools import lru_cache

from ....memory.sampling import Span
from ....memory.scene import Link
from ....memory.state import Memory
from ...common.toolkit import Video
from .camera import camera_of
from .pair import Pair
from .stage import Stage

BLOCK = 1024
"""Frames. Relations that lie in the same blocks share one stage."""
NEAREST, FURTHEST = 2.0, 30.0
"""Seconds: the least and the most that is looked at on either side of a span."""


def reach_of(memory: Memory, link: Link) -> Span:
    """The frames on which a relation may really hold, if its span is wrong."""
    rate = memory.footage.rate
    beyond = round(min(2 * (link.end - link.start) + NEAREST * rate, FURTHEST * rate))
    return max(link.start - beyond, 0), min(link.end + beyond, memory.footage.frames - 1)


def pair_of(memory: Memory, video: Video | None, link: Link) -> Pair | None:
    """None on a picture, and where either has no box in reach."""
    first, last = (frame // BLOCK for frame in reach_of(memory, link))
    if memory.footage.frames == 1 or first > last:
        return None
    things = _stage(memory, video, first, last).things
    if link.subject not in things or link.object not in things:
        return None
    return Pair(things[link.subject], things[link.object])


@lru_cache(2)
def _stage(memory: Memory, video: Video | None, first: int, last: int) -> Stage:
    return Stage.of(memory, first * BLOCK, (last + 1) * BLOCK - 1, camera_of(video))
