"""The graph's input and state."""

from typing import Annotated

from langgraph.channels import EphemeralValue
from pydantic import Field

# On Python 3.11, typing's own TypedDict leaves Studio without a schema.
from typing_extensions import TypedDict

from ..memory.record import Json
from ..memory.state import Memory


class Input(TypedDict, total=False):
    video: Annotated[str, Field(description="The path of a video or picture, to start a session.")]
    graph: Annotated[str | None, Field(description="The path of annotations to start from.")]
    edit: Annotated[
        Json | None,
        Field(description="Leave empty to start. Later: an edit to this thread's session."),
    ]
    supervisor: Annotated[str | None, Field(description="Whose edit it is, for the log.")]


class State(TypedDict, total=False):
    video: str
    graph: str | None
    edit: Annotated[Json | None, EphemeralValue]
    supervisor: Annotated[str | None, EphemeralValue]
    problem: Annotated[str | None, EphemeralValue]
    """Why the person's last answer or edit was refused."""
    memory: Json
    """Nodes send it sealed writes, and the reducer in `contracts/` applies them."""


def memory_of(state: State) -> Memory:
    return Memory(state.get("memory"))
