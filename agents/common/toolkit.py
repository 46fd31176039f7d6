"""What an agent is given beside the memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...backends.asker import Asker, Progress
from ...backends.cache import DiskCache
from ...backends.profiles import Profile
from ...memory.operations import Operation
from ...memory.state import Memory
from ...video.working_copy import WorkingCopy
from ..method import Method


@dataclass(frozen=True)
class Video:
    """The pictures, for checks that need no model."""

    copy: WorkingCopy
    cache: DiskCache
    """For what is measured of them."""
    progress: Progress


@dataclass(frozen=True)
class Toolkit:
    method: Method
    asker: Asker | None
    """None when the session runs without a model."""
    detector: Profile | None = None
    """What is known of the asker's detector."""
    video: Video | None = None
    cascade: Asker | None = None
    """A hosted model, for what the first models leave in doubt."""
    hosted: Asker | None = None
    """The cascade's model, or else the agent's own if that is hosted."""

    @property
    def witness(self) -> Profile | None:
        """The detector's profile, if its scores count as evidence."""
        return self.detector if self.detector and self.detector.witness else None

    def is_firm(self, score: float | None) -> bool:
        """Most weaker detections are wrong, and a close look cannot tell which."""
        return score is None or not self.witness or score >= self.method.firm_score


Agent = Callable[[Memory, Toolkit], Sequence[Operation]]
