"""The checks of boxes as the verifiers run them: on a new file, and again after each edit."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from ....contracts.authority import Verifier
from ....memory.claims import Claim, Source
from ....memory.coverage import Coverage
from ....memory.sampling import Span
from ....memory.state import Memory
from ...common.toolkit import Toolkit
from ..tracks.findings import Answered, Finding
from ..tracks.sweep import SweepCheck, answered_in
from .checks import box_findings, missing_findings
from .gaps import LONGEST_EXTENSION
from .scene import Scene
from .suggestions import LONGEST
from .watching import detector_watches, scene_of

STRETCH = 30.0
"""Seconds that are checked together, so that a sweep's cost is that of what changed."""
KNOWN_KINDS = ", for the kinds of object that the detector knows"


class _OfBoxes(SweepCheck):
    @abstractmethod
    def found_in(self, scene: Scene, answered: Sequence[Answered], within: Span) -> list[Finding]:
        """Those that touch these frames."""

    def frames_affected(self, memory: Memory, start: int, end: int) -> tuple[int, int]:
        stretch, reach = _frames(memory, STRETCH), _frames(memory, LONGEST)
        first, last = max(start - reach, 0) // stretch, (end + reach) // stretch
        return first * stretch, min((last + 1) * stretch, memory.footage.frames) - 1

    def findings(self, memory: Memory, kit: Toolkit, start: int, end: int) -> Sequence[Finding]:
        stretch, beside = _frames(memory, STRETCH), _frames(memory, LONGEST_EXTENSION)
        answered, found = answered_in(memory), []
        for first in range(start, end + 1, stretch):
            last = first + stretch - 1
            scene = scene_of(memory, kit, first - beside, last + beside)
            found += [
                f
                for f in self.found_in(scene, answered, (first, last))
                if first <= _home(f.check, f.start, f.sightings[0].frame) <= last
            ]
        return found

    def stands_in(self, doubt: Claim, start: int, end: int) -> bool:
        return start <= _home(doubt.name, doubt.start, doubt.sightings[0].frame) <= end

    def source(self, kit: Toolkit) -> Source:
        return "detector" if kit.witness and kit.asker and kit.asker.can_watch else "geometry"


class BoxCheck(_OfBoxes):
    role: ClassVar[Verifier] = "local_grounding"
    kind: ClassVar[str] = "box"

    def found_in(self, scene: Scene, answered: Sequence[Answered], within: Span) -> list[Finding]:
        return box_findings(scene, answered, within)

    def coverage(self, memory: Memory, kit: Toolkit) -> Sequence[Coverage]:
        if memory.footage.frames == 1:
            return [_by_detector("boxes that do not fit", memory, kit, KNOWN_KINDS)]
        sudden = "boxes that jump, change their size at once, or freeze"
        return [
            Coverage(check=sudden, spans=_whole(memory), note="on every frame"),
            _by_detector("boxes that drift slowly, or follow nothing", memory, kit),
        ]


class MissingCheck(_OfBoxes):
    role: ClassVar[Verifier] = "global_audit"
    kind: ClassVar[str] = "missing"

    def found_in(self, scene: Scene, answered: Sequence[Answered], within: Span) -> list[Finding]:
        return missing_findings(scene, answered, within)

    def coverage(self, memory: Memory, kit: Toolkit) -> Sequence[Coverage]:
        left_out = _by_detector("objects that are left out", memory, kit, KNOWN_KINDS)
        if memory.footage.frames == 1:
            return [left_out]
        return [
            Coverage(check="holes in tracks", spans=_whole(memory), note="on every frame"),
            Coverage(check="tracks that start late or end early", spans=_whole(memory)),
            left_out,
        ]


def _frames(memory: Memory, seconds: float) -> int:
    return max(round(seconds * memory.footage.rate), 1)


def _home(check: str | None, start: int, shown: int) -> int:
    """The frame that assigns a doubt to one stretch. A left-out object is asked about once."""
    return start if check == "left_out" else shown


def _whole(memory: Memory) -> tuple[tuple[int, int]]:
    return ((0, memory.footage.frames - 1),)


def _by_detector(check: str, memory: Memory, kit: Toolkit, only: str = "") -> Coverage:
    if not detector_watches(memory, kit):
        return Coverage(check=check, spans=(), note="this needs a local detector")
    often = "up to five times a second" if memory.footage.frames > 1 else "by the detector"
    return Coverage(check=check, spans=_whole(memory), note=often + only)
