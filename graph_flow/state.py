"""The graph's input and state."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from langgraph.channels import EphemeralValue
from pydantic import Field

# On Python 3.11, typing's own TypedDict leaves Studio without a schema.
from typing_extensions import TypedDict

from ..contracts.reducer import MemoryChannel, reduce
from ..memory.record import Json
from ..memory.state import Memory

WRITES_BETWEEN_SNAPSHOTS = 500
"""A snapshot is as large as the memory; without any, opening replays every write."""
SMALLEST_SNAPSHOT, GROWTH_BETWEEN_SNAPSHOTS = 2000, 1.25
"""A few large writes take long to replay too. In claims and log entries."""


def _size_class(stored: Json) -> int:
    size = len(stored["claims"]) + len(stored["log"]) if stored else 0
    return math.ceil(math.log(max(size / SMALLEST_SNAPSHOT, 1), GROWTH_BETWEEN_SNAPSHOTS))


class SnapshotChannel(MemoryChannel):
    """Asks for a snapshot also whenever the memory has grown by a quarter."""

    def update(self, values: Sequence[Any]) -> bool:
        before = _size_class(self.value if self.is_available() else {})
        if changed := super().update(values):
            grown = _size_class(self.value) > before
            self.snapshot_frequency = 1 if grown else WRITES_BETWEEN_SNAPSHOTS
        return changed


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
    memory: Annotated[Json, SnapshotChannel(reduce, snapshot_frequency=WRITES_BETWEEN_SNAPSHOTS)]


def memory_of(state: State) -> Memory:
    return Memory(state.get("memory"))
