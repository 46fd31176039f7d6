"""Which claims are the agents' present business."""

from itertools import groupby

from ...memory.claims import Claim
from ...memory.state import Memory
from ..method import Method


def window_of(memory: Memory, frame: int, method: Method) -> int:
    return memory.footage.window_of(frame, method.window_seconds) if method.window_seconds else 0


def current_batch(memory: Memory, method: Method) -> list[Claim]:
    """The due claims of the earliest window that has any. Verifiers and arbiter see the same."""
    for _, claims in groupby(memory.due_by_start(), lambda c: window_of(memory, c.start, method)):
        return [memory.claims[key] for key in memory.in_order(claim.id for claim in claims)]
    return []


def first_tier(memory: Memory, method: Method) -> list[Claim]:
    """The claims of the batch that the verifiers' own models are to look at."""
    return [claim for claim in current_batch(memory, method) if not claim.referred]


def looks_taken(memory: Memory, claim: Claim, role: str) -> int:
    """How often a role put this claim to a model in earlier rounds, so as to bring a new view."""
    earlier = (item for item in memory.evidence_for(claim.id) if item.round < claim.due)
    return sum(item.role == role and item.source == "model" for item in earlier)
