"""Temporal consistency: several frames of a segment, with a follow-up where doubt remains."""

from collections import Counter
from dataclasses import replace

from ..backends.asker import Asker
from ..backends.protocols import NONE_OF_THESE, Answer, Probe
from ..memory.claims import Claim
from ..memory.operations import AddEvidence
from ..memory.sightings import Sighting, sightings
from ..memory.state import Memory
from ..prompts import prompt
from ..video.pictures import View
from ..video.tracking import follow
from ..video.working_copy import WorkingCopy
from .evidence.detector import is_firm, settles
from .evidence.probes import Check, check_for, most_doubtful_first, read_answer
from .fusion.belief import geometry_decides
from .method import Method
from .toolkit import Toolkit, current_batch, looks_taken

ROLE = "temporal_consistency"
TRACKED_SAMPLES = 2
"""How far a box is followed when the memory has it on one frame only."""


def temporal_consistency(memory: Memory, kit: Toolkit) -> list[AddEvidence]:
    if kit.asker is None:
        return []
    dialogues = _plan(memory, kit.method, kit.asker)
    answers = kit.asker.ask([check.probe for check, _ in dialogues], "Checking across frames")
    first = [read_answer(ROLE, check, answers[check.probe]) for check, _ in dialogues]
    follow_ups = [
        _follow_up(check, answers[check.probe], view)
        for (check, view), found in zip(dialogues, first, strict=True)
        if found.support is not None and found.verdict != 1 and check.claim.type != "exist"
    ]
    answers = kit.asker.ask([check.probe for check in follow_ups], "Following up across frames")
    second = [read_answer(ROLE, check, answers[check.probe]) for check in follow_ups]
    second = [item.model_copy(update={"reason": f"asked again: {item.reason}"}) for item in second]
    return [AddEvidence(evidence=item) for item in first + second]


def _plan(memory: Memory, method: Method, asker: Asker) -> list[tuple[Check, View]]:
    """Each claim's opening probe, and the view for its follow-up. One dialogue serves a subject."""
    spent: Counter[int] = Counter()
    others: dict[Sighting, View | None] = {}
    plan = []
    claims = most_doubtful_first(current_batch(memory, method))
    for claim in sorted(claims, key=lambda claim: claim.type != "rel"):
        if geometry_decides(claim) or looks_taken(memory, claim, ROLE):
            continue
        # An imported track may stray after the one frame that the detector saw.
        if not memory.header.imported and (
            not is_firm(claim.prior, asker, method) or settles(memory, asker, claim, method)
        ):
            continue
        anchor = sightings(memory, claim)[0]
        if anchor not in others and anchor.boxes and spent[anchor.frame] < method.temporal_probes:
            others[anchor] = _other_view(memory, asker.copy, claim)
            spent[anchor.frame] += bool(others[anchor])
        if other := others.get(anchor):
            both = sorted([View(anchor.frame, anchor.boxes), other], key=lambda view: view.frame)
            plan.append((check_for(memory, claim, tuple(both)), other))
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


def _follow_up(check: Check, answer: Answer, view: View) -> Check:
    """Does the first answer's favourite still beat the claim, with the other frame on its own?"""
    claimed = [option for option, value in check.values.items() if value == check.claim.value]
    rivals = [option for option in answer.scores if option not in (*claimed, NONE_OF_THESE)]
    pair = sorted([*claimed, *sorted(rivals, key=answer.scores.__getitem__)[-1:]])
    probe = Probe(
        (view,),
        check.probe.question,
        tuple(pair if check.probe.kind == "each" else [*pair, NONE_OF_THESE]),
        check.probe.kind,
        {option: words for option, words in check.probe.synonyms.items() if option in pair},
        prompt("follow_up", options=" or ".join(pair)),
    )
    return replace(check, probe=probe)
