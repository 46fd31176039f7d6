"""Which frames a CVAT task has, and what it shows between the shapes that its file lists."""

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from ...memory import limits
from ...memory.errors import InputError
from ...memory.sampling import Sampling
from ..exchange import WITH_MASKS
from .masks import grouped_masks
from .shapes import frame_of, is_outside, shape_between, shapes_of

Gap = tuple[Element, Element, range]
"""Two shapes of a track, and the frames between them on which it is shown."""


def step_of(element: Element) -> int:
    step = re.search(r"step\s*=\s*([1-9][0-9]*)", element.findtext(".//frame_filter") or "")
    return int(step[1]) if step else 1


class Task:
    """A track lasts until an `outside` shape. A gap before that is one of three things.

    The task may have a step. CVAT's own files list every frame that it has, so in those a gap was
    deleted. Other files list only keyframes, and CVAT fills in between them.
    """

    def __init__(self, root: Element, edition: int) -> None:
        self._root = root
        self.step, self.start = step_of(root), self._number("start_frame") or 0
        self.stop = self._number("stop_frame")
        self.tracks = _tracks_of(root)
        self.ids = list(self.tracks)
        grouped = grouped_masks(self.tracks) if edition >= WITH_MASKS else {}
        self.masks = {place: self.tracks.pop(key) for place, key in grouped.items()}
        """The tracks that are only another one's mask, by that track and their frame."""
        self.shapes = {
            key: dict(sorted(((frame_of(s), s) for s in shapes_of(track)), key=lambda p: p[0]))
            for key, track in self.tracks.items()
        }
        listed = {frame for shapes in self.shapes.values() for frame in shapes}
        gaps = {key: list(self._gaps(key)) for key in self.tracks}
        self.every_frame = every_frame = self._lists_every_frame(_count(gaps))
        if self.stop is not None and not every_frame:
            for key, shapes in self.shapes.items():
                if shapes and not is_outside(last := shapes[max(shapes)]):
                    gaps[key].append((last, last, self.frames(max(shapes) + 1, self.stop + 1)))
        unlisted = _count(gaps)
        limits.at_most(limits.FRAMES, unlisted, "frames between keyframes")
        self.unlisted = {
            key: {f for *_, frames in own for f in frames} for key, own in gaps.items()
        }
        """For each track, the frames on which it is shown but has no shape in the file."""
        self.deleted = set().union(*self.unlisted.values()) - listed if every_frame else set[int]()
        self.filled_in: dict[str, dict[int, Element]] = {key: {} for key in self.tracks}
        if edition > 1:
            limits.at_most(limits.BOXES, unlisted if not every_frame else 0, "boxes")
            for key, own in gaps.items():
                self.filled_in[key] = {
                    frame: shape
                    for start, end, frames in own
                    for frame in frames
                    if frame not in self.deleted
                    and (shape := shape_between(start, end, frame)) is not None
                }

    def _number(self, name: str) -> int | None:
        text = (self._root.findtext(f"meta//{name}") or "").strip()
        return int(text) if text.isdecimal() else None

    def frames(self, first: int, after: int) -> range:
        """Those at the task's step."""
        return range(first + (self.start - first) % self.step, after, self.step)

    def has(self, frame: int) -> bool:
        within = self.start <= frame <= (frame if self.stop is None else self.stop)
        return within and (frame - self.start) % self.step == 0

    def _gaps(self, track: str) -> Iterator[Gap]:
        for (first, start), (last, end) in pairwise(self.shapes[track].items()):
            if not is_outside(start) and (frames := self.frames(first + 1, last)):
                yield start, end, frames

    def _lists_every_frame(self, unlisted: int) -> bool:
        shapes = [shape for own in self.shapes.values() for shape in own.values()]
        links = sum(not is_outside(s) for own in self.shapes.values() for s in [*own.values()][:-1])
        return any(shape.get("keyframe") == "0" for shape in shapes) or unlisted <= links / 2

    def sampling(self, frames: int) -> Sampling:
        if not self.deleted:
            return Sampling(step=self.step)
        end = max(frames, max(self.deleted) + self.step + 1)
        return Sampling.on(f for f in self.frames(self.start, end) if f not in self.deleted)

    def video_frames(self, frames: int) -> int | None:
        """The length of the task's video, where that cannot be the `frames` of ours.

        A job, or a task that starts late, is only a part of its video.
        """
        if self.stop is None:
            return None
        whole = self.start == 0 and self._root.find("meta/job") is None
        short = whole and self.stop + self.step < frames
        return self.stop + 1 if short or self.stop >= frames else None


def _count(gaps: dict[str, list[Gap]]) -> int:
    return sum(len(frames) for own in gaps.values() for *_, frames in own)


def _tracks_of(root: Element) -> dict[str, Element]:
    """By id. Older files have none, and there a track is known by its place."""
    tracks: dict[str, Element] = {}
    for place, track in enumerate(root.findall("track")):
        key = track.get("id", str(place)).strip()
        if tracks.setdefault(key, track) is not track:
            raise InputError(f"the track id {key!r} is used twice")
    return tracks
