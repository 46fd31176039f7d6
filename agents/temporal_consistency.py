"""Temporal consistency: several frames of a segment, with a follow-up where doubt remains."""

from collections import Counter
from dataclasses import replace
from typing import Final

from ..backends.protocols import NONE_OF_THESE, Answer, Probe
from ..memory.claims import Claim
from ..memory.operations import Operation
from ..memory.sightings import Sighting, sightings
from ..memory.state import Memory
from ..prompts import prompt
from ..video.pictures import View
from ..video.tracking import follow
from ..video.working_copy import WorkingCopy
from .common.batch import first_tier, looks_taken
from .common.toolkit import Toolkit
from .evidence.check import Inquiry
from .evidence.gathering import from_model, from_sources, most_doubtful_first, report
from .evidence.registry import check_of

ROLE: Final = "temporal_consistency"
TRACKED_SAMPLES = 2
"""How far a box is followed when the memory has it on one frame only."""


def temporal_consistency(memory: Memory, kit: Toolkit) -> list[Operation]:
    if kit.asker is None:
        return report(ROLE, memory, kit, ())
    claims = [c for c in first_tier(memory, kit.method) if not looks_taken(memory, c, ROLE)]
    dialogues = _plan(memory, kit, kit.asker.copy, claims)
    first = from_model(
        ROLE, kit.asker, [opening for opening, _ in dialogues], "Checking across frames"
    )
    follow_ups = [
        _follow_up(opening, answer, view)
        for (opening, view), (answer, item) in zip(dialogues, first, strict=True)
        if item.support is not None and item.verdict != 1 and memory.allowed_values(opening.claim)
    ]
    found = [item for _, item in first] + [
        item.model_copy(update={"reason": f"asked again: {item.reason}"})
        for _, item in from_model(ROLE, kit.asker, follow_ups, "Following up across frames")
    ]
    return report(ROLE, memory, kit, found + from_sources(ROLE, memory, kit, claims))


def _plan(
    memory: Memory, kit: Toolkit, copy: WorkingCopy, claims: list[Claim]
) -> list[tuple[Inquiry, View]]:
    """Each claim's opening probe, and the view for its follow-up. One dialogue serves a subject."""
    spent: Counter[int] = Counter()
    others: dict[Sighting, View | None] = {}
    plan = []
    budget = kit.method.temporal_probes
    for claim in sorted(
        most_doubtful_first(claims), key=lambda c: not check_of(c).changes_over_time
    ):
        check = check_of(claim)
        if not check.needs_look(ROLE, memory, kit, claim):
            continue
        anchor = sightings(memory, claim, most=1)[0]
        if anchor not in others and anchor.boxes and spent[anchor.frame] < budget:
            others[anchor] = _other_view(memory, copy, claim)
            spent[anchor.frame] += bool(others[anchor])
        if other := others.get(anchor):
            both = sorted([View(anchor.frame, anchor.boxes), other], key=lambda view: view.frame)
            if opening := check.inquiry(memory, claim, tuple(both)):
                plan.append((opening, other))
    return plan


def _other_view(memory: Memory, copy: WorkingCopy, claim: Claim) -> View | None:
    """The same subjects as far away in the segment as they can be found."""
    anchor, *rest = sightings(memory, claim)
    segment = memory.footage.segment_of(anchor.frame)
    known = [View(s.frame, s.boxes) for s in rest if segment.start <= s.frame <= segment.end]
    if known:
        return max(known, key=lambda view: abs(view.frame - anchor.frame))
    before = memory.footage.samples_between(segment.start, anchor.frame - 1)[-TRACKED_SAMPLES:]
    after = memory.footage.samples_between(anchor.frame + 1, segment.end)[:TRACKED_SAMPLES]
    for frame in (*after[-1:], *before[:1]):
        boxes = tuple(filter(None, follow(copy, anchor.boxes, anchor.frame, frame)))
        if len(boxes) == len(anchor.boxes):
            return View(frame, boxes)
    return None


def _follow_up(opening: Inquiry, answer: Answer, view: View) -> Inquiry:
    """Does the first answer's favourite still beat the claim, with the other frame on its own?"""
    claimed = [option for option, value in opening.values.items() if value == opening.claim.value]
    rivals = [option for option in answer.scores if option not in (*claimed, NONE_OF_THESE)]
    pair = sorted([*claimed, *sorted(rivals, key=answer.scores.__getitem__)[-1:]])
    probe = Probe(
        (view,),
        opening.probe.question,
        tuple(pair if opening.probe.kind == "each" else [*pair, NONE_OF_THESE]),
        opening.probe.kind,
        {option: words for option, words in opening.probe.synonyms.items() if option in pair},
        prompt("follow_up", options=" or ".join(pair)),
    )
    return replace(opening, probe=probe)
