"""The checks of boxes as the verifiers run them: on a new file, and again after each edit."""

from collections.abc import Sequence
from typing import ClassVar

from ....contracts.authority import Verifier
from ....memory.claims import Claim, Source
from ....memory.coverage import Coverage
from ....memory.state import Memory
from ...common.toolkit import Toolkit
from ..tracks.findings import Finding
from ..tracks.sweep import SweepCheck, answered_in
from .checks import box_findings, missing_findings
from .watching import detector_watches, scene_of

AFFECTED = 15.0
"""Seconds on either side of an edit that are checked again, and ranked anew."""
BESIDE = 30.0
"""Seconds beyond those that are read: for the file's habits, and to follow an object on."""


class _OfBoxes(SweepCheck):
    def frames_affected(self, memory: Memory, start: int, end: int) -> tuple[int, int]:
        return _widened(memory, start, end, AFFECTED)

    def stands_in(self, doubt: Claim, start: int, end: int) -> bool:
        return doubt.start <= end and (doubt.end or doubt.start) >= start

    def source(self, kit: Toolkit) -> Source:
        return "detector" if kit.witness and kit.asker and kit.asker.can_watch else "geometry"


class BoxCheck(_OfBoxes):
    role: ClassVar[Verifier] = "local_grounding"
    kind: ClassVar[str] = "box"

    def findings(self, memory: Memory, kit: Toolkit, start: int, end: int) -> Sequence[Finding]:
        scene = scene_of(memory, kit, *_widened(memory, start, end, BESIDE))
        return box_findings(scene, answered_in(memory), (start, end))

    def coverage(self, memory: Memory, kit: Toolkit) -> Sequence[Coverage]:
        if memory.footage.frames == 1:
            return [_by_detector("boxes that do not fit", memory, kit)]
        return [
            Coverage(check="boxes that jump", spans=_whole(memory), note="on every frame"),
            _by_any_witness(
                "boxes that drift, are loose or tight, or outlive their object", memory, kit
            ),
        ]


class MissingCheck(_OfBoxes):
    role: ClassVar[Verifier] = "global_audit"
    kind: ClassVar[str] = "missing"

    def findings(self, memory: Memory, kit: Toolkit, start: int, end: int) -> Sequence[Finding]:
        scene = scene_of(memory, kit, *_widened(memory, start, end, BESIDE))
        return missing_findings(scene, answered_in(memory), (start, end))

    def coverage(self, memory: Memory, kit: Toolkit) -> Sequence[Coverage]:
        left_out = _by_detector("objects that are left out", memory, kit)
        if memory.footage.frames == 1:
            return [left_out]
        return [
            Coverage(check="holes in tracks", spans=_whole(memory), note="on every frame"),
            _by_any_witness("tracks that start late or end early", memory, kit),
            left_out,
        ]


def _widened(memory: Memory, start: int, end: int, seconds: float) -> tuple[int, int]:
    margin = round(seconds * memory.footage.rate)
    return max(start - margin, 0), min(end + margin, memory.footage.frames - 1)


def _whole(memory: Memory) -> tuple[tuple[int, int]]:
    return ((0, memory.footage.frames - 1),)


def _by_any_witness(check: str, memory: Memory, kit: Toolkit) -> Coverage:
    if not (kit.video or kit.asker):
        return Coverage(check=check, spans=(), note="the pictures were not at hand")
    by = "the detector and " * detector_watches(memory, kit) + "the motion of the pixels"
    return Coverage(check=check, spans=_whole(memory), note=f"up to five times a second, by {by}")


def _by_detector(check: str, memory: Memory, kit: Toolkit) -> Coverage:
    if not detector_watches(memory, kit):
        return Coverage(check=check, spans=(), note="this needs a detector whose scores are known")
    note = "of the kinds that the detector knows"
    if memory.footage.frames > 1:
        note = f"up to five times a second, {note} and the file labels"
    return Coverage(check=check, spans=_whole(memory), note=note)
