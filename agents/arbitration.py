"""Arbitration: fuse the evidence, then accept, reject, rewrite, ask again or ask a person."""

from ..contracts.authority import vouched_for
from ..memory.claims import Claim
from ..memory.dependencies import closure, dependency_graph
from ..memory.operations import Accept, Escalate, Operation, Reject, Rewrite, Schedule
from ..memory.state import Memory
from .fusion.belief import Fused, fuse, geometry_decides, kin_of
from .method import Method
from .toolkit import Toolkit, current_batch

CANDIDATES = 4
PREMISES_FIRST = {"exist": 0, "label": 1, "attr": 2, "rel": 2}

Ruling = Accept | Reject | Rewrite | Escalate | Schedule


def arbitration(memory: Memory, kit: Toolkit) -> list[Operation]:
    method = kit.method
    if kit.asker is None:
        method = method.model_copy(update={"rounds": 1, "escalate_at": 0.0})
    batch = sorted(current_batch(memory, method), key=lambda claim: PREMISES_FIRST[claim.type])
    graph = dependency_graph(memory, around=[claim.id for claim in batch])
    rulings = {claim.id: _rule(memory, claim, len(graph.succ[claim.id]), method) for claim in batch}
    gone: set[str] = set()
    for claim in batch:
        ruling = rulings[claim.id]
        if gone & set(memory.subjects_of(claim)):
            del rulings[claim.id]
        elif claim.type == "exist" and not isinstance(ruling, Accept):
            # It was asked about under a label that is about to be corrected.
            if isinstance(rulings.get(memory.claim_of("label", claim.about).id), Rewrite):
                rulings[claim.id] = _again(claim.id, claim.due, "its label was corrected")
            elif isinstance(ruling, Reject):
                gone.add(claim.about)
    for claim in batch:
        if not _changes(claim, rulings.get(claim.id)):
            continue
        # Relations depend on each other both ways, so among them the round limit ends it.
        if claim.type == "rel" and claim.due >= method.rounds:
            continue
        for key in sorted(closure(graph, [claim.id]) - {claim.id}):
            dependant = memory.claims[key]
            settled = dependant.locked or gone & set(memory.subjects_of(dependant))
            if not settled and not (claim.type == "rel" and key in rulings):
                rulings[key] = _again(key, claim.due, f"{claim.id} changed")
    return list(rulings.values())


def _again(claim: str, after_round: int, why: str) -> Schedule:
    reason = f"to be checked again: {why}"
    return Schedule(claims=(claim,), round=after_round + 1, afresh=True, reason=reason)


def _changes(claim: Claim, ruling: Ruling | None) -> bool:
    if ruling is None or isinstance(ruling, Schedule):
        return False
    return isinstance(ruling, Rewrite) or isinstance(ruling, Reject) != (claim.status == "rejected")


def _rule(memory: Memory, claim: Claim, impact: int, method: Method) -> Ruling:
    evidence = memory.evidence_for(claim.id)
    if not evidence:
        return Schedule(claims=(claim.id,), round=0, reason="outside the probe budget")
    fused = fuse(
        claim, evidence, _allowed(memory, claim), impact, method, kin_of(memory.ontology, claim)
    )
    reason = "; ".join(f"{item.role}: {item.reason}" for item in evidence)[:2000]
    belief = round(fused.belief, 4)
    if fused.informed:
        if fused.correction_belief is not None:
            value = next(iter(fused.corrections))
            belief = round(fused.correction_belief, 4)
            return Rewrite(claim=claim.id, value=value, belief=belief, reason=reason)
        if belief >= method.accept_at:
            return Accept(claim=claim.id, belief=belief, reason=reason)
        if belief <= method.reject_at and _may_reject(memory, claim, method):
            return Reject(claim=claim.id, belief=belief, reason=reason)
    if claim.due < method.rounds and fused.swayable:
        return Schedule(claims=(claim.id,), round=claim.due + 1, reason="disputed")
    if fused.utility < method.escalate_at:
        return Schedule(claims=(claim.id,), round=0, reason="undecided, and not worth a question")
    return Escalate(
        claim=claim.id,
        belief=belief,
        priority=round(fused.utility, 4),
        candidates=_candidates(memory, claim, fused),
        reason=reason,
    )


def _may_reject(memory: Memory, claim: Claim, method: Method) -> bool:
    if claim.type == "label":
        # A wrong label with no better one is a question: rejecting it would leave a nameless box.
        return False
    labels = [memory.claim_of("label", entity) for entity in memory.subjects_of(claim)]
    open_labels = [
        fuse(
            label,
            memory.evidence_for(label.id),
            memory.allowed_values(label),
            0,
            method,
            kin_of(memory.ontology, label),
        )
        for label in labels
        if not label.locked and not label.rewrites
    ]
    # It may have failed only because it was asked about under a wrong name.
    if claim.type == "exist":
        misnamed = any(max(f.corrections.values(), default=0) > 0.5 for f in open_labels)
        return not misnamed and not vouched_for(memory, claim.about)
    return geometry_decides(claim) or all(fused.belief >= 0.5 for fused in open_labels)


def _allowed(memory: Memory, claim: Claim) -> list[str]:
    """The ontology's values, less the predicates that the pair already has at that time."""
    taken: set[str] = set()
    if claim.type == "rel":
        link = memory.relations[claim.about]
        taken = {
            memory.claim_of("rel", other.id).value
            for other in memory.relations_between(link.subject, link.object)
            if other.id != link.id and other.overlaps(link)
        }
    return [v for v in memory.allowed_values(claim) if v == claim.value or v not in taken]


def _candidates(memory: Memory, claim: Claim, fused: Fused) -> tuple[str, ...]:
    """What the evidence suggests, and then what the ontology says is easily confused."""
    ontology = memory.ontology
    usual = {
        "exist": (),
        "label": ontology.group_of(claim.value),
        "attr": memory.allowed_values(claim),
        "rel": ontology.excluded_by(claim.value),
    }[claim.type]
    values = dict.fromkeys([*fused.corrections, *usual])
    return tuple(value for value in values if value != claim.value)[:CANDIDATES]
