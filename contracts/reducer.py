"""The state's reducer, where the contracts are enforced.

It holds no threshold and reads no clock, because later releases replay stored writes through it.
It does not raise on a bad write either: that would make the thread unreadable for good.
"""

from collections.abc import Sequence
from typing import Any

from ..memory.blobs import Blobs
from ..memory.bulk import collector_paused
from ..memory.draft import Draft
from ..memory.errors import ContractError, InputError
from ..memory.provenance import Stamp
from ..memory.record import Json
from ..memory.state import Memory
from .authority import VERIFIERS, authorise
from .writes import Write, unseal

UNSTAMPED = Stamp(role="unknown", actor="unknown", time="1970-01-01T00:00:00+00:00")


@collector_paused()
def commit(memory: Memory, write: Write) -> Memory:
    """The memory after all of a write's operations. Raises if any one of them is refused."""
    # The verifiers run side by side, so their writes do not outdate each other's.
    if not memory.stored["last_decision"] <= write.base <= memory.revision:
        raise ContractError(
            f"written for revision {write.base}, but the memory is at {memory.revision}"
        )
    draft = Draft(memory, Stamp(**dict(write)), write.role == "human_supervisor", write.rules)
    for operation in write.operations:
        authorise(write.role, operation, draft)
        operation.apply(draft)
        draft.finish_operation(operation.op, operation.reason)
    if write.role not in VERIFIERS:
        draft.stored["last_decision"] = draft.revision
    return Memory(draft.stored)


class Tried(dict[str, Any]):
    """A sealed write that brings what it leads to, so that the reducer need not do that again."""

    def __init__(self, memory: Memory, write: Write) -> None:
        """Raises if the write is refused."""
        super().__init__(write.sealed())
        # From the stored form, as a replay will have it.
        self.outcome = commit(memory, unseal(self))
        self.log_before = memory.stored["log"]


@collector_paused()
def reduce(stored: Json, values: Sequence[Any], blobs: Blobs | None = None) -> Json:
    memory = Memory(stored, blobs)
    for value in values:
        if isinstance(value, Tried) and value.log_before is memory.stored["log"]:
            memory = value.outcome
            continue
        write = None
        try:
            write = unseal(value)
            memory = commit(memory, write)
        except (ContractError, InputError) as error:
            memory = _with_refusal(memory, write, str(error))
    return memory.stored


def _with_refusal(memory: Memory, write: Write | None, reason: str) -> Memory:
    log = memory.stored["log"]
    # A write without a stamp has no time of its own, and is dated like the entry before it.
    stamp = Stamp(**dict(write)) if write else UNSTAMPED
    entry = stamp.to_json() | ({"time": log[-1]["time"]} if log and not write else {})
    entry |= {"revision": memory.revision, "operation": "refused", "reason": reason}
    return Memory(memory.stored | {"log": [*log, entry | {"effects": [], "changes": []}]})
