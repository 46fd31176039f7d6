"""The human supervisor's node: it applies an edit, or pauses for an answer."""

import json
from typing import Any

from langgraph.types import interrupt

from ..memory.errors import InputError
from ..memory.questions import question_for, queue
from ..memory.state import Memory
from .edit_operations import operations_for, parse_edit, supervisor_name
from .nodes import NOT_A_WRITE, stamped, was_sent
from .state import State, memory_of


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
    example = json.dumps({"question": question.id, "value": "yes"})
    how = f"Resume with one of: {', '.join(question.options)}. Or with {example}"
    # What a person must read comes first, since Studio shows the fields in order.
    shown = ({"problem": problem} if problem else {}) | {
        "text": question.text,
        "how_to_answer": how,
    }
    return as_edit(interrupt(shown | question.to_json()), question.id)


def as_edit(reply: object, shown: str | None) -> dict[str, Any]:
    """A resume value as an edit. One that names no question answers the one that was shown."""
    fields = dict(reply) if isinstance(reply, dict) else {"value": reply}
    if fields.get("op", "answer") != "answer":
        return fields
    # Studio reads what is typed as YAML or JSON, so a bare word may arrive as another type.
    if isinstance(value := fields.get("value"), int | float):
        fields["value"] = ("yes" if value else "no") if isinstance(value, bool) else str(value)
    return {"op": "answer", "question": shown} | fields
