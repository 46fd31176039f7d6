"""IDF1, HOTA and identity switches, as TrackEval computes them."""

import io
from collections import defaultdict
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...agents.evidence.tracks.paths import Floats, Ints, Path, ious
from ...memory.errors import InputError
from ...memory.scene import FrameBox
from .oracle import SAME_BOX

OnFrames = dict[int, list[tuple[int, Floats]]]
"""By frame: the number of each track that is there, and its box."""


@dataclass(frozen=True)
class Scores:
    idf1: float
    hota: float
    switches: int
    perfect_idf1: float
    """What the same boxes would score if every one had the right id."""


def scores(paths: Sequence[Path], truth: Sequence[Path], ignore: Sequence[FrameBox] = ()) -> Scores:
    """A box on something to `ignore`, such as a reflection, counts neither way."""
    library, data = trackeval_metrics(), _sequence(paths, truth, ignore)
    quiet = {"PRINT_CONFIG": False}
    matched = sum(len(_matches(overlap)[0]) for overlap in data["similarity_scores"])
    return Scores(
        idf1=float(library.Identity(quiet).eval_sequence(data)["IDF1"]),
        hota=float(library.HOTA().eval_sequence(data)["HOTA"].mean()),
        switches=int(library.CLEAR(quiet).eval_sequence(data)["IDSW"]),
        perfect_idf1=2 * matched / max(data["num_gt_dets"] + data["num_tracker_dets"], 1),
    )


@cache
def trackeval_metrics() -> Any:
    try:
        # On import it prints which data sets it cannot read, and we read none through it.
        with redirect_stdout(io.StringIO()):
            from trackeval import metrics
    except ImportError as error:
        raise InputError(
            "scoring tracks needs TrackEval: pip install --no-deps trackeval "
            "(its own requirements would replace the headless OpenCV)"
        ) from error
    return metrics


def _sequence(
    paths: Sequence[Path], truth: Sequence[Path], ignore: Sequence[FrameBox]
) -> dict[str, Any]:
    given, true = _on_frames(paths), _on_frames(truth)
    ignored: OnFrames = defaultdict(list)
    for seen in ignore:
        ignored[seen.frame].append((-1, np.array(seen.box)))
    true_ids, given_ids, overlaps = [], [], []
    for frame in sorted({*given, *true}):
        (ids, boxes), (known, places) = (
            _columns(given[frame]),
            _columns(true[frame] + ignored[frame]),
        )
        overlap = ious(places[:, None], boxes[None])
        rows, columns = _matches(overlap)
        kept = np.setdiff1d(np.arange(len(ids)), columns[known[rows] < 0])
        true_ids.append(known[known >= 0])
        given_ids.append(ids[kept])
        overlaps.append(overlap[known >= 0][:, kept])
    return {
        "num_timesteps": len(overlaps),
        "num_gt_ids": len(truth),
        "num_tracker_ids": len(paths),
        "num_gt_dets": sum(map(len, true_ids)),
        "num_tracker_dets": sum(map(len, given_ids)),
        "gt_ids": true_ids,
        "tracker_ids": given_ids,
        "similarity_scores": overlaps,
    }


def _on_frames(paths: Sequence[Path]) -> OnFrames:
    found: OnFrames = defaultdict(list)
    for number, path in enumerate(paths):
        for frame, box in zip(path.frames.tolist(), path.boxes, strict=True):
            found[frame].append((number, box))
    return found


def _columns(rows: list[tuple[int, Floats]]) -> tuple[Ints, Floats]:
    ids = np.array([number for number, _ in rows], np.int64)
    return ids, np.array([box for _, box in rows]).reshape(-1, 4)


def _matches(overlap: Floats) -> tuple[Ints, Ints]:
    rows, columns = linear_sum_assignment(np.where(overlap >= SAME_BOX, overlap, 0), maximize=True)
    good = overlap[rows, columns] >= SAME_BOX
    return rows[good], columns[good]
