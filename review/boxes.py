"""The boxes of a few frames. Reading them costs those frames, however long the video is."""

from collections.abc import Iterator

from ..memory.boxes import StoredTrack
from ..memory.geometry import Box
from ..memory.record import Record
from ..memory.sampling import Sampling, sampling_of
from ..memory.state import Memory

PlacedBox = tuple[int, Box, bool]
"""Its frame, its corners, and whether it was given and not filled in between two others."""


class BoxWindow(Record):
    revision: int
    tracks: dict[str, list[PlacedBox]]
    """By entity. Each box is [frame, [x1, y1, x2, y2], given]."""
    masked: bool
    """Whether `/masks` may have any for these frames."""


def box_window(memory: Memory, start: int, end: int) -> BoxWindow:
    sampling = sampling_of(memory)
    tracks = {
        key: list(_held_boxes(track, sampling, start, end))
        for key, track in memory.entities.items()
        if track.extent and track.extent[0] <= end and start <= track.extent[1]
    }
    masked = any(memory.entities[key].boxes_between(start, end).has_masks for key in tracks)
    return BoxWindow(revision=memory.revision, tracks=tracks, masked=masked)


def _held_boxes(
    track: StoredTrack, sampling: Sampling, start: int, end: int
) -> Iterator[PlacedBox]:
    # The boxes just outside tell whether the window begins or ends in a gap that is filled.
    before = track.boxes[max(track.count_before(start) - 1, 0)].frame
    after = track.boxes[min(track.count_before(end + 1), len(track.boxes) - 1)].frame
    given = {int(frame): box for frame, *box in track.boxes.between(before, after).rows.tolist()}
    for first, last in sampling.held_spans(list(given)):
        for frame in range(max(first, start), min(last, end) + 1):
            x1, y1, x2, y2 = given.get(frame) or track.box_near(frame)
            yield frame, (x1, y1, x2, y2), frame in given
