"""The authority contracts of section III-A: one table, and the conditions that go with it."""

from typing import Literal, get_args

from ..memory.errors import ContractError
from ..memory.operations import (
    Accept,
    AddEvidence,
    ApplyRepair,
    Cover,
    Decision,
    EndSweep,
    Escalate,
    Initialise,
    Open,
    Operation,
    Propose,
    ProposeClaim,
    Reject,
    Rewrite,
    Schedule,
    ScheduleSweep,
    Warn,
    Withdraw,
)
from ..memory.state import Memory

Verifier = Literal["local_grounding", "temporal_consistency", "global_audit"]
Role = Literal["memory_constructor", Verifier, "arbitration", "human_supervisor"]
VERIFIERS: tuple[Verifier, ...] = get_args(Verifier)

FLAGS = AddEvidence, Propose, ProposeClaim, Withdraw, Cover, Warn
"""None of them changes the scene graph."""

REPAIRS = ApplyRepair, Withdraw, ScheduleSweep
"""A repair, and what it means for the other doubts."""

AUTHORITY: dict[Role, tuple[type, ...]] = {
    "memory_constructor": (Open, Initialise, ScheduleSweep, Warn),
    "local_grounding": FLAGS,
    "temporal_consistency": FLAGS,
    "global_audit": FLAGS,
    "arbitration": (Accept, Reject, Rewrite, Escalate, Schedule, EndSweep, *REPAIRS),
    "human_supervisor": get_args(get_args(Operation)[0]),
}


def authorise(role: Role, operation: Operation, memory: Memory) -> None:
    """Raise ContractError unless this role may do this to this memory."""
    if not isinstance(operation, AUTHORITY[role]):
        raise ContractError(f"{role} may not {operation.op}")
    if not memory.opened and not isinstance(operation, Open):
        raise ContractError("the session has no video yet")
    if isinstance(operation, AddEvidence) and operation.evidence.role != role:
        raise ContractError(f"{role} may not give evidence as {operation.evidence.role}")
    if role == "arbitration" and isinstance(operation, Decision):
        _authorise_arbiter(operation, memory)
    if role == "arbitration" and isinstance(operation, ApplyRepair):
        _authorise_repair(operation, memory)


def _authorise_arbiter(decision: Decision, memory: Memory) -> None:
    claim = memory.claims.named(decision.claim)
    if claim.locked:
        raise ContractError(f"{claim.id} is locked")
    if not memory.stored["evidence"].get(claim.id):
        raise ContractError(f"{claim.id} has no evidence to decide on")
    if claim.repairs and not isinstance(decision, Escalate):
        raise ContractError(f"{claim.id} leads to a repair, which only a person may decide on")
    if isinstance(decision, Reject) and claim.type == "exist" and vouched_for(memory, claim.about):
        raise ContractError(f"rejecting {claim.about} would retire a locked claim")


def _authorise_repair(repair: ApplyRepair, memory: Memory) -> None:
    method = memory.header.settings.get("method")
    if memory.header.imported and not (isinstance(method, dict) and method.get("repair_given")):
        raise ContractError("the tracks are the user's own, which only a person may change")
    if not memory.stored["evidence"].get(repair.claim):
        raise ContractError(f"{repair.claim} has no evidence to decide on")
    said = (claim for entity in repair.entities(memory) for claim in memory.claims_on(entity))
    if locked := next((c for c in (memory.claims[repair.claim], *said) if c.locked), None):
        raise ContractError(f"the repair of {repair.claim} touches {locked.id}, which is locked")


def vouched_for(memory: Memory, entity: str) -> bool:
    """Whether a person has confirmed something about an entity, and so that it is there."""
    said = (claim for claim in memory.claims_on(entity) if not claim.sightings)
    return any(claim.locked and claim.status != "rejected" for claim in said)
