"""What a person's edit comes to: its operations, and the re-verification of its closure."""

import getpass
from collections.abc import Iterable
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from ..contracts.reducer import commit
from ..contracts.writes import Write
from ..memory.box_sample import draw_boxes
from ..memory.claims import Claim
from ..memory.coverage import Sweep
from ..memory.dependencies import changed_claims, closure, dependency_graph
from ..memory.doubles import refuse_doubles
from ..memory.doubts import answer_to, sweep_after
from ..memory.errors import InputError, all_problems
from ..memory.kinds import kind_of
from ..memory.ontology import spelt_as_listed
from ..memory.operations import (
    Configure,
    Decision,
    Lock,
    Merge,
    Operation,
    Schedule,
    ScheduleSweep,
    Unlock,
)
from ..memory.operations.base import live_claim
from ..memory.operations.classes import changes_only_names
from ..memory.operations.identity import losses_in
from ..memory.operations.repairs import REPAIR
from ..memory.questions import decision_for, queue
from ..memory.sampling import is_tracked
from ..memory.spot_check import draw_sample
from ..memory.state import Memory
from .edits import (
    AddAttribute,
    AddEntity,
    AddRelation,
    Answer,
    Edit,
    Rewrite,
    Rollback,
    SpotCheck,
    TakeBack,
    Undo,
    Verify,
)
from .settings import CASCADE, Settings

EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)
NAMED_IN_A_REASON = 5
WHILE_BUILDING = Answer, Decision, Lock, Unlock, Undo, TakeBack
"""They leave the tracks as they are, which the constructor has yet to continue."""


def parse_edit(value: object) -> Edit:
    try:
        return EDIT.validate_python(value)
    except ValidationError as error:
        raise InputError(f"bad edit: {all_problems(error)}") from error


def supervisor_name(given: str | None) -> str:
    """Prefixed, so that nobody appears in the log under an agent's name."""
    return f"human:{(given or '').strip() or getpass.getuser()}"


def operations_for(memory: Memory, edit: Edit) -> list[Operation]:
    """The edit's own operation, and then what it sets off. Raises InputError if it cannot be."""
    if isinstance(edit, Configure) and memory.opened:
        settings = Settings.checked(memory.header.settings | edit.settings)
        return [edit, *(_referrals(memory, settings) if CASCADE in edit.settings else ())]
    if not (memory.built or (memory.claims and isinstance(edit, WHILE_BUILDING))):
        raise InputError(
            "the memory is still being built: wait, or resume the session. Until then only its "
            "claims can be decided"
        )
    if isinstance(edit, SpotCheck):
        return [*(draw_boxes if edit.boxes else draw_sample)(memory, edit.size)]
    if isinstance(edit, Verify) and not edit.claims and _never_swept(memory):
        sweep = ScheduleSweep(sweep=Sweep(start=0, end=memory.footage.frames - 1))
        return [*([_schedule(memory, edit)] if _unverified(memory) else []), sweep]
    operation = _as_operation(memory, edit)
    operations = [operation, *_repair(memory, operation)]
    after = tried(memory, *operations)
    if isinstance(operation, Undo | Rollback) or changes_only_names(memory, operation):
        return operations
    changed = changed_claims(memory, after)
    if not isinstance(operation, TakeBack):
        refuse_doubles(memory, after, operations, changed)
    return [*operations, *_checks_again(after, changed), *sweep_after(memory, after, changed)]


def _repair(memory: Memory, operation: Operation) -> list[Operation]:
    """What follows from a decision on a doubt, however the decision was made."""
    if not isinstance(operation, Decision | Lock | Unlock):
        return []
    if not (claim := memory.claims.named(operation.claim)).repairs:
        return []
    if claim.locked:
        raise InputError(f"{claim.id} has been answered, and its repair made: undo that instead")
    answer = answer_to(tried(memory, operation).claims[claim.id])
    repair = kind_of(claim).repair(memory, claim, answer)
    return [REPAIR.validate_python(step | {"reason": f"repair of {claim.id}"}) for step in repair]


