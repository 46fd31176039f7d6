"""Fitting the weights of the identity check to tracks whose truth is known."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ...agents.evidence.tracks.constraints import Constraints
from ...agents.evidence.tracks.cuts import Cuts
from ...agents.evidence.tracks.duplicates import Duplicates
from ...agents.evidence.tracks.links import Links
from ...agents.evidence.tracks.looks import Vectors
from ...agents.evidence.tracks.paths import Floats, Ints, Path, ious
from ...agents.evidence.tracks.sides import Features, Witnessed
from ...agents.evidence.tracks.table import BoxTable, Flags
from ...agents.evidence.tracks.weights import BIAS, Weights
from ...memory.footage import Footage
from .oracle import SAME_BOX

NOBODY = -1
PENALTY = {"duplicate": 0.02}
USUAL_PENALTY = 1.0
BY_BAYES = {
    "less_free": 1.0,
    "more_free": 0.0,
    "free_apart": 1.0,
    "alone": 1.0,
    "cut": 1.0,
    "rivals": -0.5,
    "other_label": -2.0,
}
"""Weights that follow from what the features mean. The fit starts there, and is held close."""
FIRM_PENALTY = 100.0
SIDE_SECONDS = 1.0

_Examples = tuple[Features, Flags, Flags]
"""Features, whether each is a true case, and whether it is clear enough to learn from."""


@dataclass
class Lesson:
    """Tracks with errors or without, and the truth about them."""

    paths: Sequence[Path]
    truth: Sequence[Path]
    colours: Vectors
    footage: Footage
    weight: float = 1.0

    @cached_property
    def known(self) -> Witnessed:
        return Witnessed(BoxTable(self.paths, self.footage), self.colours)

    @cached_property
    def said(self) -> Constraints:
        return Constraints(self.known.table, ())

    @cached_property
    def owners(self) -> Ints:
        """The true object in each row's box."""
        table = self.known.table
        overlap = np.array(
            [
                ious(true.boxes_at(table.frame), table.box) * np.isin(table.frame, true.frames)
                for true in self.truth
            ]
        )
        return np.where(overlap.max(axis=0) >= SAME_BOX, overlap.argmax(axis=0), NOBODY)

    def same(self, rows: Ints, others: Ints) -> Flags:
        return np.asarray(
            (self.owners[rows] == self.owners[others]) & (self.owners[rows] != NOBODY)
        )

    def contrast(self, rows: Ints) -> Floats:
        """From 0 to 1: how cleanly one object gives way to another at each row. 0 if none does."""
        table = self.known.table
        steps = np.arange(table.boxes_in(SIDE_SECONDS))
        shares = []
        for near, inside in (table.around(rows, -1 - steps), table.around(rows, steps)):
            whose = self.owners[near, None] == np.arange(len(self.truth))
            shares.append((whose & inside[..., None]).sum(axis=1) / inside.sum(axis=1)[:, None])
        before, after = shares
        change = np.minimum((before - after).max(axis=1), (after - before).max(axis=1))
        return np.where(before.argmax(axis=1) != after.argmax(axis=1), change, 0)


def fit(lessons: Sequence[Lesson]) -> Weights:
    """One model after the other, since each reads the chances of those before it."""
    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))

    def learn(model: str, examples: Callable[[int], _Examples]) -> None:
        found = [(*examples(at), lesson.weight) for at, lesson in enumerate(lessons)]
        weights[model] = _logistic(found, PENALTY.get(model, USUAL_PENALTY))

    def cuts() -> list[Cuts]:
        return [Cuts(lesson.known, lesson.said, weights) for lesson in lessons]

    def links() -> list[Links]:
        pairs = zip(lessons, weighed, strict=True)
        return [Links(lesson.known, found, lesson.said, weights) for lesson, found in pairs]

    weighed = cuts()
    learn("cut", lambda at: _cuts(lessons[at], weighed[at]))
    weighed = cuts()
    linked = links()
    learn("fit", lambda at: _links(lessons[at], linked[at], "fit"))
    linked = links()
    learn("link", lambda at: _links(lessons[at], linked[at], "link"))
    learn("change", lambda at: _changes(lessons[at], weighed[at], linked[at]))
    learn("duplicate", lambda at: _duplicates(lessons[at]))
    return dict(weights)


def _cuts(lesson: Lesson, cuts: Cuts) -> _Examples:
    contrast = lesson.contrast(cuts.examined)
    beside = np.pad(contrast, 1)
    true = (contrast >= 0.3) & (contrast >= beside[:-2]) & (contrast >= beside[2:])
    return cuts.features, true, true | (contrast < 0.3)


def _changes(lesson: Lesson, cuts: Cuts, links: Links) -> _Examples:
    true = lesson.contrast(cuts.rows) >= 0.3
    return links.features["change"], true, np.ones_like(true)


def _links(lesson: Lesson, links: Links, model: str) -> _Examples:
    pairs = links.pairs
    tails, heads = pairs.tails.clearest(), pairs.heads.clearest()
    one, other = tails[pairs.tail], heads[pairs.head]
    sound = links.pieces.cut & lesson.same(tails, np.roll(heads, -1))
    true = lesson.same(one, other) & ~sound[pairs.tail] & ~sound[pairs.head - 1]
    # Two boxes on nothing labelled may well show one thing, but it gains nothing to join them.
    labelled = (lesson.owners[one] != NOBODY) & (lesson.owners[other] != NOBODY)
    return links.features[model], true, labelled | (model == "link")


def _duplicates(lesson: Lesson) -> _Examples:
    twins = Duplicates(lesson.known, lesson.said)
    true = lesson.same(*twins.shown.T)
    return twins.features, true, np.ones_like(true)


def _logistic(
    examples: Sequence[tuple[Features, Flags, Flags, float]], penalty: float
) -> dict[str, float]:
    names = list(examples[0][0])
    x = np.vstack([np.column_stack([f[name] for name in names])[use] for f, _, use, _ in examples])
    y = np.concatenate([true[use] for _, true, use, _ in examples])
    counts = np.concatenate([np.full(use.sum(), weight) for *_, use, weight in examples])
    mean = x.mean(axis=0)
    x = np.column_stack([x - mean, np.ones(len(x))])
    penalties = np.append([FIRM_PENALTY if n in BY_BAYES else penalty for n in names], 1e-3)
    start = np.array([*(BY_BAYES.get(name, 0) for name in names), 0], float)

    def loss(w: Floats) -> tuple[float, Floats]:
        odds = x @ w
        value = counts @ (np.logaddexp(0, odds) - y * odds) + penalties @ (w - start) ** 2 / 2
        return float(value), x.T @ (counts * (expit(odds) - y)) + penalties * (w - start)

    *slopes, bias = minimize(loss, start, jac=True, method="L-BFGS-B").x
    fitted = {BIAS: bias - mean @ slopes, **dict(zip(names, slopes, strict=True))}
    return {name: round(float(value), 3) for name, value in fitted.items()}


def as_toml(weights: Weights) -> str:
    tables = (
        "\n".join([f"[{model}]", *(f"{name} = {value}" for name, value in values.items())])
        for model, values in weights.items()
    )
    return "\n\n".join(tables) + "\n"
