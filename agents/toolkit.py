"""What an agent is given beside the memory, and which claims are its present business."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..backends.asker import Asker
from ..memory.claims import Claim
from ..memory.operations import Operation
from ..memory.state import Memory
from .method import Method


@dataclass(frozen=True)
class Toolkit:
    method: Method
    asker: Asker | None
    """None when the session runs without a model."""


Agent = Callable[[Memory, Toolkit], Sequence[Operation]]


def window_of(memory: Memory, frame: int, method: Method) -> int:
    return memory.footage.window_of(frame, method.window_seconds) if method.window_seconds else 0


def current_batch(memory: Memory, method: Method) -> list[Claim]:
    """The due claims of the earliest window that has any. Verifiers and arbiter see the same."""
    due = [(window_of(memory, claim.start, method), claim) for claim in memory.due_claims()]
    earliest = min((window for window, _ in due), default=0)
    return [claim for window, claim in due if window == earliest]


def looks_taken(memory: Memory, claim: Claim, role: str) -> int:
    """How often a role put this claim to a model in earlier rounds, so as to bring a new view."""
    earlier = (item for item in memory.evidence_for(claim.id) if item.round < claim.due)
    return sum(item.role == role and item.source == "model" for item in earlier)
