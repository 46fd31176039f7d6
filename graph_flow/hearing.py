"""What the store has learnt enters a session as two writes: a verifier's, and the arbiter's."""

from collections.abc import Sequence

from ..agents.learning.learnt import Learnt
from ..agents.learning.rulings import ROLE, hear
from ..contracts.authority import Role
from ..contracts.reducer import Tried
from ..contracts.writes import Write
from ..memory.state import Memory
from ..storage.store import now
from .settings import Settings


def writes_for(
    head: str | None, memory: Memory, learnt: Learnt, places: Sequence[int], naming: bool
) -> list[tuple[Role, Tried]]:
    """Both pass the contracts, like any node's. There are none while the agents have work left."""
    if memory.unfinished:
        return []
    method = Settings.checked(memory.header.settings).method
    evidence, rulings = hear(memory, method, learnt, places, naming)
    roles: tuple[Role, Role] = ROLE, "arbitration"
    writes = []
    for role, operations in zip(roles, (evidence, rulings), strict=True) if evidence else ():
        write = Write(
            role=role,
            actor=role,
            time=now(),
            model=learnt.embedder if role == ROLE else None,
            checkpoint=head if role == ROLE else None,
            base=memory.revision,
            operations=tuple(operations),
        )
        writes.append((role, tried := Tried(memory, write)))
        memory = tried.outcome
    return writes
