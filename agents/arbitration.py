"""Arbitration: fuse the evidence, then accept, reject, rewrite, ask again or ask a person."""

from collections.abc import Container
from dataclasses import replace

from ..memory.claims import Claim
from ..memory.dependencies import closure, dependency_graph
from ..memory.doubts import doubts_in
from ..memory.kinds import kind_of
from ..memory.operations import Accept, EndSweep, Escalate, Operation, Reject, Rewrite, Schedule
from ..memory.sightings import sightings
from ..memory.state import Memory
from .common.batch import current_batch
from .common.toolkit import Toolkit
from .evidence.given_tracks import may_overrule, worth_of_asking
from .evidence.registry import check_of, dossier_of
from .fusion.belief import Fused, fuse
from .fusion.repairs import with_sure_repairs
from .method import Method

CANDIDATES = 4
UNSEEN = "outside the probe budget"
REFERRED = "it stays in doubt, so the hosted model is asked"

Ruling = Accept | Reject | Rewrite | Escalate | Schedule


def arbitration(memory: Memory, kit: Toolkit) -> list[Operation]:
    method = kit.method
    if kit.asker is None:
        method = method.model_copy(update={"rounds": 1, "escalate_at": 0.0})
        kit = replace(kit, method=method)
    batch = sorted(current_batch(memory, method), key=lambda claim: kind_of(claim).depth)
    graph = dependency_graph(memory, around=[claim.id for claim in batch])
    rulings = {claim.id: _rule(memory, claim, len(graph.succ[claim.id]), kit) for claim in batch}
    if kit.cascade:
        rulings |= {
            claim.id: Schedule(
                claims=(claim.id,), round=claim.due + 1, referred=True, reason=REFERRED
            )
            for claim in batch
            if _stays_in_doubt(memory, claim, rulings[claim.id], method)
        }
    gone: set[str] = set()
    for claim in batch:
        ruling, names = rulings[claim.id], check_of(claim).asked_under(memory, claim)
        renamed = any(isinstance(rulings.get(name.id), Rewrite) for name in names)
        if gone & set(memory.subjects_of(claim)):
            del rulings[claim.id]
        elif renamed and not isinstance(ruling, Accept):
            rulings[claim.id] = _again(claim.id, claim.due, "its label was corrected")
        elif isinstance(ruling, Reject) and not kind_of(claim).depth:
            gone.add(claim.about)
    for claim in batch:
        # Claims that depend on each other both ways would go on for ever, but for the round limit.
        mutual = check_of(claim).mutual
        if not _changes(claim, rulings.get(claim.id)) or (mutual and claim.due >= method.rounds):
            continue
        for key in sorted(closure(graph, [claim.id]) - {claim.id}):
            dependant = memory.claims[key]
            settled = dependant.locked or gone & set(memory.subjects_of(dependant))
            if not settled and not (mutual and key in rulings):
                rulings[key] = _again(key, claim.due, f"{claim.id} changed")
    ended = [EndSweep()] * memory.sweeping
    taken_up = _take_up_proposals(memory, rulings)
    return with_sure_repairs(memory, [*rulings.values(), *taken_up, *ended], method)


def _take_up_proposals(memory: Memory, ruled: Container[str]) -> list[Escalate | Schedule]:
    """One that comes with its evidence goes to a person. Any other is verified first."""
    return [
        Escalate(claim=c.id, priority=c.priority, candidates=c.candidates, reason=c.reason)
        if memory.evidence_for(c.id)
        else Schedule(claims=(c.id,), reason=c.reason)
        for c in doubts_in(memory)
        if c.status == "unverified" and not c.due and c.id not in ruled and not memory.is_retired(c)
        if c.reason != UNSEEN
    ]


def _stays_in_doubt(memory: Memory, claim: Claim, ruling: Ruling, method: Method) -> bool:
    """Whether the cascade's model is to look first. It looks once, and at no doubt about tracks."""
    if claim.repairs or any(item.source == "hosted" for item in memory.evidence_for(claim.id)):
        return False
    if isinstance(ruling, Accept | Rewrite | Reject):
        belief = ruling.belief or 0
        return max(belief, 1 - belief) < method.refer_below
    return isinstance(ruling, Escalate) or not ruling.round


def _again(claim: str, after_round: int, why: str) -> Schedule:
    reason = f"to be checked again: {why}"
    return Schedule(claims=(claim,), round=after_round + 1, afresh=True, reason=reason)


def _changes(claim: Claim, ruling: Ruling | None) -> bool:
    if ruling is None or isinstance(ruling, Schedule):
        return False
    return isinstance(ruling, Rewrite) or isinstance(ruling, Reject) != (claim.status == "rejected")


def _rule(memory: Memory, claim: Claim, impact: int, kit: Toolkit) -> Ruling:
    dossier, method = dossier_of(memory, claim, impact), kit.method
    if not dossier.evidence:
        return Schedule(claims=(claim.id,), round=0, reason=UNSEEN)
    fused = fuse(dossier, method)
    reason = "; ".join(f"{item.role}: {item.reason}" for item in dossier.evidence)[:2000]
    decision = None if claim.repairs else _decide(memory, claim, fused, method, reason)
    if decision and (isinstance(decision, Accept) or may_overrule(memory, kit, claim)):
        return decision
    if claim.due < method.rounds and fused.swayable:
        return Schedule(claims=(claim.id,), round=claim.due + 1, reason="disputed")
    worth = worth_of_asking(memory, kit, claim, fused)
    if worth is None or worth < method.escalate_at:
        return Schedule(claims=(claim.id,), round=0, reason="undecided, and not worth a question")
    return Escalate(
        claim=claim.id,
        belief=round(fused.belief, 4),
        priority=round(worth, 4),
        candidates=_candidates(memory, claim, fused),
        shown_on=_frame_to_show(memory, claim),
        reason=reason,
    )


def _decide(
    memory: Memory, claim: Claim, fused: Fused, method: Method, reason: str
) -> Accept | Reject | Rewrite | None:
    if fused.correction_belief is not None:
        value, belief = next(iter(fused.corrections)), round(fused.correction_belief, 4)
        return Rewrite(claim=claim.id, value=value, belief=belief, reason=reason)
    belief = round(fused.belief, 4)
    if fused.supported and belief >= method.accept_at:
        return Accept(claim=claim.id, belief=belief, reason=reason)
    if fused.refuted and belief <= method.reject_at and _may_reject(memory, claim, method):
        return Reject(claim=claim.id, belief=belief, reason=reason)
    return None


def _may_reject(memory: Memory, claim: Claim, method: Method) -> bool:
    labels = (memory.claim_of("label", entity) for entity in memory.subjects_of(claim))
    open_ = [label for label in labels if not label.locked and not label.rewrites]
    fused = [fuse(dossier_of(memory, label), method) for label in open_]
    check = check_of(claim)
    return check.rejectable and check.may_reject(memory, claim, fused)


def _frame_to_show(memory: Memory, claim: Claim) -> int:
    """Where the detector saw an entity best: its largest box may be one that has drifted."""
    for item in memory.evidence_for(claim.id):
        if item.source == "detector" and item.frames:
            return item.frames[0]
    return sightings(memory, claim, most=1)[0].frame


def _candidates(memory: Memory, claim: Claim, fused: Fused) -> tuple[str, ...]:
    """What the evidence suggests, and then what the ontology says is easily confused."""
    values = dict.fromkeys([*fused.corrections, *kind_of(claim).easily_confused(memory, claim)])
    return tuple(value for value in values if value != claim.value)[:CANDIDATES]
