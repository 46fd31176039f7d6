"""What a person's edit comes to: its operations, and the re-verification of its closure."""

import getpass
from collections.abc import Iterable
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from ..contracts.reducer import commit
from ..contracts.writes import Write
from ..memory.dependencies import changed_claims, closure, dependency_graph
from ..memory.errors import InputError, first_problem
from ..memory.kinds import kind_of
from ..memory.ontology import spelt_as_listed
from ..memory.operations import Configure, Operation, Schedule
from ..memory.operations.base import live_claim
from ..memory.questions import decision_for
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
    Undo,
    Verify,
)
from .settings import Settings

EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)
NAMED_IN_A_REASON = 5


def parse_edit(value: object) -> Edit:
    try:
        return EDIT.validate_python(value)
    except ValidationError as error:
        raise InputError(f"bad edit: {first_problem(error)}") from error


def supervisor_name(given: str | None) -> str:
    """Prefixed, so that nobody appears in the log under an agent's name."""
    return f"human:{(given or '').strip() or getpass.getuser()}"


def operations_for(memory: Memory, edit: Edit) -> list[Operation]:
    """The edit's own operation, and then what it sets off. Raises InputError if it cannot be."""
    if isinstance(edit, Configure) and memory.opened:
        Settings.checked(memory.header.settings | edit.settings)
        return [edit]
    if isinstance(edit, Configure) or not memory.built:
        raise InputError("the memory is still being built: wait, or resume the session")
    if isinstance(edit, SpotCheck):
        return [*draw_sample(memory, edit.size)]
    operation = _as_operation(memory, edit)
    after = tried(memory, operation)
    if isinstance(operation, Undo | Rollback) or not (changed := changed_claims(memory, after)):
        return [operation]
    affected = closure(dependency_graph(after, around=changed), changed)
    again = tuple(key for key in after.in_order(affected) if not after.claims[key].locked)
    named = ", ".join(changed[:NAMED_IN_A_REASON]) + " and more" * (
        len(changed) > NAMED_IN_A_REASON
    )
    reason = f"to be checked again: {named} changed"
    return [operation, Schedule(claims=again, afresh=True, reason=reason)] if again else [operation]


def tried(memory: Memory, operation: Operation) -> Memory:
    """The memory as it would be if a person did this."""
    trial = Write(
        role="human_supervisor", actor="", time="", base=memory.revision, operations=(operation,)
    )
    return commit(memory, trial)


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


def _schedule(memory: Memory, edit: Verify) -> Schedule:
    claims = [live_claim(memory, key) for key in edit.claims] or [
        c for c in memory.claims.values() if memory.status_of(c) == "unverified" and not c.locked
    ]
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
    for link in memory.relations_between(edit.subject, edit.object):
        claim = memory.claim_of("rel", link.id)
        same = claim.value == predicate
        if same and claim.status != "rejected" and link.start <= end and start <= link.end:
            raise InputError(
                f"relation {link.id} already says that, on frames {link.start} to {link.end}: "
                "change its span"
            )
    return edit.model_copy(update={"predicate": predicate, "start": start, "end": end})
