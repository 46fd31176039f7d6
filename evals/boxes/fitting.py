"""Fitting the weights of the checks of boxes, to clean tracks and to planted errors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.random import Generator, default_rng
from scipy.optimize import minimize
from scipy.special import expit

from ...agents.evidence.boxes.checks import missing_boxes, wrong_boxes
from ...agents.evidence.boxes.gaps import gaps
from ...agents.evidence.boxes.left_out import left_out
from ...agents.evidence.boxes.misfits import misfits
from ...agents.evidence.boxes.overruns import overruns
from ...agents.evidence.boxes.scene import Scene
from ...agents.evidence.boxes.suspicions import Signals, Suspicion
from ...agents.evidence.tracks.findings import AddTrack
from ...agents.evidence.tracks.paths import Floats, Path
from ...agents.evidence.tracks.weights import BIAS, Weights
from ..tracks.editing import edited, paths_of
from ..tracks.oracle import answer
from .planting import OF_BOXES, Planted, differences, plant_each
from .stills import spoilt_stills
from .watched import Watched

SEED = 0
"""Scores are taken with other seeds."""
ROUNDS = 4
PULL = 1.0
"""Towards a weight of 1 for each signal, which decides where there are few examples."""


@dataclass(frozen=True)
class Example:
    case: str
    table: str
    signals: Signals
    is_error: bool
    count: float = 1.0


def chance_for(case: Watched, seed: int) -> Generator:
    return default_rng([seed, crc32(case.name.encode())])


def _suspected(scene: Scene, start: int, end: int) -> list[Suspicion]:
    return [*wrong_boxes(scene, start, end), *missing_boxes(scene, start, end)]


def _is_error(suspicion: Suspicion, truth: Sequence[Path], paths: Sequence[Path]) -> bool:
    kind, error = ("missing", "yes") if suspicion.adds else ("box", "no")
    return answer(kind, [suspicion.shown], (), truth, paths) == error


def _mends(suspicion: Suspicion, truth: Sequence[Path], paths: Sequence[Path]) -> bool:
    """Whether its repair puts right at least half of what it promises."""
    repair = suspicion.repair
    if isinstance(repair, AddTrack):
        return True
    true, given = ([path for path in side if path.id == repair.entity] for side in (truth, paths))
    before, after = (len(differences(true[0], p)) for p in (given[0], edited(given, [repair])[0]))
    return before - after > suspicion.stake / 2


def video_examples(case: Watched) -> Iterator[Example]:
    """What is suspected of the clean tracks is no error, and counts once for each round."""
    truth, rng, last = paths_of(case.truth), chance_for(case, SEED), case.footage.frames
    for seen in (case, case.without_detector()) if case.witnesses.sights else (case,):
        for s in _suspected(seen.scene(truth), 0, last):
            yield Example(case.name, s.table, s.signals, False, ROUNDS)
        for _ in range(ROUNDS):
            for graph, errors in plant_each(case.truth, OF_BOXES, rng, case.footage.rate):
                paths = paths_of(graph)
                for s in _suspected_of(seen.scene(paths), errors):
                    if _is_error(s, truth, paths) and _mends(s, truth, paths):
                        yield Example(case.name, s.table, s.signals, True)


def _suspected_of(scene: Scene, errors: Sequence[Planted]) -> Iterator[Suspicion]:
    margin = scene.frames_in(0.5)
    for error in errors:
        start, end = error.start - margin, error.end + margin
        if error.kind == "left_out":
            yield from left_out(scene, start, end)
        for path in (path for path in scene.paths if path.id == error.entity):
            for check in (misfits, overruns, gaps):
                yield from check(scene, path, start, end)


def still_examples(case: Watched) -> Iterator[Example]:
    for spoilt in spoilt_stills(case, chance_for(case, SEED)):
        for s in _suspected(case.scene(spoilt.paths), 0, 0):
            yield Example(case.name, s.table, s.signals, spoilt.is_found_by(s.shown), 0.25)


def fit(examples: Iterable[Example]) -> Weights:
    by_table: dict[str, list[Example]] = {}
    for example in examples:
        by_table.setdefault(example.table, []).append(example)
    return {table: _logistic(by_table[table]) for table in sorted(by_table)}


def _logistic(examples: Sequence[Example]) -> dict[str, float]:
    """No signal may count against what it was made to show."""
    names = list(dict.fromkeys(n for e in examples for n, value in e.signals.items() if value))
    x = np.array([[1, *(e.signals.get(name, 0) for name in names)] for e in examples])
    y, counts = np.array([(e.is_error, e.count) for e in examples]).T
    start, pulls = np.array([0.0] + [1.0] * len(names)), np.array([0.04] + [PULL] * len(names))

    def loss(w: Floats) -> tuple[float, Floats]:
        odds = x @ w
        value = counts @ (np.logaddexp(0, odds) - y * odds) + pulls @ (w - start) ** 2 / 2
        return float(value), x.T @ (counts * (expit(odds) - y)) + pulls * (w - start)

    bounds = [(None, None), *[(0, None)] * len(names)]
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip([BIAS, *names], best.round(2).tolist(), strict=True))
