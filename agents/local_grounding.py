"""Local grounding: single-turn probes on one keyframe."""

from ..memory.claims import Claim
from ..memory.operations import AddEvidence
from ..memory.sightings import sightings
from ..memory.state import Memory
from ..video.pictures import View
from .evidence.common_sense import geometric_evidence
from .evidence.detector import detector_evidence, settles
from .evidence.probes import check_for, evidence, most_doubtful_first, read_answer, within_budget
from .fusion.belief import geometry_decides
from .toolkit import Toolkit, current_batch, looks_taken

ROLE = "local_grounding"


def local_grounding(memory: Memory, kit: Toolkit) -> list[AddEvidence]:
    claims = current_batch(memory, kit.method)
    if kit.asker is None:
        return [AddEvidence(evidence=evidence(ROLE, c, None, "no model is in use")) for c in claims]
    method, asker = kit.method, kit.asker
    found = [item for claim in claims if (item := geometric_evidence(ROLE, memory, claim))]
    if method.fusion == "calibrated":
        for claim in claims:
            if all(item.source != "detector" for item in memory.evidence_for(claim.id)):
                found += filter(None, [detector_evidence(ROLE, memory, asker, claim)])
    checks = within_budget(
        (
            check_for(memory, claim, (view,))
            for claim in most_doubtful_first(claims)
            if (claim.type == "attr" or not settles(memory, asker, claim, method))
            and not geometry_decides(claim)
            and (view := _next_view(memory, claim))
        ),
        method.local_probes,
    )
    answers = asker.ask([check.probe for check in checks], "Checking each keyframe")
    found += [read_answer(ROLE, check, answers[check.probe]) for check in checks]
    return [AddEvidence(evidence=item) for item in found]


def _next_view(memory: Memory, claim: Claim) -> View | None:
    """A dispute gets a view that it has not had: another keyframe, or else the surroundings."""
    seen = [sighting for sighting in sightings(memory, claim) if sighting.boxes]
    keyframes = seen[:1] + [s for s in seen[1:] if memory.footage.is_keyframe(s.frame)]
    views = [View(s.frame, s.boxes, zoom) for zoom in ("close", "wide") for s in keyframes]
    taken = looks_taken(memory, claim, ROLE)
    return views[taken] if taken < len(views) else None
