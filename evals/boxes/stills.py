"""Sloppy and left-out boxes on single pictures, beside cleanlab's ObjectLab as a yardstick."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from ...agents.evidence.boxes.checks import box_findings, missing_findings
from ...agents.evidence.boxes.habits import sides
from ...agents.evidence.tracks.findings import Sighted
from ...agents.evidence.tracks.paths import Floats, Path, ious
from ...memory.errors import InputError
from ..tracks.editing import paths_of
from .watched import COCO, Watched

VERSIONS = 20
"""Of each picture. Half of them have one error."""
SLOPPY = 0.3, 0.65
"""The IoU of a sloppy box with the true one."""

Ranking = list[tuple[float, bool]]
"""How suspicious each thing is, and whether it is an error."""


@dataclass(frozen=True)
class Spoilt:
    paths: list[Path]
    sloppy: str | None = None
    left_out: Path | None = None

    def is_found_by(self, shown: Sighted) -> bool:
        if shown.entity is not None:
            return shown.entity == self.sloppy
        return bool(self.left_out and ious(self.left_out.boxes[0], np.array(shown.box)) >= 0.5)


def spoilt_stills(case: Watched, rng: Generator) -> Iterator[Spoilt]:
    truth, size = paths_of(case.truth), (case.footage.width, case.footage.height)
    for version in range(VERSIONS if truth else 0):
        path = truth[rng.integers(len(truth))]
        others = [other for other in truth if other is not path]
        if version % 4 == 0 and (box := _sloppy(path.boxes[0], size, rng)) is not None:
            yield Spoilt([*others, replace(path, boxes=box[None])], sloppy=path.id)
        elif version % 4 == 1 and others:
            yield Spoilt(others, left_out=path)
        else:
            yield Spoilt(truth)


def _sloppy(box: Floats, size: tuple[int, int], rng: Generator) -> Floats | None:
    """Too loose, shifted or cut short."""
    for _ in range(50):
        outwards = np.array([-1, -1, 1, 1])
        moves = (
            outwards * rng.uniform(0.05, 0.5, 4),
            np.tile(rng.uniform(-0.4, 0.4, 2), 2),
            -outwards * np.eye(4)[rng.integers(4)] * rng.uniform(0.35, 0.7),
        )
        moved = (box + moves[rng.integers(3)] * sides(box)).clip(0, size * 2)
        if SLOPPY[0] <= ious(box, moved) < SLOPPY[1]:
            return np.asarray(moved)
    return None


def average_precision(ranking: Ranking, errors: int) -> float:
    """Ties count as one step. Errors that are not ranked at all count as never found."""
    if not ranking or not errors:
        return 0.0
    scores, hits = np.array(sorted(ranking, reverse=True), float).T
    steps = np.flatnonzero(np.append(np.diff(scores), 1))
    found = hits.cumsum()[steps]
    return float(np.diff(found, prepend=0) @ (found / (steps + 1)) / errors)


def _once(ranked: Sequence[tuple[float, bool]]) -> Ranking:
    """A picture has one error: a second pointer to it is neither right nor wrong."""
    hits = sorted(entry for entry in ranked if entry[1])
    return [entry for entry in ranked if not entry[1]] + hits[-1:]


def _scores(
    spoilt: Sequence[Spoilt], sloppy: Ranking, left_out: Ranking, pictures: Sequence[float]
) -> dict[str, float]:
    wrong = [bool(s.sloppy or s.left_out) for s in spoilt]
    return {
        "sloppy": average_precision(sloppy, sum(bool(s.sloppy) for s in spoilt)),
        "left out": average_precision(left_out, sum(bool(s.left_out) for s in spoilt)),
        "pictures": average_precision(list(zip(pictures, wrong, strict=True)), sum(wrong)),
    }


def ours(versions: Sequence[tuple[Watched, Spoilt]]) -> dict[str, float]:
    """Only what would be asked is ranked."""
    sloppy: Ranking = []
    left_out: Ranking = []
    pictures = []
    for case, spoilt in versions:
        scene = case.scene(spoilt.paths)
        found = box_findings(scene), missing_findings(scene)
        for ranking, own in zip((sloppy, left_out), found, strict=True):
            ranking += _once([(f.priority, spoilt.is_found_by(f.sightings[0])) for f in own])
        pictures.append(max((f.priority for own in found for f in own), default=0))
    return _scores([spoilt for _, spoilt in versions], sloppy, left_out, pictures)


def object_lab(versions: Sequence[tuple[Watched, Spoilt]]) -> dict[str, float]:
    """With its default settings, on the same detections."""
    try:
        from cleanlab.object_detection import rank
    except ImportError as error:
        raise InputError("this comparison needs cleanlab: pip install cleanlab") from error
    labels = [_labels(spoilt.paths) for _, spoilt in versions]
    predictions = [_predictions(case) for case, _ in versions]
    given = {"labels": labels, "predictions": predictions}
    sloppy: Ranking = []
    left_out: Ranking = []
    for (_, spoilt), by_class, placed, overlooked in zip(
        versions,
        predictions,
        rank.compute_badloc_box_scores(**given),
        rank.compute_overlooked_box_scores(**given),
        strict=True,
    ):
        sloppy += [(-q, p.id == spoilt.sloppy) for q, p in zip(placed, spoilt.paths, strict=True)]
        boxes = (Sighted(None, 0, tuple(row[:4])) for rows in by_class for row in rows)
        pairs = zip(overlooked, boxes, strict=True)
        left_out += _once([(-q, spoilt.is_found_by(box)) for q, box in pairs if not np.isnan(q)])
    pictures = -rank.get_label_quality_scores(**given, verbose=False)
    return _scores([spoilt for _, spoilt in versions], sloppy, left_out, pictures.tolist())


def _labels(paths: Sequence[Path]) -> dict[str, Any]:
    return {
        "bboxes": np.array([path.boxes[0] for path in paths]),
        "labels": np.array([COCO.labels.index(path.label) for path in paths]),
    }


def _predictions(case: Watched) -> Any:
    by_class = np.empty(len(COCO.labels), object)
    for at, label in enumerate(COCO.labels):
        own = [d for d in case.detections if label in COCO.labels_meant_by(d.label)]
        by_class[at] = np.array([(*d.box, d.score) for d in own]).reshape(-1, 5)
    return by_class
