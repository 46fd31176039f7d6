"""How far a trail stays on one object. In a crowd it passes to another, and its colours tell."""

from collections.abc import Iterator, Sequence

from ..tracks.paths import ious
from .following import Footprint
from .scene import SAME_PLACE, Scene

OTHER_COLOURS = 0.4
"""A squared distance. Five in six steps along one object stay under it."""
ADAPTS = 0.3
"""How much each footprint adds to what the object is taken to look like."""
OUT_OF_SIGHT = 0.8
"""Seconds for which an object that moves may look like something else, and still be taken up."""


def recognised(scene: Scene, first: Footprint, trail: Sequence[Footprint]) -> list[Footprint]:
    """The trail that leads away from `first`, as far as it surely shows the same object."""
    if (motion := scene.motion) is None:
        return list(trail)
    look, last, count = motion.colours(first.box, first.frame), first, 0
    for at, footprint in enumerate(trail, 1):
        late = abs(footprint.frame - last.frame) > scene.frames_in(OUT_OF_SIGHT)
        if late and at > count + 1 and ious(footprint.box, last.box) < SAME_PLACE:
            break
        change = motion.colours(footprint.box, footprint.frame) - look
        if footprint.seen and change @ change < OTHER_COLOURS:
            look, last, count = look + ADAPTS * change, footprint, at
    return list(trail[:count])


def runs_of(scene: Scene, trail: list[Footprint]) -> Iterator[list[Footprint]]:
    """The trail in parts that each show one object, grown from where it is clearest."""
    if trail:
        at = max(range(len(trail)), key=lambda n: trail[n].score - trail[n].cover / 3)
        first = at - len(recognised(scene, trail[at], trail[:at][::-1]))
        after = at + len(recognised(scene, trail[at], trail[at + 1 :])) + 1
        yield trail[first:after]
        yield from runs_of(scene, trail[:first])
        yield from runs_of(scene, trail[after:])
