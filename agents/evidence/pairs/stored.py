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


def stage_for(memory: Memory, video: Video | None, link: Link) -> Stage | None:
    """None on a picture, and for what lies past the end of the video."""
    if memory.footage.frames == 1 or link.start >= memory.footage.frames:
        return None
    return _stage(memory, video, *(frame // BLOCK for frame in reach_of(memory, link)))


def pair_of(memory: Memory, video: Video | None, link: Link) -> Pair | None:
    """None also where either has no box in reach."""
    stage = stage_for(memory, video, link)
    if stage is None or not {link.subject, link.object} <= stage.things.keys():
        return None
    return Pair(stage.things[link.subject], stage.things[link.object])


@lru_cache(2)
def _stage(memory: Memory, video: Video | None, first: int, last: int) -> Stage:
    return Stage.of(memory, first * BLOCK, (last + 1) * BLOCK - 1, camera_of(video))
