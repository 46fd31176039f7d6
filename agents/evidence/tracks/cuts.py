"""The places where a track may pass from one object to another."""

import numpy as np
from scipy.special import expit

from .constraints import Constraints
from .paths import Floats, Ints, ious
from .sides import Features, Pairs, Sides, Witnessed
from .steps import LEAST_NOISE, Steps
from .table import BoxTable
from .weights import Weights, log_odds

WORTH_WEIGHING = 0.005
SAME_PLACE_SECONDS = 0.6
HANDOVER_SECONDS = 0.5
REASONS = {
    "abrupt": "its box jumps",
    "colours_distance": "its colours change",
    "crossed": "it meets another track, and each would go on more smoothly as the other",
    "handover": "another track ends or begins on top of it",
    "worse_miss": "it does not go on as it was moving",
}


class Cuts:
    """Judged by each track alone. `rows` are the first after each cut that is worth weighing."""

    def __init__(self, known: Witnessed, said: Constraints, weights: Weights) -> None:
        table, steps = known.table, Steps(known.table)
        rows = steps.suspects()
        # A stray box is for the check of boxes to ask about.
        self.examined = rows = rows[~said.vouched_for(rows) & ~steps.strays(rows)]
        each = np.arange(len(rows))
        before = Sides(known, rows - 1, table.first[rows], -1)
        after = Sides(known, rows, table.last[rows], 1)
        undone = steps.undone(rows)
        abrupt = np.log1p(steps.jump[rows] / steps.noise[rows])
        measured = Pairs(before, after, each, each).features()
        # Some files are unsteady throughout, and in some every object keeps changing its look.
        for name in (name for name in measured if name.endswith(("miss", "distance", "resized"))):
            measured[name] = measured[name] - (np.median(measured[name]) if len(rows) else 0)
        self.features: Features = measured | {
            "handover": _handover(table, rows),
            "shift": np.log1p(steps.shift[rows] / LEAST_NOISE / 10),
            "abrupt": abrupt,
            "undone": undone * np.maximum(abrupt - 1, 0),
            "crossed": np.maximum(steps.crossed[rows] + 1, 0),
            "overlap": table.overlap[rows],
            "noise": np.log(steps.noise[rows] / LEAST_NOISE),
            "untidy": np.full(len(rows), table.untidiness),
        }
        odds = log_odds(weights["cut"], self.features)
        kept = _peaks(table, rows, odds)
        self.rows: Ints = rows[kept]
        self.log_odds: Floats = odds[kept]
        self._weights = weights["cut"]

    def reason(self, row: int) -> str:
        """What speaks most for the cut before this row."""
        at = self.examined.searchsorted(row)
        return REASONS[max(REASONS, key=lambda name: self._weights[name] * self.features[name][at])]


def _handover(table: BoxTable, rows: Ints) -> Floats:
    """How much the track lies on another that ends or begins about now, for no clear reason."""
    one, other = table.touching
    ends = np.stack([table.first[other], table.last[other]])
    soon = np.exp(-np.abs(table.time[ends] - table.time[other]) / HANDOVER_SECONDS)
    weight = (soon * table.stranded[ends]).max(axis=0) * ious(table.box[one], table.box[other])
    reach = table.boxes_in(HANDOVER_SECONDS)
    near, _ = table.around(rows, np.arange(-reach, reach + 1))
    return np.asarray(table.most_among_touching(weight)[near].max(axis=1))


def _peaks(table: BoxTable, rows: Ints, odds: Floats) -> Ints:
    """One change of object makes its neighbours suspect too."""
    kept = expit(odds) >= WORTH_WEIGHING
    for apart in (1, 2):
        a, b = rows[:-apart], rows[apart:]
        close = (table.track[a] == table.track[b]) & (
            table.time[b] - table.time[a] < SAME_PLACE_SECONDS
        )
        kept[:-apart] &= ~(close & (odds[:-apart] < odds[apart:]))
        kept[apart:] &= ~(close & (odds[:-apart] >= odds[apart:]))
    return np.flatnonzero(kept)
