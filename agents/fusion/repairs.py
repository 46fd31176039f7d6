"""The repairs that the arbiter makes itself, because they are all but sure."""

from contextlib import suppress

from ...contracts.reducer import commit
from ...contracts.writes import Write
from ...memory.claims import SPOT_CHECK, Claim
from ...memory.dependencies import changed_claims, closure, dependency_graph
from ...memory.doubts import doubts_in, sweep_after
from ...memory.errors import ContractError, InputError
from ...memory.kinds import kind_of
from ...memory.kinds.track_doubts import TrackDoubt
from ...memory.operations import ApplyRepair, Operation, Schedule
from ...memory.state import Memory
from ..method import Method

NO_CORRECTION = "configure", "schedule", "schedule_sweep"


def with_sure_repairs(memory: Memory, rulings: list[Operation], method: Method) -> list[Operation]:
    """The rulings that end a sweep, then the repairs, then the checks that those call for."""
    allowed = method.repair_given or not memory.header.imported
    if not (allowed and method.repair_at and memory.sweeping and _is_untouched(memory)):
        return rulings
    sure = [
        repair for doubt in doubts_in(memory) if (repair := _sure(memory, doubt, method.repair_at))
    ]
    if not sure:
        return rulings
    before = after = _tried(memory, rulings)
    made: list[Operation] = []
    touched: set[str] = set()
    for repair in sorted(sure, key=lambda repair: -memory.claims[repair.claim].priority):
        # A repair was worked out for the tracks as they were, so each track gets one.
        if touched.isdisjoint(entities := repair.entities(memory)):
            # What the contract refuses stays a question.
            with suppress(ContractError, InputError):
                after = _tried(after, [repair])
                made.append(repair)
                touched |= entities
    changed = [key for key in changed_claims(before, after) if key in after.claims]
    affected = (
        after.claims[key] for key in closure(dependency_graph(after, around=changed), changed)
    )
    again = after.in_order(
        c.id for c in affected if not c.locked and after.status_of(c) != "rejected"
    )
    recheck = Schedule(claims=tuple(again), afresh=True, reason="to be checked again: repaired")
    return [*rulings, *made, *[recheck] * bool(again), *sweep_after(before, after, changed)]


def _is_untouched(memory: Memory) -> bool:
    """It repairs once, so that it ends, and before any person, so that it undoes no one's work."""
    return not any(
        entry["operation"] == "apply_repair"
        or (entry["role"] == "human_supervisor" and entry["operation"] not in NO_CORRECTION)
        for entry in reversed(memory.entries)
    )


def _sure(memory: Memory, doubt: Claim, least: float) -> ApplyRepair | None:
    if not isinstance(kind_of(doubt), TrackDoubt) or doubt.name == SPOT_CHECK:
        return None
    # With further candidates, the doubt does not say how likely each is.
    chances = {"yes": doubt.belief, "no": 0 if doubt.candidates else 1 - doubt.belief}
    for answer, chance in chances.items():
        if chance >= least and memory.repairs_of(doubt).get(answer):
            reason = f"repair of {doubt.id}, {chance:.0%} sure: {doubt.reason}"[:2000]
            return ApplyRepair(claim=doubt.id, answer=answer, reason=reason)
    return None


def _tried(memory: Memory, operations: list[Operation]) -> Memory:
    write = Write(
        role="arbitration", actor="", time="", base=memory.revision, operations=tuple(operations)
    )
    return commit(memory, write)
