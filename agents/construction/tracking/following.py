"""From a window's glimpses to its tracks: link, join, and keep what is an object of its own."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ....memory.footage import Footage
from ....memory.sampling import is_tracked
from ...evidence.tracks.paths import Floats, areas, ious, shared_areas
from ...method import Method
from .filling import rows_of
from .glimpses import Glimpse, Look
from .handled import is_handled, joined_with_handled
from .joining import joined
from .linking import linked
from .pieces import Piece

SURE = 0.98
"""A track with a lower score needs `LASTING` looks, and must lie clear of surer ones."""
LASTING = 4
NEARBY = 0.75
"""Seconds on either side of a track in which a look could have shown its object too."""
DOUBLED, PART_OF = 0.5, 0.5
"""The mean IoU with surer tracks of its word, and the mean share that it has in one of them."""


def tracks_in(
    seen: Mapping[Look, Sequence[Glimpse]], footage: Footage, method: Method
) -> list[Piece]:
    """Those with new glimpses, in the order of their beginning."""
    pieces = [
        p for p in linked(seen) if p.entity or len(p.glimpses) > 1 or p.score >= method.min_score
    ]
    whole = (
        joined_with_handled(pieces, seen, method.min_score)
        if is_tracked(footage)
        else joined(pieces)
    )
    tracks = [track for piece in whole if (track := _trimmed(piece, method.min_score))]
    if is_tracked(footage):
        looks = list(seen)
        tracks = [t for t in tracks if t.entity or _is_object(t, looks, footage, method)]
        tracks = _without_doubles(tracks, looks, footage)
    new = (track for track in tracks if not track.last.entity)
    return sorted(new, key=lambda track: (track.first.look.number, -track.score))


def _trimmed(piece: Piece, min_score: float) -> Piece | None:
    """A faint glimpse bridges a gap, but a track neither begins nor ends on one."""
    good = [at for at, g in enumerate(piece.glimpses) if g.entity or g.score >= min_score]
    return Piece(piece.glimpses[good[0] : good[-1] + 1]) if good else None


def _is_object(track: Piece, looks: Sequence[Look], footage: Footage, method: Method) -> bool:
    largest = areas(np.array([glimpse.box for glimpse in track.glimpses])).max()
    # A golf ball is a speck, and still what the video is about.
    least = 0 if is_handled(track.word) and track.score >= SURE else method.min_area
    if track.score < method.min_score or largest < least * footage.width * footage.height:
        return False
    # A short shot, or a dear detector, has few looks. Then more than half of them are enough.
    first, last = track.first.look, track.last.look
    beside = looks[max(first.number - LASTING + 1, 0) : last.number + LASTING]
    start, end = footage.time_of(first.frame) - NEARBY, footage.time_of(last.frame) + NEARBY
    if (segment := footage.segment_of(first.frame)).still:
        start = max(start, footage.time_of(segment.start))
    chances = sum(
        look.shot == first.shot and start <= footage.time_of(look.frame) <= end for look in beside
    )
    found = sum(glimpse.score >= method.min_score for glimpse in track.glimpses)
    return found >= min(2 if track.score >= SURE else LASTING, chances // 2 + 1)


def _without_doubles(
    tracks: Sequence[Piece], looks: Sequence[Look], footage: Footage
) -> list[Piece]:
    """Unsure of a crowd, a detector also boxes parts of people, and two of them as one."""
    kept, taken = [], defaultdict[tuple[str, int], list[Floats]](list)
    frames = [look.frame for look in looks]
    for track in sorted(tracks, key=lambda t: (not t.entity, -sum(g.score**8 for g in t.glimpses))):
        doubled, part = np.mean(
            [_overlap(g.box, taken[track.word, g.look.frame]) for g in track.glimpses], axis=0
        )
        if track.entity or (doubled <= DOUBLED and (part <= PART_OF or track.score >= SURE)):
            kept.append(track)
            rows = rows_of(track, looks, footage)
            for row in rows[np.isin(rows[:, 0], frames)]:
                taken[track.word, int(row[0])].append(row[1:])
    return kept


def _overlap(box: Floats, others: Sequence[Floats]) -> tuple[float, float]:
    boxes = np.array(others).reshape(-1, 4)
    shares = shared_areas(boxes, box) / np.minimum(areas(boxes), areas(box)).clip(1)
    return float(ious(boxes, box).max(initial=0)), float(shares.max(initial=0))
