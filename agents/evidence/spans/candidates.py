"""The spans that a relation may really have, each with its chance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ....memory.sampling import Span
from ..pairs.stage import Floats, Mask

MOVED, ONE_END, BOTH_ENDS = 0.5, 0.35, 0.15
"""How a span goes wrong, given that it does."""
SAME = 0.7
"""Two spans with this IoU are not worth telling apart."""
ROUGHLY = 0.15
"""By what share a moved span may also differ in length."""
MOST_ENDS, MOST_COMPARED = 60, 200

Spans = NDArray[np.int64]
"""One row of start and end for each."""


def overlap(spans: Spans, others: Spans) -> Floats:
    """The IoU of each with each of the others."""
    starts, ends = (np.stack(np.broadcast_arrays(spans[:, None, n], others[:, n])) for n in (0, 1))
    shared = (ends.min(axis=0) - starts.max(axis=0) + 1).clip(0)
    return np.asarray(shared / (ends.max(axis=0) - starts.min(axis=0) + 1))


@dataclass(frozen=True)
class Candidates:
    spans: Spans
    chances: Floats

    def like(self, span: Span) -> Mask:
        return overlap(self.spans, np.array([span]))[:, 0] >= SAME

    def chance_of(self, span: Span) -> float:
        return float(self.chances[self.like(span)].sum())

    def without(self, refused: Sequence[Span]) -> "Candidates":
        kept = ~np.any([self.like(span) for span in refused], axis=0) & (self.chances >= 0)
        chances = self.chances * kept
        return Candidates(self.spans, chances / max(chances.sum(), 1e-300))

    def best(self, unlike: Span, clear_of: Sequence[Span]) -> Span | None:
        """The one that is likeliest to be near the truth, and then likeliest to be it."""
        free = ~self.like(unlike) & (self.chances > 0)
        if clear_of:
            free &= ~overlap(self.spans, np.array(clear_of)).any(axis=1)
        top = np.flatnonzero(free)[np.argsort(-self.chances[free])[:MOST_COMPARED]]
        if not len(top):
            return None
        near = overlap(self.spans[top], self.spans[top]) ** 2 @ self.chances[top]
        start, end = self.spans[top[(near + self.chances[top]).argmax()]].tolist()
        return start, end


def candidates(
    given: Span, reach: Span, odds: Floats, ends: Floats, wrong: float, slack: int, clipped: bool
) -> Candidates:
    """All in indices of `odds` and `ends`. `wrong` is the chance of an error before any look.

    Each span's chance is that of such a truth, times that of its being given as it was. One that
    is `clipped` touches an end of the video, where a move costs it some of its length.
    """
    (start, end), (first, last) = given, reach
    length, frames = end - start, np.arange(first, last + 1)
    room = len(frames)
    # A wrong end is put anywhere, or where the file usually puts one.
    at_start, at_end = ((1 / room + ends[at] / ends[frames].sum()) / 2 for at in given)
    turns = np.diff(odds[frames] > 0, prepend=odds[first] > 0)
    telling = ends[frames] / ends.max() + (turns | np.roll(turns, -1)) * (odds[frames] != 0)
    marks = frames[np.argsort(-telling, kind="stable")[:MOST_ENDS]]
    longer = marks - marks[:, None] - length
    spread = ROUGHLY * length + slack
    roughly = np.exp(-np.abs(longer) / spread) / (2 * spread) * room
    anew = at_start * at_end * (BOTH_ENDS + MOVED / 2 * roughly)
    sorts = (
        (start, end, (1 - wrong) / wrong),
        (frames, frames + length, MOVED / 2 / room),
        (frames, end, ONE_END / 2 * at_start),
        (start, frames, ONE_END / 2 * at_end),
        (marks[:, None], marks, anew + clipped * (longer > 0) * MOVED / 2 * min(at_start, at_end)),
    )
    table = np.concatenate([np.stack(np.broadcast_arrays(*s), -1).reshape(-1, 3) for s in sorts])
    table = table[(table[:, 0] <= table[:, 1]) & (table[:, 1] <= last)]
    spans, priors = table[:, :2].astype(np.int64), table[:, 2]
    total = np.r_[0, np.cumsum(odds)]
    fit = total[spans[:, 1] + 1] - total[spans[:, 0]]
    return Candidates(spans, softmax(fit + np.log(priors) + np.log(ends[spans]).sum(axis=1)))
