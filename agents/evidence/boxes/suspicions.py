"""What a check of boxes hands back: what it suspects, on which signs, and how to mend it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....memory.geometry import rounded
from ..tracks.findings import AddTrack, RemoveBoxes, SetBoxes, Sighted
from ..tracks.paths import Floats, Path, ious

Signals = dict[str, float]


@dataclass(frozen=True, eq=False)
class Suspicion:
    check: str
    table: str
    """Which weights turn its signals into a chance."""
    signals: Signals
    """Each speaks for an error, the more the larger it is."""
    shown: Sighted
    repair: SetBoxes | RemoveBoxes | AddTrack
    stake: float
    reason: str
    exact: bool = False
    """Its repair invents no motion, and so goes before a rival that is somewhat likelier."""
    steps: frozenset[int] = frozenset()
    """The frames of the sudden steps that it explains."""
    stranded: bool = False
    """It goes on from where a track stops in mid-picture, and not at a door."""

    @property
    def adds(self) -> bool:
        """Whether it asks if a suggested box is there. The others ask if a given one fits."""
        return self.check in ("extend", "hole", "left_out")

    @cached_property
    def span(self) -> tuple[int, int]:
        if isinstance(self.repair, RemoveBoxes):
            return self.repair.start, self.repair.end
        return int(self.repair.frames[0]), int(self.repair.frames[-1])

    def suggests(self, shown: Sighted) -> bool:
        """Whether its repair has that box, or nearly."""
        start, end = self.span
        if isinstance(self.repair, RemoveBoxes) or not start <= shown.frame <= end:
            return False
        own = Path("", "", self.repair.frames, self.repair.boxes).boxes_at(np.array(shown.frame))
        return bool(ious(own, np.array(shown.box)) >= 0.5)


def sighted(entity: str | None, frame: int, box: Floats) -> Sighted:
    return Sighted(entity, int(frame), rounded(box))


def damped(total: float) -> float:
    """Neighbouring frames are much alike, so their votes do not simply add up."""
    return float(np.sign(total) * np.log1p(abs(total)))
