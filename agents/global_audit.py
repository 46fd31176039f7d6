"""Global audit: a caption made from the pictures, then queries against pictures and caption."""

from ..backends.asker import Asker
from ..backends.protocols import Probe
from ..memory import lexicon
from ..memory.claims import Claim, Evidence
from ..memory.operations import AddEvidence
from ..memory.questions import noun
from ..memory.sightings import sightings
from ..memory.state import Memory
from ..prompts import prompt
from ..video.pictures import View
from .evidence.common_sense import lexical_evidence
from .evidence.detector import recheck
from .evidence.probes import evidence
from .method import Method
from .toolkit import Toolkit, current_batch, looks_taken

ROLE = "global_audit"
CAPTION_FRAMES = 6


def global_audit(memory: Memory, kit: Toolkit) -> list[AddEvidence]:
    if kit.asker is None:
        return []
    # The whole scene looks the same in every round, so each claim is audited once.
    claims = [
        claim
        for claim in current_batch(memory, kit.method)
        if _auditable(memory, claim) and not looks_taken(memory, claim, ROLE)
    ]
    if not claims:
        return []
    caption = _caption(memory, kit.asker, kit.method, claims[0].start)
    context = prompt("audit_context", caption=caption) if caption else ""
    sights = {
        claim.id: (sightings(memory, claim)[0].frame, _sight(memory, claim)) for claim in claims
    }
    by_frame: dict[int, set[str]] = {}
    for frame, sight in sights.values():
        by_frame.setdefault(frame, set()).add(sight)
    probes = {
        frame: Probe(
            (View(frame),), prompt("audit"), tuple(sorted(options)), "each", context=context
        )
        for frame, options in by_frame.items()
    }
    answers = kit.asker.ask(list(probes.values()), "Auditing the whole scene")
    found: list[Evidence] = []
    for claim in claims:
        frame, sight = sights[claim.id]
        answer = answers[probes[frame]]
        chance = answer.scores.get(sight)
        reason = "cannot tell" if chance is None else f"the whole scene shows {sight}: {chance:.0%}"
        if answer.failure:
            reason = f"the probe failed: {answer.failure}"
        found.append(
            evidence(ROLE, claim, chance, reason, frames=(frame,), valid=not answer.failure)
        )
        found += filter(None, [lexical_evidence(ROLE, memory, claim)])
        if kit.method.fusion == "calibrated":
            found += filter(None, [recheck(ROLE, memory, kit.asker, claim, kit.method)])
    return [AddEvidence(evidence=item) for item in found]


def _auditable(memory: Memory, claim: Claim) -> bool:
    """Left and right are for geometry to decide, if there are boxes."""
    return (
        claim.type != "rel"
        or not lexicon.predicate(claim.value).direction
        or not sightings(memory, claim)[0].boxes
    )


def _caption(memory: Memory, asker: Asker, method: Method, frame: int) -> str:
    """The model sees only pictures here, so the caption cannot echo the graph."""
    frames = memory.footage.keyframes_beside(frame, method.window_seconds)
    if len(frames) < method.caption_from:
        return ""
    frames = frames[:: -(-len(frames) // CAPTION_FRAMES)]
    probe = Probe(tuple(map(View, frames)), prompt("caption"), kind="text")
    return asker.ask([probe], "Captioning")[probe].text


def _sight(memory: Memory, claim: Claim) -> str:
    """What the scene must show if the claim is right."""
    first, *second = (noun(memory, entity) for entity in memory.subjects_of(claim))
    if claim.type == "rel":
        phrase = lexicon.predicate(claim.value).phrase
        return f"{lexicon.with_article(first)} {phrase} {lexicon.with_article(second[0])}"
    if claim.type == "attr":
        return lexicon.with_article(f"{lexicon.spoken(claim.value)} {first}")
    return lexicon.with_article(first)
