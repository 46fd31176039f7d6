"""The edits that make one piece of a track go on as another."""

import numpy as np

from .findings import Edit, Join, SetBoxes, SplitFrom, SwapFrom
from .paths import Floats, Ints, ious
from .table import BoxTable

ALWAYS_FILLED_SECONDS = 1.0
LONGEST_FILL_SECONDS = 4.0
TRIALS = 200
VELOCITY_SECONDS = 0.3
MOMENTUM = 0.7


def relinked(table: BoxTable, tail: int, head: int, since: int, swap: bool) -> tuple[Edit, ...]:
    """Give the track that has row `tail` the boxes from row `head` on, in place of its own.

    Where the two pieces overlap in time, the change-over is at frame `since`. What is left of the
    two tracks becomes one track with `swap`, and otherwise stays apart.
    """
    mine, theirs = table.path_of(tail), table.path_of(head)
    last, first = int(table.frame[tail]), int(table.frame[head])
    if theirs.start == first:
        return (*[SplitFrom(mine.id, last + 1)] * (mine.end > last), Join(theirs.id, into=mine.id))
    leaves, takes = (last + 1, first) if last < first else (since, since)
    if swap and theirs.since(leaves).start >= takes:
        return (SwapFrom(mine.id, theirs.id, leaves),)
    return (
        *[SplitFrom(mine.id, leaves)] * (mine.end >= leaves),
        SwapFrom(mine.id, theirs.id, takes),
    )


def filled(table: BoxTable, tail: int, head: int) -> tuple[Edit, ...]:
    """Boxes from one row to the other, for the first one's track, unless they would be a guess."""
    ends = table.frame[[tail, head]]
    frames = np.arange(ends[0], ends[1], table.step)[1:]
    if not len(frames) or not _predictable(table, len(frames) + 1):
        return ()
    shares = (frames - ends[0]) / (ends[1] - ends[0])
    boxes = _curve(table, np.array([tail]), np.array([head]), shares[:, None])
    return (SetBoxes(table.path_of(tail).id, frames, boxes.round(1)),)


def _predictable(table: BoxTable, steps: int) -> bool:
    """Whether the file's own tracks mostly keep to such a curve for so long."""
    if steps <= table.boxes_in(ALWAYS_FILLED_SECONDS) or steps > table.boxes_in(
        LONGEST_FILL_SECONDS
    ):
        return steps <= table.boxes_in(ALWAYS_FILLED_SECONDS)
    tails = table.rows[:: len(table.rows) // TRIALS + 1]
    tails = tails[tails + steps <= table.last[tails]]
    guesses = _curve(table, tails, tails + steps, np.array(steps // 3 / steps))
    return bool(2 * (ious(guesses, table.box[tails + steps // 3]) >= 0.5).sum() >= len(tails))


def _curve(table: BoxTable, tails: Ints, heads: Ints, shares: Floats) -> Floats:
    """A cubic that leaves and arrives with most of the velocity that the object has there."""
    reach = table.boxes_in(VELOCITY_SECONDS)
    frames = (table.frame[heads] - table.frame[tails])[:, None]
    straight = table.centre[heads] - table.centre[tails]
    bends = []
    for rows, way in ((tails, -1), (heads, 1)):
        far = table.around(rows, np.array([way * reach]))[0][:, 0]
        span = (table.frame[far] - table.frame[rows])[:, None]
        velocity = (table.centre[far] - table.centre[rows]) / np.where(span, span, 1)
        trust = MOMENTUM * np.abs(far - rows)[:, None] / reach
        bends.append(np.tile(trust * (velocity * frames - straight), 2))
    line = table.box[tails] + shares * (table.box[heads] - table.box[tails])
    return np.asarray(line + shares * (1 - shares) * ((1 - shares) * bends[0] - shares * bends[1]))
