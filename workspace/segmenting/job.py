"""What following an object and making masks both work with."""

from dataclasses import dataclass
from threading import Event

from ...backends.asker import Progress
from ...backends.segmenting import Point, Pointing, Segmenter
from ...memory.errors import InputError
from ...memory.masks import Mask
from ...memory.operations.base import require_frame
from ...memory.state import Memory
from ...video.working_copy import WorkingCopy

MOST_POINTS = 50


@dataclass(frozen=True)
class Job:
    memory: Memory
    """As it was when the job began."""
    copy: WorkingCopy
    segmenter: Segmenter
    progress: Progress
    stop: Event

    def outline(self, frame: int, pointing: Pointing) -> Mask:
        """For what a person pointed at, so that finding nothing is an error."""
        self.require_frame(frame)
        points = *pointing.inside, *pointing.outside
        if len(points) > MOST_POINTS:
            raise InputError(f"give at most {MOST_POINTS} points")
        for point in points:
            self._require_in_picture(point)
        if not (pointing.box or pointing.mask or pointing.inside):
            raise InputError("give a box, or a point on the object")
        if (mask := self.segmenter.outline(self.copy.exact_frame(frame), pointing)) is None:
            raise InputError(f"the segmenter finds no object there on frame {frame}")
        return mask

    def require_frame(self, frame: int) -> None:
        if frame < 0:
            raise InputError(f"there is no frame {frame}: the first is 0")
        require_frame(self.memory, frame)

    def span(self, start: int | None, end: int | None) -> tuple[int, int]:
        span = start or 0, self.memory.footage.frames - 1 if end is None else end
        for frame in span:
            self.require_frame(frame)
        if span[0] > span[1]:
            raise InputError(f"the span ends at frame {end}, before its start at {start}")
        return span

    def _require_in_picture(self, point: Point) -> None:
        width, height = self.memory.footage.width, self.memory.footage.height
        if not (0 <= point[0] < width and 0 <= point[1] < height):
            raise InputError(f"the point {list(point)} is outside the {width}x{height} picture")
