"""Following an object in one direction: which frames are looked at, and where it ends."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Literal

import numpy as np

from ...backends.segmenting import Follower
from ...memory.geometry import Box, iou, rounded
from ...memory.scene import FrameBox
from ...video.working_copy import WorkingCopy

LOOKS_A_SECOND = 6
SECONDS_HIDDEN = 1.0
SECONDS_AGREEING, AGREES = 0.5, 0.7
"""After so long at such an IoU with the track's own boxes, those are taken to be right."""
ELSEWHERE = 0.2
"""Below this IoU with a person's box on the next frame, it has followed something else."""
STEADY = 0.5
"""Between two boxes that overlap less, a straight line is not trusted unseen."""
ON_THE_LINE = 0.7
WITNESSED = 5
"""How many of the frames on which two tracks differ are looked at again."""

Why = Literal["limit", "cut", "lost", "person", "agrees", "strayed", "stopped", "edited"]


@dataclass
class Leg:
    start: FrameBox
    direction: Literal[-1, 1]
    last: int
    """The furthest frame that may get a box."""
    why: Why
    """Why it ends there."""
    seen: dict[int, Box | None] = field(default_factory=dict)
    """By frame, of those that were looked at. None where the object was not found."""

    def reaches(self, frame: int) -> bool:
        return 0 < (frame - self.start.frame) * self.direction <= abs(self.last - self.start.frame)

    def end_before(self, frame: int, why: Why) -> None:
        if self.reaches(frame):
            self.last, self.why = frame - self.direction, why

    def boxes(self) -> dict[int, Box]:
        """Straight lines between those that were seen. Where the object was not, there is a gap."""
        known = {self.start.frame: self.start.box} | self.seen
        boxes = {frame: box for frame, box in known.items() if box}
        for one, other in pairwise(sorted(known)):
            if one in boxes and other in boxes:
                boxes |= {f: _between(boxes, one, other, f) for f in range(one + 1, other)}
        return {frame: box for frame, box in boxes.items() if self.reaches(frame)}


def frames_to_look_at(leg: Leg, copy: WorkingCopy) -> list[int]:
    """They are the same for every object, so that each is encoded once."""
    low, high = sorted((leg.start.frame, leg.last))
    if copy.why_not_exact():
        frames = set(copy.footage.samples_between(low, high))
    else:
        step = max(round(copy.footage.rate / LOOKS_A_SECOND), 1)
        frames = {*range(low + -low % step, high, step), leg.last}
    return sorted(frames - {leg.start.frame})[:: leg.direction]


def walk(
    leg: Leg, follower: Follower, copy: WorkingCopy, given: Callable[[int], Box | None]
) -> Iterator[int]:
    """Fills `leg.seen`, and yields each frame that it is done with. `given` is the track so far."""
    footage, exact = copy.footage, not copy.why_not_exact()

    def look(frame: int, remember: bool) -> Box | None:
        mask = follower.find(copy.exact_frame(frame), remember)
        leg.seen[frame] = box = mask.bounds if mask else None
        return box

    def look_between(one: int, other: int) -> None:
        known = {leg.start.frame: leg.start.box} | leg.seen
        ends = {frame: box for frame in (one, other) if (box := known[frame])}
        if abs(other - one) < 2 or not ends or (len(ends) == 2 and iou(*ends.values()) >= STEADY):
            return
        box = look(middle := (one + other) // 2, remember=False)
        if not box or len(ends) < 2 or iou(box, _between(ends, one, other, middle)) < ON_THE_LINE:
            look_between(one, middle)
            look_between(middle, other)

    def seconds(since: int, frame: int) -> float:
        return abs(footage.time_of(frame) - footage.time_of(since))

    previous = last_seen = leg.start.frame
    agreeing_since = None
    for frame in frames_to_look_at(leg, copy):
        box = look(frame, remember=True)
        if exact:
            look_between(previous, frame)
        previous, last_seen = frame, frame if box else last_seen
        if not (box and (old := given(frame)) and iou(box, old) >= AGREES):
            agreeing_since = None
        elif agreeing_since is None:
            agreeing_since = frame
        elif seconds(agreeing_since, frame) >= SECONDS_AGREEING:
            leg.end_before(agreeing_since, "agrees")
            return
        if seconds(last_seen, frame) >= SECONDS_HIDDEN:
            break
        yield frame
    if last_seen != previous:
        leg.last, leg.why = previous, "lost"
    elif leg.why == "person":
        _end_where_it_strayed(leg, given)


def keep_the_better(
    leg: Leg, witness: Callable[[], Follower], copy: WorkingCopy, given: Callable[[int], Box | None]
) -> None:
    """Where the leg parts from the old track, ask a follower who knows only a person's other box.

    The box of a half-hidden object is mostly what hides it, which the leg may then follow.
    """
    overlaps = _overlaps(leg, given)
    parted = [frame for frame in overlaps if overlaps[frame] < ELSEWHERE and frame in leg.seen]
    # A box that was moved altogether says that the old track was on another object.
    if not (parted and (before := given(leg.start.frame)) and iou(before, leg.start.box)):
        return
    asked, follower = parted[:: math.ceil(len(parted) / WITNESSED)], witness()
    found = [(follower.find(copy.exact_frame(f), remember=False), given(f)) for f in asked]
    for_old = sum(iou(mask.bounds, old) >= STEADY for mask, old in found if mask and old)
    if 2 * for_old > len(asked):
        together = takewhile(lambda frame: overlaps[frame] >= ELSEWHERE, overlaps)
        nearest = max(together, key=overlaps.__getitem__, default=next(iter(overlaps)))
        leg.end_before(nearest, "strayed")


def _end_where_it_strayed(leg: Leg, given: Callable[[int], Box | None]) -> None:
    """If it misses the person's box, it went astray: most likely where it met the old track."""
    arrived, awaited = leg.seen.get(leg.last), given(leg.last + leg.direction)
    if arrived and awaited and iou(arrived, awaited) < ELSEWHERE:
        overlaps = _overlaps(leg, given)
        if any(overlaps.values()):
            leg.end_before(max(overlaps, key=overlaps.__getitem__), "strayed")


def _overlaps(leg: Leg, given: Callable[[int], Box | None]) -> dict[int, float]:
    """With the old track, by frame, from the leg's start outwards."""
    outwards = sorted(leg.boxes().items())[:: leg.direction]
    return {frame: iou(box, old) for frame, box in outwards if (old := given(frame))}


def _between(boxes: Mapping[int, Box], one: int, other: int, frame: int) -> Box:
    share = (frame - one) / (other - one)
    return rounded((np.multiply(boxes[one], 1 - share) + np.multiply(boxes[other], share)).tolist())
