"""What a person's edit comes to: its operations, and the re-verification of its closure."""

import getpass
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from ..contracts.reducer import commit
from ..contracts.writes import Write
from ..memory.dependencies import changed_claims, closure, dependency_graph
from ..memory.errors import InputError, first_problem
from ..memory.operations import Configure, Operation, Schedule
from ..memory.questions import decision_for
from ..memory.record import Record
from ..memory.state import Memory
from .settings import Settings


class Answer(Record):
    """Answer an open question with one of its options."""

    op: Literal["answer"] = "answer"
    question: str
    value: str


Edit = Annotated[Answer | Configure, Field(discriminator="op")]
EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)


def parse_edit(value: object) -> Edit:
    try:
        return EDIT.validate_python(value)
    except ValidationError as error:
        raise InputError(f"bad edit: {first_problem(error)}") from error


def supervisor_name(given: str | None) -> str:
    """Prefixed, so that nobody appears in the log under an agent's name."""
    return f"human:{(given or '').strip() or getpass.getuser()}"


def operations_for(memory: Memory, edit: Edit) -> list[Operation]:
    """Raises InputError if the edit cannot be made."""
    if isinstance(edit, Configure) and memory.opened:
        Settings.checked(memory.header["settings"] | edit.settings)
        return [edit]
    if isinstance(edit, Configure) or not memory.built:
        raise InputError("the memory is still being built: wait, or resume the session")
    operation = decision_for(memory, edit.question, edit.value)
    trial = Write(
        role="human_supervisor", actor="", time="", base=memory.revision, operations=(operation,)
    )
    after = commit(memory, trial)
    if not (changed := changed_claims(memory, after)):
        return [operation]
    affected = closure(dependency_graph(after), changed)
    again = tuple(key for key in after.claims if key in affected and not after.claims[key].locked)
    reason = f"to be checked again: {', '.join(changed)} changed"
    return [operation, Schedule(claims=again, afresh=True, reason=reason)] if again else [operation]
