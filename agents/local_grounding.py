"""Local grounding: single-turn probes on one keyframe."""

from collections import Counter
from collections.abc import Iterable
from typing import Final

from ..memory.claims import Claim
from ..memory.operations import Operation
from ..memory.sightings import sightings
from ..memory.state import Memory
from ..video.pictures import View
from .common.batch import current_batch, first_tier, looks_taken
from .common.toolkit import Toolkit
from .evidence.cascade import second_opinions
from .evidence.check import Inquiry
from .evidence.gathering import from_model, from_sources, most_doubtful_first, report
from .evidence.recording import evidence
from .evidence.registry import check_of

ROLE: Final = "local_grounding"


def local_grounding(memory: Memory, kit: Toolkit) -> list[Operation]:
    claims = first_tier(memory, kit.method)
    if kit.asker is None:
        unasked = (evidence(ROLE, claim, None, "no model is in use") for claim in claims)
        return report(ROLE, memory, kit, unasked)
    found = from_sources(ROLE, memory, kit, claims)
    wanted = (_inquiry(memory, kit, claim) for claim in most_doubtful_first(claims))
    inquiries = _within_budget(filter(None, wanted), kit.method.local_probes)
    found += (item for _, item in from_model(ROLE, kit.asker, inquiries, "Checking each keyframe"))
    if kit.cascade:
        referred = [c for c in current_batch(memory, kit.method) if c.referred]
        found += second_opinions(memory, kit.cascade, referred)
    return report(ROLE, memory, kit, found)


def _inquiry(memory: Memory, kit: Toolkit, claim: Claim) -> Inquiry | None:
    check = check_of(claim)
    if check.needs_look(ROLE, memory, kit, claim) and (view := _next_view(memory, claim)):
        return check.inquiry(memory, claim, (view,))
    return None


def _next_view(memory: Memory, claim: Claim) -> View | None:
    """A dispute gets a view that it has not had: another keyframe, or else the surroundings."""
    taken = looks_taken(memory, claim, ROLE)
    seen = [sighting for sighting in sightings(memory, claim, most=taken + 1) if sighting.boxes]
    keyframes = seen[:1] + [s for s in seen[1:] if memory.footage.is_keyframe(s.frame)]
    views = [View(s.frame, s.boxes, zoom) for zoom in ("close", "wide") for s in keyframes]
    return views[taken] if taken < len(views) else None


def _within_budget(inquiries: Iterable[Inquiry], views_a_frame: int) -> list[Inquiry]:
    """The first views of each frame. The view is what costs, so claims that share one are free."""
    spent: Counter[int] = Counter()
    granted: dict[View, bool] = {}
    kept = []
    for inquiry in inquiries:
        view = inquiry.probe.views[0]
        if view not in granted:
            spent[view.frame] += 1
            granted[view] = spent[view.frame] <= views_a_frame
        if granted[view]:
            kept.append(inquiry)
    return kept
