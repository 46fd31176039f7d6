"""Global audit: a caption made from the pictures, then queries against pictures and caption."""

from typing import Final

from ..backends.asker import Asker
from ..backends.protocols import Probe
from ..memory.claims import Claim, Evidence
from ..memory.operations import Operation
from ..memory.sightings import sightings
from ..memory.state import Memory
from ..prompts import prompt
from ..video.pictures import View
from .common.batch import first_tier, looks_taken
from .common.toolkit import Toolkit
from .evidence.gathering import from_sources, report
from .evidence.recording import evidence
from .evidence.registry import check_of
from .evidence.sources.detector import outweighs_model
from .method import Method

ROLE: Final = "global_audit"
CAPTION_FRAMES = 6


def global_audit(memory: Memory, kit: Toolkit) -> list[Operation]:
    if kit.asker is None:
        return report(ROLE, memory, kit, ())
    # The whole scene looks the same in every round, so each claim is audited once.
    claims = [
        claim
        for claim in first_tier(memory, kit.method)
        if check_of(claim).needs_look(ROLE, memory, kit, claim)
        and not looks_taken(memory, claim, ROLE)
    ]
    open_ = [claim for claim in claims if not outweighs_model(memory, kit, claim)]
    sights = [(c, sight) for c in open_ if (sight := check_of(c).sight(memory, c))]
    found = _audit(memory, kit.asker, kit.method, sights) if sights else []
    return report(ROLE, memory, kit, found + from_sources(ROLE, memory, kit, claims))


def _audit(
    memory: Memory, asker: Asker, method: Method, sights: list[tuple[Claim, str]]
) -> list[Evidence]:
    """One probe for each keyframe, about all that it should show."""
    caption = _caption(memory, asker, method, sights[0][0].start)
    context = prompt("audit_context", caption=caption) if caption else ""
    frames = {claim.id: sightings(memory, claim, most=1)[0].frame for claim, _ in sights}
    by_frame: dict[int, set[str]] = {}
    for claim, sight in sights:
        by_frame.setdefault(frames[claim.id], set()).add(sight)
    probes = {
        frame: Probe(
            (View(frame),), prompt("audit"), tuple(sorted(options)), "each", context=context
        )
        for frame, options in by_frame.items()
    }
    answers = asker.ask(list(probes.values()), "Auditing the whole scene")
    found, model = [], asker.model.name
    for claim, sight in sights:
        frame = frames[claim.id]
        answer = answers[probes[frame]]
        chance, valid = answer.scores.get(sight), not answer.failure
        reason = "cannot tell" if chance is None else f"the whole scene shows {sight}: {chance:.0%}"
        reason = reason if valid else f"the probe failed: {answer.failure}"
        found.append(evidence(ROLE, claim, chance, reason, None, (frame,), "model", model, valid))
    return found


def _caption(memory: Memory, asker: Asker, method: Method, frame: int) -> str:
    """The model sees only pictures here, so the caption cannot echo the graph."""
    frames = memory.footage.keyframes_beside(frame, method.window_seconds)
    if len(frames) < method.caption_from:
        return ""
    frames = frames[:: -(-len(frames) // CAPTION_FRAMES)]
    probe = Probe(tuple(map(View, frames)), prompt("caption"), kind="text")
    return asker.ask([probe], "Captioning")[probe].text
