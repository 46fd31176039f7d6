"""The human supervisor's node: it applies an edit, or pauses for an answer."""

from typing import Any

from langgraph.types import interrupt

from ..memory.errors import InputError
from ..memory.questions import question_for, queue
from ..memory.state import Memory
from .nodes import NOT_A_WRITE, stamped, was_sent
from .state import State, memory_of
from .supervision import operations_for, parse_edit, supervisor_name


def human_supervisor(state: State) -> State:
    if was_sent():
        return NOT_A_WRITE
    memory = memory_of(state)
    edit, supervisor = state.get("edit"), state.get("supervisor")
    if not edit:
        if not queue(memory):
            return {}
        edit = _ask(memory, state.get("problem"))
        supervisor = edit.pop("supervisor", None)
    try:
        operations = operations_for(memory, parse_edit(edit))
    except InputError as error:
        # Raising after an interrupt would make the bad answer stick for every retry.
        return {"problem": str(error)}
    actor = supervisor_name(supervisor and str(supervisor))
    return stamped(memory, "human_supervisor", actor, operations)


def _ask(memory: Memory, problem: str | None) -> dict[str, Any]:
    """Show the most useful question. The reply may name any other that is open."""
    question = question_for(memory, queue(memory)[0])
    reply = interrupt(question.to_json() | ({"problem": problem} if problem else {}))
    fields = reply if isinstance(reply, dict) else {"value": reply}
    return fields if "op" in fields else {"op": "answer", "question": question.id} | fields
