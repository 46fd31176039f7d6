"""When a relation that holds on a keyframe begins and ends, between the keyframes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from ...backends.asker import Asker
from ...backends.protocols import Probe
from ...memory import lexicon
from ...video.pictures import View
from ...video.tracking import trail
from ...video.working_copy import WorkingCopy
from .interactions import LIKELY_INTERACTION, still_together

MOST_STEPS = 25
"""A longer way is taken in strides, and the stride in which the pair parts is taken again."""
CLOSE_ENOUGH = 1.0
"""Seconds of doubt about an end that are not worth a probe."""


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
    probe: Callable[[View], Probe]


def find_edges(asker: Asker, edges: Sequence[Edge], probes_each: int) -> list[int]:
    """The outermost frame of each.

    The pair is followed by optical flow until it parts, is lost or meets a cut. If it stays
    together right up to a keyframe that refutes the relation, the model bisects the way.
    """
    footage = asker.copy.footage
    ends: dict[int, int] = {}
    # For each undecided edge, views from the last where it holds to the first where it does not.
    doubts: dict[int, list[View]] = {}
    for index, edge in enumerate(edges):
        way = _way(asker.copy, edge)
        views = [edge.keyframe, *_walk(asker.copy, edge.predicate, edge.keyframe, way)]
        reached = views[-1].frame
        ends[index] = reached
        if reached == edge.neighbour:
            if edge.refuted:
                doubts[index] = views
        elif not way or reached == way[-1]:
            segment = footage.segment_of(reached)
            ends[index] = segment.end if edge.forwards else segment.start

    def worth_asking(index: int, views: list[View]) -> bool:
        seconds = abs(footage.time_of(views[0].frame) - footage.time_of(views[-1].frame))
        by_model = not lexicon.predicate(edges[index].predicate).nearness
        return by_model and len(views) > 2 and seconds > CLOSE_ENOUGH

    for _ in range(probes_each):
        probes = {
            index: edges[index].probe(views[len(views) // 2])
            for index, views in doubts.items()
            if worth_asking(index, views)
        }
        answers = asker.ask(list(probes.values()), "Timing interactions")
        for index, probe in probes.items():
            views, scores = doubts[index], answers[probe].scores
            middle = len(views) // 2
            if scores:
                holds = max(scores.values()) >= LIKELY_INTERACTION
                doubts[index] = views[middle:] if holds else views[: middle + 1]
    ends |= {index: views[(len(views) - 1) // 2].frame for index, views in doubts.items()}
    return list(ends.values())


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
