"""How long the agents still need for the whole video, judged by the windows that they have done."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from ..backends.asker import Progress
from ..graph_flow.settings import Settings
from ..memory.footage import Footage
from ..memory.state import Memory
from .estimate import USUAL_CLAIMS, building_cost, detecting_cost, verifying_cost

WHOLE_VIDEO = "Whole video"
"""The task whose progress is in seconds: those spent, out of those spent and those left."""
FEWEST_DUE = 100
"""Checking fewer claims again, as after an edit, is not worth an estimate."""


@dataclass
class _Stage:
    usual: float
    """Seconds for a unit of work, by the forecast."""
    units: float = 0.0
    seconds: float = 0.0

    def each(self, speed: float) -> float:
        return self.seconds / self.units if self.units > 0 else self.usual * speed


class Pace:
    """Is shown the memory after each step of one run."""

    def __init__(self, progress: Progress, clock: Callable[[], float] = time.monotonic) -> None:
        self._progress, self._clock = progress, clock
        self._last: tuple[float, int, int] | None = None

    def note(self, memory: Memory) -> None:
        if not memory.opened:
            return
        now, unread, due = self._clock(), len(memory.header.unread_keyframes), memory.due_count
        if self._last is None:
            if not unread and due < FEWEST_DUE:
                return
            self._begin(Settings.checked(memory.header.settings), memory.footage)
        else:
            then, was_unread, was_due = self._last
            built = was_unread - unread
            stage = self._building if built > 0 else self._verifying
            stage.seconds += now - then
            stage.units += built if built > 0 else was_due - due
        self._last = now, unread, due
        spent = self._building.seconds + self._verifying.seconds
        left = self._left(memory, unread, due) if memory.unfinished else 0.0
        self._progress(WHOLE_VIDEO, spent, spent + left)

    def _begin(self, settings: Settings, footage: Footage) -> None:
        keyframes = settings.method.keyframes
        claims = keyframes * USUAL_CLAIMS
        detecting = detecting_cost(settings, footage).seconds / len(footage.keyframes)
        building = building_cost(settings, keyframes, claims).seconds / keyframes
        self._building = _Stage(detecting + building)
        self._verifying = _Stage(verifying_cost(settings, keyframes, claims).seconds / claims)

    def _left(self, memory: Memory, unread: int, due: int) -> float:
        """Until verification has its own pace, it is taken to be as much off as building was."""
        building, read = self._building, len(memory.footage.keyframes) - unread
        coming = unread * (len(memory.claims) / read if read else USUAL_CLAIMS)
        # The checks of tracks come last. They are taken to cost a claim for each keyframe.
        coming += len(memory.footage.keyframes) * bool(memory.sweep)
        speed = building.each(1) / building.usual if building.usual else 1
        return unread * building.each(1) + (due + coming) * self._verifying.each(speed)
