"""The human supervisor: an edit that is given, or a pause for an answer."""

import json
from collections.abc import Iterator
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import Command, interrupt

from ..memory.questions import question_for, queue
from ..memory.state import Memory
from ..storage.langgraph_internals.runs import Pause, pause_at
from .state import Input, State, memory_of

PAUSES_LOOKED_BACK = 500


def edit_of(state: State) -> dict[str, Any] | None:
    """With the name of its `supervisor`. Unless the input brought one, the run pauses here."""
    if edit := state.get("edit"):
        return {"supervisor": state.get("supervisor")} | edit
    memory = memory_of(state)
    return _ask(memory, state.get("problem")) if queue(memory) else None


def way_in(
    checkpointer: BaseCheckpointSaver[Any], thread: str, edit: dict[str, Any]
) -> Command[Any] | Input:
    """An edit resumes the thread's pause. With none, a resume would do nothing, and silently."""
    pause = pause_at(checkpointer.get_tuple({"configurable": {"thread_id": thread}}))
    if pause and pause.untouched:
        return Command(resume={pause.interrupt: edit})
    return {"edit": edit}


def pauses(checkpointer: BaseCheckpointSaver[Any], thread: str) -> Iterator[Pause]:
    """The newest first. The history is read only if more than that is wanted."""
    config: RunnableConfig = {"configurable": {"thread_id": thread, "checkpoint_ns": ""}}
    yield from filter(None, [pause_at(checkpointer.get_tuple(config))])
    yield from filter(None, map(pause_at, [*checkpointer.list(config, limit=PAUSES_LOOKED_BACK)]))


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
