"""Three people cross a yard, with a detector and pictures that tell the truth about them."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from impact_cycle.agents.evidence.boxes.checks import box_findings, missing_findings
from impact_cycle.agents.evidence.boxes.scene import Scene
from impact_cycle.agents.evidence.boxes.witnesses import Motion, Sight, Witnesses
from impact_cycle.agents.evidence.tracks.findings import Answered
from impact_cycle.agents.evidence.tracks.paths import Path, ious
from impact_cycle.backends.protocols import Detection
from impact_cycle.evals.tracks.editing import edited
from impact_cycle.memory.footage import Footage, Segment

WIDTH, HEIGHT, FRAMES = 480, 360, 100
WATCHED = list(range(0, FRAMES, 5))
SIDES = np.array([40, 80, 40, 80])


def walker(name, x, y, speed, frames=range(FRAMES), label="person"):
    frames = np.array(frames)
    left = x + speed * frames
    boxes = np.column_stack(
        [left, np.full(len(frames), y), left + 40, np.full(len(frames), y + 80)]
    )
    return Path(name, label, frames, boxes.astype(float))


ANN, BOB, CY = walker("ann", 30, 20, 3), walker("bob", 400, 140, -3), walker("cy", 60, 260, 2)
EVERYONE = ANN, BOB, CY


def footage(frames=FRAMES, cut=None, **more):
    spans = [(0, cut - 1), (cut, frames - 1)] if cut else [(0, frames - 1)]
    return Footage(
        source="yard.mp4",
        width=WIDTH,
        height=HEIGHT,
        frames=frames,
        clock=tuple({0: 0.0, frames - 1: (frames - 1) / 25}.items()),
        samples=tuple(range(0, frames, 5)),
        segments=tuple(
            Segment(start=a, end=b, shot=n, dynamic=True) for n, (a, b) in enumerate(spans)
        ),
        keyframes=(),
        **more,
    )


def texture(seed, width, height):
    coarse = np.random.default_rng(seed).integers(0, 255, (height // 12, width // 12, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def picture(truth, frame):
    pixels = texture(0, WIDTH, HEIGHT) // 4
    for seed, path in enumerate(truth, 1):
        if (at := path.index_of(frame)) is not None:
            x1, y1, x2, y2 = path.boxes[at].clip(0, [WIDTH, HEIGHT] * 2).astype(int)
            pixels[y1:y2, x1:x2] = texture(seed, *SIDES[:2])[: y2 - y1, : x2 - x1]
    return pixels


def sight(truth, frame):
    return Sight.of(
        [
            Detection(label=path.label, score=0.99, box=path.box(at))
            for path in truth
            if (at := path.index_of(frame)) is not None
        ]
    )


@cache
def witnesses(truth=EVERYONE, detector=True, frames=tuple(WATCHED)):
    return Witnesses(
        frames,
        {frame: sight(truth, frame) for frame in frames} if detector else {},
        {word: (word,) for word in ("person", "dog", "car", "chair")},
        Motion(lambda frame: [(frame, picture(truth, frame))], WIDTH, HEIGHT),
    )


def found(paths, seen=None, answered=(), within=None, video=None):
    scene = Scene(paths, seen or witnesses(), video or footage())
    return box_findings(scene, answered, within) + missing_findings(scene, answered, within)


def moved(path, first, last, by):
    """`by` is in sides of the box, for all of those frames or for each."""
    boxes = path.boxes.copy()
    boxes[first : last + 1] += np.asarray(by) * SIDES
    return replace(path, boxes=boxes)


def without(path, first, last):
    kept = (path.frames < first) | (path.frames > last)
    return replace(path, frames=path.frames[kept], boxes=path.boxes[kept])


def repaired(paths, finding):
    return edited(paths, finding.outcomes["yes" if finding.kind == "missing" else "no"].repair)


def assert_same(path, true, least=0.8):
    assert path.frames.tolist() == true.frames.tolist()
    assert ious(path.boxes, true.boxes).min() >= least


def refused(finding):
    answer = "no" if finding.kind == "missing" else "yes"
    shown = finding.start, finding.end, finding.sightings
    return Answered(finding.kind, finding.check, *shown, finding.chance, answer, was_error=False)