def _referrals(memory: Memory, settings: Settings) -> list[Schedule]:
    """A cascade that is added to a session looks at its open questions first."""
    undecided = (c for c in queue(memory) if not (c.locked or c.repairs or c.sampled))
    if not settings.cascade.backend or not (claims := tuple(c.id for c in undecided)):
        return []
    return [Schedule(claims=claims, round=settings.method.rounds + 1, referred=True)]


def _checks_again(after: Memory, changed: list[str]) -> list[Schedule]:
    affected = closure(dependency_graph(after, around=changed), changed)
    again = tuple(key for key in after.in_order(affected) if not after.claims[key].locked)
    named = ", ".join(changed[:NAMED_IN_A_REASON]) + " and more" * (
        len(changed) > NAMED_IN_A_REASON
    )
    reason = f"to be checked again: {named} changed"
    return [Schedule(claims=again, afresh=True, reason=reason)] if again else []


def tried(memory: Memory, *operations: Operation) -> Memory:
    """The memory as it would be if a person did this."""
    trial = Write(
        role="human_supervisor", actor="", time="", base=memory.revision, operations=operations
    )
    return commit(memory, trial)


def losses_of(memory: Memory, merge: Merge) -> list[str]:
    """What a merge would drop, in words."""
    return losses_in(tried(memory, merge).entries[-1])


def _as_operation(memory: Memory, edit: Answer | Verify | Operation) -> Operation:
    """Whatever is matched loosely is matched here, so that a stored operation is exact."""
    match edit:
        case Answer():
            return decision_for(memory, edit.question, edit.value)
        case Verify():
            return _schedule(memory, edit)
        case Rewrite() if (claim := memory.claims.named(edit.claim)).type != "exist":
            kind = kind_of(claim).values_name(claim)
            value = _spelt(edit.value, memory.allowed_values(claim), kind, edit.new)
            return edit.model_copy(update={"value": value})
        case AddEntity():
            label = _spelt(edit.label, memory.ontology.labels, "labels", edit.new)
            return edit.model_copy(update={"label": label})
        case AddAttribute():
            return _attribute(memory, edit)
        case AddRelation():
            return _relation(memory, edit)
    return edit


def _spelt(value: str, listed: Iterable[str], what: str, new: bool) -> str:
    if not new:
        return spelt_as_listed(value, listed, what)
    with suppress(InputError):
        return spelt_as_listed(value, listed, what)
    return value


def _never_swept(memory: Memory) -> bool:
    """Tracks from before they were checked, or from while that was switched off, or very many."""
    wanted = Settings.checked(memory.header.settings).method.check_tracks
    has_tracks = memory.header.imported or is_tracked(memory.footage)
    return wanted and has_tracks and not memory.stored["coverage"]


def _unverified(memory: Memory) -> list[Claim]:
    return [
        c for c in memory.claims.values() if memory.status_of(c) == "unverified" and not c.locked
    ]


def _schedule(memory: Memory, edit: Verify) -> Schedule:
    claims = [live_claim(memory, key) for key in edit.claims] or _unverified(memory)
    if not claims:
        raise InputError("no claim is unverified")
    reason = "to be checked again, as asked"
    return Schedule(claims=tuple(claim.id for claim in claims), afresh=True, reason=reason)


def _attribute(memory: Memory, edit: AddAttribute) -> AddAttribute | Rewrite:
    """An entity has one value of an attribute, so a second replaces the first."""
    known = memory.ontology.attributes
    name = _spelt(edit.name, known, "attributes", edit.new)
    value = _spelt(edit.value, known.get(name, ()), f"{name} values", edit.new)
    said = [claim for claim in memory.claims_of("attr", edit.entity) if claim.name == name]
    if not said:
        return edit.model_copy(update={"name": name, "value": value})
    claim = min(said, key=lambda c: (c.value != value, c.status == "rejected"))
    return Rewrite(claim=claim.id, value=value, new=edit.new, reason=edit.reason)


def _relation(memory: Memory, edit: AddRelation) -> AddRelation:
    predicate = _spelt(edit.predicate, memory.ontology.predicates, "predicates", edit.new)
    start, end = edit.span(memory)
    return edit.model_copy(update={"predicate": predicate, "start": start, "end": end})
