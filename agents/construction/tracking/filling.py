"""From a track's glimpses to a box on every frame on which its object is present."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ....memory.boxes import Rows
from ....memory.footage import Footage
from ....memory.sampling import is_tracked
from ...evidence.tracks.paths import Floats, Ints
from .glimpses import Glimpse, Look
from .handled import is_handled
from .joining import LONGEST_GAP
from .pieces import Piece

PLACE_SECONDS, SIZE_SECONDS = 0.15, 0.4
"""Over which a box's centre, and its size, are smoothed."""
QUICKER = 1 / 3
"""Of that, for the place of a thing that is thrown, bounced or swung."""
NEIGHBOURS = 6
"""Glimpses on either side that can count in that."""
BEYOND = 0.5
"""How far a track goes on towards the first look that does not show it."""
THINNEST = 1.0


def rows_of(track: Piece, looks: Sequence[Look], footage: Footage) -> Rows:
    """Frame and box. What an earlier window stored is not given again."""
    if not is_tracked(footage):
        return np.array([(g.look.frame, *g.box) for g in track.glimpses if not g.entity])
    rows = np.concatenate([_filled(visit, looks, footage) for visit in _visits(track)])
    stored = max((g.look.frame for g in track.glimpses if g.entity), default=-1)
    rows[:, 1:] = rows[:, 1:].clip(0, (footage.width, footage.height) * 2).round(1)
    return rows[(rows[:, 0] > stored) & (rows[:, 3:] - rows[:, 1:3] >= THINNEST).all(axis=1)]


def _visits(track: Piece) -> Iterator[list[Glimpse]]:
    """Nothing is filled across a cut, or where the object was away for long."""
    visit = [track.first]
    for before, after in pairwise(track.glimpses):
        missed = after.look.number > before.look.number + 1
        long = after.look.time - before.look.time > LONGEST_GAP
        if after.look.shot != before.look.shot or (missed and long):
            yield visit
            visit = []
        visit.append(after)
    yield visit


def _filled(visit: Sequence[Glimpse], looks: Sequence[Look], footage: Footage) -> Rows:
    """Straight from one smoothed box to the next, but for the camera's motion."""
    first, last = visit[0].look, visit[-1].look
    frames = np.arange(_tip(first, -1, looks, footage), _tip(last, 1, looks, footage) + 1)
    seen, places = np.array([glimpse.look.frame for glimpse in visit]), _smoothed(visit)
    during = looks[first.number : last.number + 1]
    pans = np.array([look.pan for look in during])
    looked = np.array([look.frame for look in during])
    boxes = np.add(_between(frames, seen, places), _between(frames, looked, pans))
    if len(visit) > 1:
        _go_on(boxes, seen[0] - frames[0], seen[1] - seen[0])
        _go_on(boxes[::-1], frames[-1] - seen[-1], seen[-1] - seen[-2])
    return np.column_stack([frames, boxes])


def _between(frames: Ints, known: Ints, boxes: Floats) -> Floats:
    return np.stack([np.interp(frames, known, side) for side in boxes.T], axis=1)


def _go_on(boxes: Floats, tip: int, step: int) -> None:
    """Move the boxes before the row `tip` as those just after it move."""
    moved = (boxes[tip] - boxes[tip + step]) / step
    boxes[:tip] += np.arange(tip, 0, -1).clip(max=step)[:, None] * moved


def _tip(look: Look, way: int, looks: Sequence[Look], footage: Footage) -> int:
    """The outermost frame of an object that is seen on this look, and not on the one beyond."""
    at, segment = look.number + way, footage.segment_of(look.frame)
    if 0 <= at < len(looks) and looks[at].shot == look.shot:
        beyond = footage.segment_of(looks[at].frame)
        # Nothing comes or goes within a still scene, so it did where that scene ends.
        if beyond == segment or not (segment.still or beyond.still):
            return look.frame + way * int((abs(looks[at].frame - look.frame) - 1) * BEYOND)
    # Where the window ends amid a movement, the next window takes the track up.
    elif way > 0 and not segment.still and footage.samples_between(look.frame + 1, segment.end):
        return look.frame
    return segment.end if way > 0 else segment.start


def _smoothed(visit: Sequence[Glimpse]) -> Floats:
    """A line through each box's neighbours, in which a hidden or doubtful one counts little."""
    places = np.array([glimpse.place for glimpse in visit])
    times, worth = np.array([(glimpse.look.time, glimpse.worth) for glimpse in visit]).T
    wanted = np.arange(len(visit))[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
    near = wanted.clip(0, len(visit) - 1)
    seconds, worth = times[near] - times[:, None], (worth[near] + 1e-6) * (near == wanted)

    def line(values: Floats, reach: float) -> Floats:
        weights = worth * np.exp(-0.5 * (seconds / reach) ** 2)
        weights /= weights.sum(axis=1, keepdims=True)
        when = (weights * seconds).sum(axis=1, keepdims=True)
        spread = (weights * (seconds - when) ** 2).sum(axis=1, keepdims=True) + 1e-3
        shares = weights * (1 - when * (seconds - when) / spread)
        return np.asarray(np.einsum("ij,ijk->ik", shares, values[near]))

    centres = line(
        (places[:, :2] + places[:, 2:]) / 2,
        PLACE_SECONDS * (QUICKER if is_handled(visit[0].word) else 1),
    )
    sizes = np.exp(line(np.log((places[:, 2:] - places[:, :2]).clip(1)), SIZE_SECONDS))
    return np.hstack([centres - sizes / 2, centres + sizes / 2])
