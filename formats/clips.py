"""What a writer is given if it needs the video's pictures, or several videos at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..memory.errors import ImpactCycleError
from ..memory.state import Memory
from ..video.working_copy import WorkingCopy
from .exchange import Outgoing
from .options import ExportOptions
from .undecided import Undecided

Progress = Callable[[str, float, float | None], None]


@dataclass
class Clip:
    """One session, on its way out."""

    session: str
    name: str
    """For its files: it is safe in a path, and no other clip of the export has it."""
    memory: Memory
    copy: WorkingCopy
    job: Outgoing
    progress: Progress

    @cached_property
    def undecided(self) -> Undecided:
        return Undecided.of(self.memory)

    def require_every_frame(self) -> None:
        if why := self.copy.why_not_exact():
            raise ImpactCycleError(f"this export needs the video's own frames. {why}")


@dataclass
class DataSet:
    clips: Callable[[], Iterator[Clip]]
    """Each call reads them anew, one at a time: thousands would not fit at once."""
    options: ExportOptions
    left_out: list[str] = field(default_factory=list)
    """Of the whole. What one video lacks is said in its own job."""
    failed: dict[str, str] = field(default_factory=dict)
    """By session, why it is not in the data set."""

    def with_frames(self) -> Iterator[Clip]:
        """Those whose video is at hand. There is at least one."""
        found = False
        for clip in self.clips():
            try:
                clip.require_every_frame()
            except ImpactCycleError as error:
                self.failed[clip.session] = str(error)
            else:
                found = True
                yield clip
        if not found:
            raise ImpactCycleError(
                next(iter(self.failed.values()), "none of the sessions has anything to export yet")
            )
