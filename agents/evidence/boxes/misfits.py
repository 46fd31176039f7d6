"""Boxes that drift, jump, or are too loose or too tight over some frames.

Every suggestion is weighed in the same way, wherever it came from: is the track smoother with it,
and do the detector and the pixels agree with it better?
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..tracks.findings import SetBoxes
from ..tracks.paths import Floats, Path, areas, ious, shared_areas
from .habits import spread
from .scene import BEAT, SAME_PLACE, Scene, box_on
from .steps import NEIGHBOURHOOD, SURPRISING, Step, steps_of
from .suggestions import AS_GOOD, MISFIT, along_trails, beside_steps, between_steps
from .suspicions import Signals, Suspicion, damped, sighted
from .versions import Version

STILL_MATCHES = 0.1
"""What is at stake in a box that is sloppy but still counts as its object's."""
PLAIN = 1.5
"""The most that a sign of geometry counts, so that the witnesses can still overrule it."""
REASONS = {
    "jump": "the box jumps away from its object",
    "drift": "the box slides off its object",
    "loose": "the box is too large for its object",
    "tight": "the box is too small for its object",
}


def misfits(scene: Scene, path: Path, start: int, end: int) -> Iterator[Suspicion]:
    given, steps = Version(scene, path), []
    for step in steps_of(path):
        before, after = path.frames[step.at - 1 : step.at + 1].tolist()
        unbroken = scene.sampling.bridges(before, after) and after <= scene.shot_of(before)[1]
        if unbroken and start <= after <= end:
            steps.append(step)
    for other in (
        *between_steps(given, steps),
        *beside_steps(given, steps),
        *along_trails(given, steps, start, end),
    ):
        fits = ious(path.boxes[other.first : other.last + 1], other.boxes)
        if fits.min() < MISFIT and (other.boxes[:, 2:] - other.boxes[:, :2]).min() >= 1:
            yield _suspicion(given, other, fits, steps)


def sort_of_misfit(given: Floats, suggested: Floats, otherwise: str) -> str:
    sizes = float(areas(given)), float(areas(suggested))
    if shared_areas(given, suggested) >= AS_GOOD * min(sizes):
        return "loose" if sizes[0] > sizes[1] else "tight"
    return otherwise


def _suspicion(given: Version, other: Version, fits: Floats, steps: Sequence[Step]) -> Suspicion:
    first, last = np.flatnonzero(fits < AS_GOOD)[[0, -1]]
    changed, wrong = slice(first, last + 1), int((fits < SAME_PLACE).sum())
    worst, sudden = _worst(other, fits), other.origin == "two steps"
    check = sort_of_misfit(given.box_on(worst), other.box_on(worst), "jump" if sudden else "drift")
    signals = _geometry(given, other, fits, steps) | _witnessed(given, other, fits)
    agreed = signals["found_there"] + signals["not_found_here"] > 0.3
    return Suspicion(
        check,
        given.scene.table("misfit"),
        signals,
        sighted(given.path.id, worst, given.box_on(worst)),
        SetBoxes(given.path.id, other.frames[changed], other.boxes[changed].round(1)),
        wrong + STILL_MATCHES * (last - first + 1 - wrong),
        REASONS[check] + ", and the detector agrees with the suggested boxes" * agreed,
        exact=sudden,
        steps=frozenset(
            int(given.path.frames[s.at]) for s in steps if other.first < s.at <= other.last
        ),
    )


def _worst(other: Version, fits: Floats) -> int:
    """A frame far from the suggestion, and on no other object: there the box would seem to fit."""
    far = np.flatnonzero(fits <= max(fits.min() + 0.05, 0.45)).tolist()

    def fit(at: int) -> float:
        frame = int(other.frames[at])
        neighbours = other.scene.at(frame).others(other.path)
        crowding = ious(neighbours, box_on(other.path, frame)).max(initial=0)
        aside = abs(at - (far[0] + far[-1]) / 2) / len(fits)
        return float(max(fits[at], crowding) + fits[at] / 2 + 0.3 * aside)

    return int(other.frames[min(spread(far, 20), key=fit)])


def _geometry(given: Version, other: Version, fits: Floats, steps: Sequence[Step]) -> Signals:
    first, last = other.first, other.last
    surprises = [step.surprise for step in steps if first < step.at <= last]
    nearby = sum(first - NEIGHBOURHOOD < step.at < last + NEIGHBOURHOOD for step in steps)
    before, after = given.turns(first, last), other.turns(first, last)
    return {
        "far_off": min((MISFIT - float(fits.min())) / 0.35, 1),
        "step": min(float(np.log(max(surprises, default=SURPRISING) / SURPRISING)), PLAIN),
        "steady_otherwise": -damped(nearby - min(len(surprises), 2)),
        "smoother": min(float(np.log((before + 0.3) / (after + 0.3))), PLAIN),
        "comes_back": float(other.origin in ("two steps", "closed trail")),
    }


def _witnessed(given: Version, other: Version, fits: Floats) -> Signals:
    scene, path, beat = given.scene, given.path, given.scene.frames_in(BEAT)
    start, end = other.frames[[0, -1]].tolist()
    around = scene.watched_on(path, start - beat, end + beat)
    apart = np.intersect1d(around, other.frames[fits < MISFIT]).astype(int).tolist()
    in_view = np.array([1 - scene.at(frame).cover(given.box_on(frame), path) for frame in apart])
    here, there = (np.array([v.support(frame) for frame in apart]) for v in (given, other))
    beside = sorted({*around[:1], *around[-1:]} - {*apart})
    return {
        "found_there": damped(there.sum()),
        "found_in_view": damped(there @ in_view),
        "not_found_here": -damped(here.sum()),
        "missed": damped(scene.acquaintance(path).found * (1 - here) @ in_view),
        "pixels": damped(other.flow(around) - given.flow(around)),
        "looks_right": other.likeness(apart, beside) - given.likeness(apart, beside),
        "in_view": float(in_view.mean()) if apart else 0.5,
    }
