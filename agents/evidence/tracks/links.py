"""Tracks as pieces between their cuts, and the chance that one piece goes on as another."""

import numpy as np
from scipy.special import expit

from .constraints import Constraints
from .cuts import Cuts
from .paths import Floats, Ints
from .sides import Features, Pairs, Sides, Witnessed
from .weights import Weights, log_odds

LONGEST_GAP_SECONDS = 6.0
LONGEST_OVERLAP_SECONDS = 0.5
LIKELY_CUT = 0.3
"""From this chance on, what lies beyond a cut is not taken for the same object."""
CROWD = 5
"""Boxes a frame. Beyond it the rivals of a link say all that there is to say."""
COMES_BACK = 0.05
"""How much less an end is in doubt where the object is leaving the picture, or entering it."""


class Pieces:
    """Piece i has tail i and head i. Where `cut[i]`, piece i + 1 goes on under the same id."""

    def __init__(self, known: Witnessed, cuts: Cuts) -> None:
        table = known.table
        self.first: Ints = np.union1d(table.first, cuts.rows)
        self.last: Ints = np.append(self.first[1:], len(table.rows)) - 1
        self.cut = self.last < table.last[self.last]
        self.ends = np.ones(len(self.first))
        """The chance that the id leaves the object after each piece."""
        self.ends[self.cut] = expit(cuts.log_odds)
        self.begins = np.roll(self.ends, 1)
        bounds = np.flatnonzero(self.ends >= LIKELY_CUT)
        run = bounds.searchsorted(np.arange(len(self.first)))
        self.tails = Sides(known, self.last, self.first[np.append(0, bounds + 1)[run]], -1)
        self.heads = Sides(known, self.first, self.last[bounds[run]], 1)
        boxes = self.last - self.first + 1
        self.boxes_before = _expected(boxes, 1 - self.begins)
        self.boxes_after = _expected(boxes[::-1], 1 - self.ends[::-1])[::-1]
        """How many boxes the object has under this id, up to each tail and from each head."""


def _expected(boxes: Ints, goes_on: Floats) -> Floats:
    totals = [0.0]
    for count, chance in zip(boxes.tolist(), goes_on.tolist(), strict=True):
        totals.append(count + chance * totals[-1])
    return np.array(totals[1:])


class Links:
    """Every tail with the heads of other tracks that follow it soon enough."""

    def __init__(self, known: Witnessed, cuts: Cuts, said: Constraints, weights: Weights) -> None:
        self.cuts = cuts
        self.pieces = pieces = Pieces(known, cuts)
        self.pairs = pairs = _candidates(known, pieces, said)
        tail, head, count = pairs.tail, pairs.head, len(pieces.first)
        table = known.table
        free = (
            np.log(pieces.ends * np.where(pieces.tails.at_edge & ~pieces.cut, COMES_BACK, 1))[tail],
            np.log(
                pieces.begins
                * np.where(pieces.heads.at_edge & ~np.roll(pieces.cut, 1), COMES_BACK, 1)
            )[head],
        )
        labels = np.array([path.label for path in table.paths])[table.track[pieces.first]]
        # A track that changes its object may take one of another kind, but only there and then.
        at_once = pairs.seconds < LONGEST_OVERLAP_SECONDS
        crowd = len(table.rows) / len(np.unique(table.frame))
        measured = pairs.features() | {
            "crowd": np.full(len(tail), np.log(min(crowd, CROWD))),
            "early": np.maximum(-pairs.seconds, 0),
            "other_label": 1.0 * ((labels[tail] != labels[head]) & ~at_once),
        }
        self.fit = log_odds(weights["fit"], measured)
        """By motion and looks alone."""
        # In a swap one cut explains the other, so the likelier of the two counts for less.
        fit = measured | {
            "less_free": np.minimum(*free),
            "more_free": np.maximum(*free),
            "free_apart": np.maximum(*free) * ~at_once,
        }
        alone = log_odds(weights["fit"], fit)
        odds = np.exp(alone)
        rivals = [np.bincount(side, odds, count)[side] - odds for side in (tail, head)]
        link = {
            "alone": alone,
            "rivals": np.log1p(np.maximum(rivals, 0)).sum(axis=0),
            "untidy": np.full(len(tail), table.untidiness),
        }
        self.chance: Floats = expit(log_odds(weights["link"], link))
        at = np.flatnonzero(pieces.cut)
        takers = [
            np.log1p(5 * np.bincount(side, np.exp(self.fit + other), count))[own]
            for side, other, own in ((tail, free[1], at), (head, free[0], at + 1))
        ]
        change = {"cut": cuts.log_odds, "taker": np.maximum(*takers), "takers": np.minimum(*takers)}
        self.change = np.ones(count)
        """Like `Pieces.ends`, now that it is known whether other tracks would fit better."""
        self.change[at] = expit(log_odds(weights["change"], change))
        self.features: dict[str, Features] = {"fit": fit, "link": link, "change": change}


def _candidates(known: Witnessed, pieces: Pieces, said: Constraints) -> Pairs:
    table, tails, heads = known.table, pieces.tails, pieces.heads
    order = np.argsort(heads.time, kind="stable")
    first = heads.time[order].searchsorted(tails.time - LONGEST_OVERLAP_SECONDS)
    after = heads.time[order].searchsorted(tails.time + LONGEST_GAP_SECONDS)
    tail = np.repeat(np.arange(len(first)), after - first)
    head = order[np.concatenate([np.arange(a, b) for a, b in zip(first, after, strict=True)])]
    kept = table.track[tails.rows[tail]] != table.track[heads.rows[head]]
    kept &= table.frame[heads.stops[head]] > table.frame[tails.rows[tail]]
    kept &= table.frame[tails.stops[tail]] < table.frame[heads.rows[head]]
    kept &= table.shot[tails.rows[tail]] == table.shot[heads.rows[head]]
    # Two cuts far apart in time would have to be two errors.
    at_once = heads.time[head] - tails.time[tail] < 2 * LONGEST_OVERLAP_SECONDS
    kept &= at_once | (pieces.ends[tail] * pieces.begins[head] >= 0.01)
    tail, head = tail[kept], head[kept]
    kept = ~said.told_apart(
        (tails.rows[tail], tails.stops[tail]), (heads.rows[head], heads.stops[head])
    )
    return Pairs(tails, heads, tail[kept], head[kept])
