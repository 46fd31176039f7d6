"""When a relation that holds on a keyframe begins and ends, between the keyframes."""

from dataclasses import dataclass
from itertools import takewhile

from ...video.pictures import View
from ...video.tracking import trail
from ...video.working_copy import WorkingCopy
from .interactions import still_together

MOST_STEPS = 25
"""A longer way is taken in strides, and the stride in which the pair parts is taken again."""


@dataclass
class Edge:
    """One end of a relation, while it is being looked for."""

    predicate: str
    keyframe: View
    neighbour: int | None
    """The next keyframe in that direction, if there is one."""
    forwards: bool
    refuted: bool
    """Whether the pair is seen on that keyframe, without the relation."""


def outermost(copy: WorkingCopy, edge: Edge) -> int:
    """The pair is followed by optical flow until it parts, is lost or meets a cut.

    If it stays together right up to a keyframe that refutes the relation, that ends halfway.
    """
    way = _way(copy, edge)
    views = [edge.keyframe, *_walk(copy, edge.predicate, edge.keyframe, way)]
    reached = views[-1].frame
    if reached == edge.neighbour:
        return views[(len(views) - 1) // 2].frame if edge.refuted else reached
    if not way or reached == way[-1]:
        segment = copy.footage.segment_of(reached)
        return segment.end if edge.forwards else segment.start
    return reached


def _way(copy: WorkingCopy, edge: Edge) -> list[int]:
    """The frames from the keyframe to its neighbour, or to the end of the shot."""
    footage, origin = copy.footage, edge.keyframe.frame
    if edge.forwards:
        last = footage.frames if edge.neighbour is None else edge.neighbour
        frames = footage.samples_between(origin + 1, last)
    else:
        frames = footage.samples_between(edge.neighbour or 0, origin - 1)[::-1]
    shot = footage.segment_of(origin).shot
    return list(takewhile(lambda frame: footage.segment_of(frame).shot == shot, frames))


def _walk(copy: WorkingCopy, predicate: str, origin: View, way: list[int]) -> list[View]:
    """The pair on frames of the way, for as long as it can be followed and stays together."""
    views = [origin]
    while way:
        stride = -(-len(way) // MOST_STEPS)
        stops = [*way[stride - 1 : -1 : stride], way[-1]]
        moved = trail(copy, views[-1].subjects, [views[-1].frame, *stops])
        together = list(takewhile(lambda boxes: still_together(predicate, *boxes), moved))
        views += map(View, stops, together)
        if stride == 1 or len(together) == len(stops):
            break
        failed, way = way[len(together) * stride :][:stride], way[(len(together) + 1) * stride :]
        views += _walk(copy, predicate, views[-1], failed)
        if views[-1].frame != failed[-1]:
            break
    return views[1:]
