"""The yardstick: the trackers of the `trackers` package, on the constructor's own detections."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from ...agents.evidence.tracks.paths import Path
from ...backends.protocols import Detection
from ...memory.errors import InputError
from ...memory.footage import Footage
from ...video.reader import Pixels

TRACKERS = "SORT", "ByteTrack", "OCSORT", "BoTSORT", "CBIoU", "McByte"
FOLLOW_THE_CAMERA = "BoTSORT", "McByte"
CUTOFFS = 0.5, 0.85, 0.95
"""Each tracker is tried on the detections above each of these scores."""


@cache
def trackers_package() -> Any:
    try:
        import trackers
    except ImportError as error:
        raise InputError(
            "the comparison needs the `trackers` package: pip install supervision, then "
            "pip install --no-deps trackers (its own requirements would replace the "
            "headless OpenCV). Or add --no-compare"
        ) from error
    return trackers


def peer_tracks(
    name: str,
    label: str,
    detected: Mapping[int, Sequence[Detection]],
    pictures: Mapping[int, Pixels],
    footage: Footage,
) -> list[Path]:
    """With the tracker's defaults at this rate, and straight lines between a track's boxes."""
    import supervision

    rate = len(detected) * footage.rate / footage.frames
    tracker = getattr(trackers_package(), f"{name}Tracker")(frame_rate=rate)
    rows: dict[int, list[list[float]]] = defaultdict(list)
    for frame, found in detected.items():
        scale = pictures[frame].shape[1] / footage.width
        given = supervision.Detections(
            np.array([detection.box for detection in found]).reshape(-1, 4) * scale,
            confidence=np.array([detection.score for detection in found]),
        )
        picture = pictures[frame][..., ::-1].copy() if name in FOLLOW_THE_CAMERA else None
        tracked = tracker.update(given, frame=picture)
        for box, number in zip(tracked.xyxy, tracked.tracker_id, strict=True):
            if number >= 0:
                rows[int(number)].append([frame, *box / scale])
    return [_filled(f"{label} {number}", label, np.array(own)) for number, own in rows.items()]


def _filled(key: str, label: str, rows: Any) -> Path:
    sparse = Path(key, label, rows[:, 0].astype(np.int64), rows[:, 1:])
    frames = np.arange(sparse.start, sparse.end + 1)
    return Path(key, label, frames, sparse.boxes_at(frames))
