"""A region's keys, and the box that Label Studio shows for them on each of the video's frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ...memory import limits
from ...memory.footage import Footage
from ...memory.geometry import Box
from ..exchange import Foreign, Frame
from ..shapes import angle_between, around_turned, box_between

SIDES = ("x", "y", "width", "height")


class Rectangle(Foreign):
    x: float
    y: float
    width: float
    height: float
    rotation: float | None = 0

    def box(self, footage: Footage) -> Box:
        x, y = self.x * footage.width / 100, self.y * footage.height / 100
        far = x + self.width * footage.width / 100, y + self.height * footage.height / 100
        x1, y1, x2, y2 = around_turned((x, y, *far), self.rotation or 0, (x, y))
        # A box that was dragged up or to the left has a negative size.
        box = min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)
        return box_between(box, box, 0, 3)

    def towards(self, other: "Rectangle", share: float) -> "Rectangle":
        ends = ((side, getattr(self, side), getattr(other, side)) for side in SIDES)
        return Rectangle(
            **{side: start + (end - start) * share for side, start, end in ends},
            rotation=angle_between(self.rotation or 0, other.rotation or 0, share),
        )


class Key(Rectangle):
    frame: Frame
    enabled: bool = True
    """False ends the track, after this frame."""
    time: float | None = None


@dataclass(frozen=True)
class Player:
    """Label Studio counts frames at a `rate` of its own."""

    rate: float
    footage: Footage
    edition: int

    def frame_at(self, number: int) -> int:
        """The video's frame for one of Label Studio's."""
        position = self.footage.position_at(max(number - 1, 0) / self.rate)
        limits.at_most(limits.FRAMES, frame := round(position), "frames")
        # At a faster rate, the last numbers still show the last frame.
        return min(frame, self.footage.frames - 1) if position < self.footage.frames else frame

    def number_of(self, frame: int) -> int:
        return round(self.footage.time_of(frame) * self.rate) + 1

    def boxes(self, keys: list[Key]) -> dict[int, Box]:
        boxes: dict[int, Box] = {}
        for frames, (first, start), (last, end) in self._stretches(keys):
            turns = self.edition > 1 and (start.rotation or end.rotation)
            ends = start.box(self.footage), end.box(self.footage)
            for frame in frames:
                share = (frame - first) / (last - first or 1)
                between = start.towards(end, share).box(self.footage) if turns and share else None
                boxes[frame] = between or box_between(*ends, share, 3)
        return boxes

    def turned(self, keys: list[Key]) -> dict[int, Rectangle]:
        """The frames on which the box is not upright."""
        return {
            frame: start.towards(end, (frame - first) / (last - first or 1))
            for frames, (first, start), (last, end) in self._stretches(keys)
            if start.rotation or end.rotation
            for frame in frames
        }

    def _stretches(
        self, keys: list[Key]
    ) -> Iterator[tuple[range, tuple[int, Key], tuple[int, Key]]]:
        """Frames, and the two keys on whose line they lie. A track that is not ended stays."""
        in_order = sorted(keys, key=lambda key: key.frame)
        placed = list({self.frame_at(key.frame): key for key in in_order}.items())
        lines = list(pairwise([*placed, *placed[-1:]]))
        total = 0
        for at, ((first, start), (last, end)) in enumerate(lines):
            yield range(first, first + 1), (first, start), (first, start)
            if not start.enabled:
                continue
            frames = range(first + 1, self.footage.frames if last == first else last)
            limits.at_most(limits.BOXES, total := total + len(frames), "boxes")
            line = lines[at]
            if frames and end.frame == start.frame + 1 and self.edition > 1:
                # Label Studio has no frame here, so these keep to the line that leads up to them.
                beside = (lines[n] for n in (at - 1, at + 1) if 0 <= n < len(lines))
                line = next((b for b in beside if _is_long(b[0][1], b[1][1])), line)
            yield frames, *line


def _is_long(start: Key, end: Key) -> bool:
    return start.enabled and end.frame > start.frame + 1
