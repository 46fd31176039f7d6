"""A supervisor who knows the true tracks, and sees of a question only what a person is shown."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ...agents.evidence.tracks.paths import Floats, Path, ious
from ...memory.geometry import Box

SAME_BOX = 0.5
"""The IoU from which a box counts as an object's, as in IDF1."""


class Shown(Protocol):
    @property
    def frame(self) -> int: ...
    @property
    def box(self) -> Box: ...


def overlaps(paths: Sequence[Path], frame: int, box: Box | Floats) -> dict[Path, float]:
    """The tracks that have this box on this frame, or nearly, each with its IoU."""
    there = {path: path.boxes[at] for path in paths if (at := path.index_of(frame)) is not None}
    scores = ious(np.array(list(there.values())).reshape(-1, 4), np.asarray(box)).tolist()
    return {path: score for path, score in zip(there, scores, strict=True) if score >= SAME_BOX}


def owner(paths: Sequence[Path], frame: int, box: Box | Floats) -> Path | None:
    found = overlaps(paths, frame, box)
    return max(found, key=found.__getitem__, default=None)


def answer(
    kind: str,
    sightings: Sequence[Shown],
    options: Sequence[str],
    truth: Sequence[Path],
    present: Sequence[Path],
) -> str | None:
    """None where true tracks do not tell. `present` are the tracks that are being checked."""
    if kind not in ("identity", "box", "missing", "exist", "label") or not sightings:
        return None
    first, *candidates = (owner(truth, seen.frame, seen.box) for seen in sightings)
    if first is None:
        return "no"
    if kind == "identity":
        if first not in candidates:
            return "no"
        return "yes" if candidates[0] is first else str(candidates.index(first) + 1)
    if kind == "missing":
        frame = sightings[0].frame
        boxed = overlaps(present, frame, first.boxes_at(np.array(frame)))
        owners = [owner(truth, frame, path.boxes_at(np.array(frame))) for path in boxed]
        return "no" if first in owners else "yes"
    if kind == "label":
        given = owner(present, sightings[0].frame, sightings[0].box)
        if given and given.label != first.label:
            return first.label if first.label in options else "no"
    return "yes"
