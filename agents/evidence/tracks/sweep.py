"""What the checks along tracks share: from the memory to arrays, and from findings to claims."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

from ....contracts.authority import Verifier
from ....memory import operations as ops
from ....memory.claims import Claim, Source
from ....memory.claims import Sighted as Shown
from ....memory.coverage import Coverage
from ....memory.doubts import answer_to, doubts_in, proposing
from ....memory.footage import Footage
from ....memory.geometry import area, intersection
from ....memory.operations.doubts import Repair
from ....memory.scene import FrameBox
from ....memory.state import Memory
from ....video.pictures import View
from ...common.toolkit import Toolkit
from ..check import Check
from ..own_tracks import worth_raising
from .findings import (
    AddTrack,
    Answered,
    Edit,
    Finding,
    Join,
    RemoveBoxes,
    SetBoxes,
    Sighted,
    SplitFrom,
    SwapFrom,
)
from .paths import Path
from .placed import sparing_placed_boxes
from .second_look import with_second_look


class SweepCheck(Check):
    """Proposes doubts of one kind whenever tracks are new or have changed."""

    role: ClassVar[Verifier]
    kind: ClassVar[str]

    @abstractmethod
    def frames_affected(self, memory: Memory, start: int, end: int) -> tuple[int, int]:
        """The frames whose doubts may change when these do."""

    @abstractmethod
    def findings(self, memory: Memory, kit: Toolkit, start: int, end: int) -> Sequence[Finding]:
        """They replace the open doubts that `stands_in` those frames."""

    @abstractmethod
    def coverage(self, memory: Memory, kit: Toolkit) -> Sequence[Coverage]:
        """What the check looks for in this session, and what it cannot."""

    def stands_in(self, doubt: Claim, start: int, end: int) -> bool:
        return start <= doubt.start <= end

    def priority(self, finding: Finding) -> float:
        return finding.priority

    def source(self, kit: Toolkit) -> Source:
        return "geometry"

    def inquiry(self, memory: Memory, claim: Claim, views: tuple[View, ...]) -> None:
        return None

    def needs_look(self, role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> bool:
        return False

    def propose(self, role: Verifier, memory: Memory, kit: Toolkit) -> Sequence[ops.Operation]:
        if role != self.role or not (memory.sweeping and memory.sweep and kit.method.check_tracks):
            return ()
        start, end = self.frames_affected(memory, memory.sweep.start, memory.sweep.end)
        raised = worth_raising(memory, kit, self.findings(memory, kit, start, end))
        found = list(sparing_placed_boxes(memory, raised))
        if kit.hosted:
            found = with_second_look(memory, kit.hosted, found)
        proposals = [
            (proposal_of(finding, self.priority(finding), memory), self.source(kit))
            for finding in found
        ]
        known = memory.coverage()
        return [
            *proposing(
                memory,
                role,
                proposals,
                lambda c: c.type == self.kind and self.stands_in(c, start, end),
            ),
            *(ops.Cover(coverage=c) for c in self.coverage(memory, kit) if c not in known),
        ]


def paths_in(memory: Memory, start: int, end: int) -> list[Path]:
    """The standing tracks on those frames, each with the one box that it has before and after."""
    paths = []
    for key, track in memory.entities.items():
        if not track.extent or track.extent[0] > end or track.extent[1] < start:
            continue
        if memory.claim_of("exist", key).status != "rejected":
            boxes = track.boxes[
                max(track.count_before(start) - 1, 0) : track.count_before(end + 1) + 1
            ]
            paths.append(Path(key, memory.label_of(key), boxes.frames, boxes.corners))
    return paths


def answered_in(memory: Memory) -> list[Answered]:
    return [
        Answered(
            doubt.type,
            doubt.name or "",
            *memory.frames_of(doubt),
            tuple(Sighted(seen.entity, seen.frame, seen.box) for seen in doubt.sightings),
            doubt.risk or 0.0,
            answer := answer_to(doubt),
            was_error=bool(memory.repairs_of(doubt).get(answer)),
        )
        for doubt in doubts_in(memory)
        if doubt.locked
    ]


def proposal_of(finding: Finding, priority: float, memory: Memory) -> ops.ProposeClaim:
    """The figures are rounded, so that a sweep does not rewrite a doubt for a trifle."""
    value = "yes"
    if finding.kind == "missing":
        edit = finding.outcomes["yes"].repair[0]
        value = edit.label if isinstance(edit, AddTrack) else memory.label_of(edit.entity)
    return ops.ProposeClaim(
        kind=finding.kind,
        name=finding.check,
        value=value,
        start=finding.start,
        end=finding.end,
        sightings=tuple(Shown(**vars(seen)) for seen in finding.sightings),
        belief=round(finding.outcomes["yes"].chance, 2),
        risk=round(finding.chance, 2),
        priority=float(f"{priority:.2g}"),
        candidates=tuple(answer for answer in finding.outcomes if answer not in ("yes", "no")),
        repairs={
            answer: tuple(op for edit in outcome.repair for op in _operations(edit, memory.footage))
            for answer, outcome in finding.outcomes.items()
            if outcome.repair
        },
        reason=finding.reason,
    )


def _operations(edit: Edit, footage: Footage) -> Iterator[Repair]:
    match edit:
        case SetBoxes() if boxes := _in_the_picture(edit, footage):
            yield ops.SetBoxes(entity=edit.entity, boxes=boxes)
        case AddTrack():
            yield ops.AddEntity(label=edit.label, boxes=_in_the_picture(edit, footage))
        case RemoveBoxes():
            yield ops.RemoveBoxes(entity=edit.entity, start=edit.start, end=edit.end)
        case SplitFrom():
            yield ops.Split(entity=edit.entity, frame=edit.frame)
        case SwapFrom():
            yield ops.Swap(entity=edit.entity, other=edit.other, frame=edit.frame)
        case Join():
            yield ops.Merge(entity=edit.entity, into=edit.into)


def _in_the_picture(edit: SetBoxes | AddTrack, footage: Footage) -> tuple[FrameBox, ...]:
    picture = 0, 0, footage.width, footage.height
    return tuple(
        FrameBox(frame=frame, box=box)
        for frame, box in zip(edit.frames.tolist(), edit.boxes.round(1).tolist(), strict=True)
        if area(intersection(box, picture))
    )
