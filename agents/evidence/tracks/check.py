"""The identity check as the temporal verifier runs it, one stretch of the video at a time."""

from collections.abc import Iterator

from ....memory.coverage import Coverage
from ....memory.past import standing_entries
from ....memory.sampling import sampling_of
from ....memory.state import Memory
from ...common.toolkit import Toolkit
from .findings import ID_CHANGE, Answered, Finding, Sighted, SplitFrom
from .identity import identity_findings
from .links import LONGEST_GAP_SECONDS
from .sides import REACH_SECONDS
from .sweep import SweepCheck, answered_in, paths_in
from .watching import colours_of

STRETCH_SECONDS = 30.0
CONTEXT_SECONDS = LONGEST_GAP_SECONDS + REACH_SECONDS
SPARSEST_SECONDS = 0.5
"""Between boxes that lie further apart, motion tells nothing."""
AHEAD_OF_BOXES, LIKELY_ERROR = 9, 0.25
LOOKED_FOR = "ids that jump, are swapped or are doubled"


class IdentityCheck(SweepCheck):
    role = "temporal_consistency"
    kind = "identity"

    def frames_affected(self, memory: Memory, start: int, end: int) -> tuple[int, int]:
        """Whole stretches, so that a doubt is always weighed against the same rivals."""
        stretch, context = _stretch_and_context(memory)
        first, last = max(start - context, 0) // stretch, (end + context) // stretch
        return first * stretch, min((last + 1) * stretch, memory.footage.frames) - 1

    def findings(self, memory: Memory, kit: Toolkit, start: int, end: int) -> list[Finding]:
        if _why_not(memory):
            return []
        stretch, context = _stretch_and_context(memory)
        answered, found = [*answered_in(memory), *_split_by_hand(memory)], []
        for first in range(start, end + 1, stretch):
            span = first - context, first + stretch + context
            paths = paths_in(memory, *span)
            colours = colours_of(kit.video, paths, *span) if kit.video else {}
            in_reach = identity_findings(paths, colours, answered, memory.footage, span)
            found += [finding for finding in in_reach if first <= finding.start < first + stretch]
        return found

    def priority(self, finding: Finding) -> float:
        """Who is who comes first: a box that is added under a wrong id is one more wrong box."""
        return finding.priority * (1 + AHEAD_OF_BOXES * min(finding.chance / LIKELY_ERROR, 1))

    def coverage(self, memory: Memory, kit: Toolkit) -> list[Coverage]:
        if memory.footage.frames == 1:
            return []
        if why := _why_not(memory):
            return [Coverage(check=LOOKED_FOR, spans=(), note=why)]
        note = (
            f"by motion and colours, across gaps of up to {LONGEST_GAP_SECONDS:.0f} s within a shot"
        )
        return [Coverage(check=LOOKED_FOR, spans=((0, memory.footage.frames - 1),), note=note)]


def may_hold_two_objects(memory: Memory, kit: Toolkit, entity: str) -> bool:
    """The sweep comes after the labels, so one that is still due is anticipated here."""
    if memory.sweep is None:
        doubts = (c for c in memory.claims_on(entity) if c.name == ID_CHANGE and not c.locked)
        changes = [(memory.repairs_of(c)["no"][0]["entity"], c.risk or 0) for c in doubts]
    else:
        check, extent = IdentityCheck(), memory.entities[entity].extent or (0, 0)
        changes = [
            (edit.entity, finding.chance)
            for finding in check.findings(memory, kit, *check.frames_affected(memory, *extent))
            for edit in finding.outcomes["no"].repair
            if isinstance(edit, SplitFrom)
        ]
    return any(key == entity and chance >= LIKELY_ERROR for key, chance in changes)


def _stretch_and_context(memory: Memory) -> tuple[int, int]:
    rate = memory.footage.rate
    return max(round(STRETCH_SECONDS * rate), 1), round(CONTEXT_SECONDS * rate)


def _why_not(memory: Memory) -> str | None:
    if memory.footage.frames == 1:
        return "it is a single picture"
    if sampling_of(memory).step - 1 > SPARSEST_SECONDS * memory.footage.rate:
        return f"the file's boxes lie more than {SPARSEST_SECONDS} s apart"
    return None


def _split_by_hand(memory: Memory) -> Iterator[Answered]:
    """Whoever splits a track has said that its two parts are different objects."""
    for entry in standing_entries(memory):
        if entry["operation"] != "split" or entry["reason"].startswith("repair of"):
            continue
        keys = next(e["after"] for e in entry["effects"] if isinstance(e.get("after"), list))
        earlier, later = (memory.entities[key].boxes for key in keys)
        if later and (before := earlier.between(0, later[0].frame - 1)):
            ends = zip(keys, (before[-1], later[0]), strict=True)
            shown = tuple(Sighted(key, seen.frame, seen.box) for key, seen in ends)
            yield Answered("identity", "", shown[0].frame, shown[1].frame, shown, 0, "no", False)
