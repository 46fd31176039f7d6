"""Where a track's boxes might better be: from its sudden steps, and from following its object."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..tracks.paths import ious
from .following import Footprint, follow
from .scene import HIDDEN, row_of
from .steps import SURPRISING, Step
from .versions import Origin, Version

LONGEST = 4.0
"""Seconds. A longer error is mended piece by piece."""
SLIDES = np.geomspace(0.2, 2.5, 12)
"""Seconds for which a box may have slid before a step, or after one."""
MISFIT = 0.65
"""The IoU with a better box under which a box is worth a doubt."""
BACK_AGAIN = 0.7
AS_GOOD = 0.85
MOST_PARTINGS = 20
"""Witnesses that part from a track this often, and on most frames, cannot follow its object."""


def _without(
    given: Version, steps: Sequence[Step], first: int, last: int, origin: Origin
) -> Version:
    return given.bent(first, last, steps, {r: given.path.boxes[r] for r in (first, last)}, origin)


def between_steps(given: Version, steps: Sequence[Step]) -> Iterator[Version]:
    """Off with one step, and back with another."""
    frames, longest = given.path.frames, given.scene.frames_in(LONGEST)
    for at, away in enumerate(steps):
        for back in steps[at + 1 : at + 6]:
            left = np.linalg.norm(away.offset + back.offset)
            larger = max(np.linalg.norm(away.offset), np.linalg.norm(back.offset))
            if frames[back.at] - frames[away.at] <= longest and left < 0.7 * larger:
                yield _without(given, (away, back), away.at - 1, back.at, "two steps")


def beside_steps(given: Version, steps: Sequence[Step]) -> Iterator[Version]:
    """Slowly off and back with a step, or the other way round."""
    scene, count = given.scene, len(given.path.frames)
    lengths = {scene.frames_in(seconds) // scene.sampling.step + 2 for seconds in SLIDES}
    for step in (step for step in steps if step.surprise >= 1.3 * SURPRISING):
        before = {(max(step.at - length, 0), step.at) for length in lengths}
        after = {(step.at - 1, min(step.at + length, count) - 1) for length in lengths}
        for stretches in (before, after):
            slides = [_without(given, [step], a, b, "one step") for a, b in stretches if b - a > 2]
            if slides:
                yield _best(slides, min(stretches)[0], max(stretches)[1])


def _best(versions: Sequence[Version], first: int, last: int) -> Version:
    scene, path = versions[0].scene, versions[0].path
    frames = scene.watched_on(path, *path.frames[[first, last]].tolist())

    def merit(version: Version) -> float:
        witnessed = sum(map(version.support, frames)) / 2 + version.flow(frames)
        return witnessed - version.turns(first, last)

    return max(versions, key=merit)


def along_trails(given: Version, steps: Sequence[Step], start: int, end: int) -> Iterator[Version]:
    """From each box that the witnesses part from, forwards and backwards."""
    scene, path = given.scene, given.path
    if not scene.witnesses.sights:
        return  # The flow of every box would cost many times what reading the video does.
    if (known := scene.acquaintance(path)).absent:
        return
    frames = scene.watched_on(path, start, end)
    for way in (1, -1):
        pairs = list(pairwise(frames[::way]))
        partings = [pair for pair in pairs if _parts(given, *pair)]
        if len(partings) > max(len(pairs) / 2, MOST_PARTINGS):
            continue
        for anchor, following in partings:
            furthest = np.clip(anchor + way * scene.frames_in(LONGEST), *scene.shot_of(anchor))
            if way * (furthest - following) >= 0:
                ahead = scene.watched_on(path, *sorted((following, int(furthest))))[::way]
                trail = follow(scene, path, known, row_of(path, anchor), ahead)
                yield from _along(given, steps, anchor, trail, way)


def _parts(given: Version, anchor: int, following: int) -> bool:
    """Whether the detector loses the box here, or has lost it and the pixels go another way."""
    scene, path = given.scene, given.path
    here, there = (scene.at(frame).fit_of(path) for frame in (anchor, following))
    if max(here, there) >= MISFIT:
        return there < MISFIT
    hidden = scene.at(anchor).cover(given.box_on(anchor), path) >= HIDDEN
    if scene.motion is None or (hidden and scene.acquaintance(path).followed):
        return False
    return given.flow((anchor, following)) < AS_GOOD


def _along(
    given: Version, steps: Sequence[Step], anchor: int, trail: Iterator[Footprint], way: int
) -> Iterator[Version]:
    """The trail, if it strays from the track, as far as where the two meet again."""
    scene, path = given.scene, given.path
    knots = {row_of(path, anchor): given.box_on(anchor)}
    strayed = closed = False
    frame, last_fit = anchor, 1.0
    for footprint in trail:
        frame, box = footprint.frame, given.box_on(footprint.frame)
        fit = float(ious(box, footprint.box))
        strayed |= footprint.seen and fit < MISFIT
        met = fit >= BACK_AGAIN and (strayed or fit > last_fit)
        if closed := met or scene.at(frame).fit_of(path) >= MISFIT:
            knots[row_of(path, frame)] = box
            break
        if footprint.seen:
            knots[row_of(path, frame)] = footprint.box
        last_fit = fit
    if not strayed:
        return
    first, last = min(knots), max(knots)
    if not closed and abs((path.end if way > 0 else path.start) - frame) <= scene.frames_in(0.5):
        first, last = (first, len(path.frames) - 1) if way > 0 else (0, last)
    inside = [step for step in steps if first < step.at <= last]
    yield given.bent(first, last, inside, knots, "closed trail" if closed else "open trail")
