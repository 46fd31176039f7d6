"""A track as it is on one side of a place: where it ends, begins, or may change its object."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .looks import Looks, Vectors, contrast, distance
from .paths import Floats, Ints, ious
from .table import BoxTable, weighted_mean

REACH_SECONDS = 3.0
MOTION_SECONDS = 0.4
LOOK_SECONDS = 1.2
"""After these a box counts 1/e as much towards a side's motion, and towards its look."""
PLACE_NOISE = 0.15
"""In box sizes: how far a box may be off with no time gone by."""
LEAST_SPEED = 0.15
"""In box sizes a second: what is allowed for even where nothing moves."""
LEAVING_SPEED = 0.5

Features = dict[str, Floats]


class Witnessed:
    """A table of boxes, with what was seen in them."""

    def __init__(self, table: BoxTable, colours: Vectors) -> None:
        self.table = table
        self.looks = Looks(table, colours)
        later, inside = table.around(table.rows, np.array([table.boxes_in(MOTION_SECONDS)]))
        start, end = table.rows[inside[:, 0]], later[inside]
        moved = (table.centre[end] - table.centre[start]) / table.size[start]
        speeds = np.abs(moved) / (table.time[end] - table.time[start])[:, None]
        usual = np.quantile(speeds, 0.75, axis=0) if len(speeds) else np.zeros(2)
        self.usual_speed: Floats = usual + LEAST_SPEED
        """Across and down, in box sizes a second."""


class Sides:
    """Each begins at a row and reads back (-1) or on (1), no further than its `stop` row."""

    def __init__(self, known: Witnessed, rows: Ints, stops: Ints, way: Literal[-1, 1]) -> None:
        table = known.table
        self.known, self.rows, self.stops, self.way = known, rows, stops, way
        steps = np.arange(table.boxes_in(REACH_SECONDS))
        self._near, _ = table.around(rows, way * steps)
        inside = steps <= np.abs(stops - rows)[:, None]
        seconds = table.time[self._near] - table.time[rows, None]
        self._away = np.abs(seconds)
        recent = inside * np.exp(-self._away / MOTION_SECONDS)
        self._clear = inside * table.clearness[self._near] * np.exp(-self._away / LOOK_SECONDS)
        self.time = table.time[rows]
        self.size = np.exp(weighted_mean(np.log(table.size[self._near]), self._clear))
        self.place, self.velocity = _line(seconds, table.centre[self._near], recent)
        self.look, self.reliable = known.looks.mean(self._near, self._clear)
        outward = -way * self.velocity / self.size * table.outward[rows]
        self.at_edge = np.asarray((outward > LEAVING_SPEED).any(axis=1))
        """Whether the object goes out of the picture here, or comes into it."""

    def clearest(self) -> Ints:
        """The row to show a person: unhidden, typical of its side, and not at the very place."""
        table, near = self.known.table, self._near
        odd_size = np.abs(np.log(table.size[near] / self.size[:, None])).sum(axis=2)
        odd_look = self.known.looks.unlike(near, self.look)
        worth = np.exp(-2 * odd_size - 3 * odd_look)
        worth *= self._clear * (1.02 - np.exp(-self._away / MOTION_SECONDS))
        return np.asarray(near[np.arange(len(near)), worth.argmax(axis=1)])


def _line(seconds: Floats, places: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The place at 0 seconds and the velocity. A few boxes give a velocity near none."""
    when, where = weighted_mean(seconds[..., None], weights), weighted_mean(places, weights)
    since = seconds[..., None] - when[:, None]
    spread = weighted_mean(since**2, weights) + 0.005
    velocity = weighted_mean(since * (places - where[:, None]), weights) / spread
    return where - velocity * when, velocity


@dataclass(frozen=True)
class Pairs:
    """Sides that end, each with one that may be the same object going on."""

    tails: Sides
    heads: Sides
    tail: Ints
    head: Ints

    @property
    def seconds(self) -> Floats:
        return self.heads.time[self.head] - self.tails.time[self.tail]

    def features(self) -> Features:
        return self._motion() | self._appearance()

    def _motion(self) -> Features:
        tails, heads, a, b = self.tails, self.heads, self.tail, self.head
        seconds, usual = self.seconds[:, None], tails.known.usual_speed
        size = np.sqrt(tails.size[a] * heads.size[b])
        moved = heads.place[b] - tails.place[a]
        leeway = np.hypot(PLACE_NOISE, 0.4 * usual * seconds)
        misses = [
            (((moved - velocity * seconds) / size / leeway) ** 2).sum(axis=1)
            for velocity in (tails.velocity[a], heads.velocity[b])
        ]
        turn = (heads.velocity[b] - tails.velocity[a]) / size / usual
        resized = np.abs(np.log(heads.size[b] / tails.size[a]))
        boxes, at_once = tails.known.table.box, np.exp(-np.abs(self.seconds) / MOTION_SECONDS)
        return {
            "miss": np.log1p(np.minimum(*misses)),
            "worse_miss": np.log1p(np.maximum(*misses)),
            "leeway": np.log(leeway / PLACE_NOISE).sum(axis=1),
            "touch": ious(boxes[tails.rows[a]], boxes[heads.rows[b]]) * at_once,
            "turn": np.log1p((turn**2).sum(axis=1)),
            "resized": np.log1p(10 * resized[:, 1]) + np.log1p(3 * resized[:, 0]),
        }

    def _appearance(self) -> Features:
        a, b = self.tails.look[self.tail], self.heads.look[self.head]
        weight = self.tails.reliable[self.tail] * self.heads.reliable[self.head]
        return {
            "colours_contrast": weight * (np.minimum(contrast(a, b), 1.1) - 0.5),
            "colours_distance": weight * np.log((distance(a, b) + 0.02) / 0.25),
            "colours_seen": weight,
        }
