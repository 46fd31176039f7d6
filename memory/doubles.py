"""Edits that would make the graph say one thing twice."""

from collections.abc import Sequence

from .claims import Claim
from .errors import InputError
from .operations import Merge, Operation, Swap, Unlock
from .scene import Link
from .state import Memory


def refuse_doubles(
    before: Memory, after: Memory, operations: Sequence[Operation], changed: Sequence[str]
) -> None:
    """No part of `apply`, so that what release 1 allowed still replays."""
    # An unlock changes no claim's meaning, yet would let the agents accept it.
    unlocked = [operation.claim for operation in operations if isinstance(operation, Unlock)]
    for claim in (after.claims[key] for key in [*changed, *unlocked]):
        if claim.type == "exist" and claim.about in before.entities:
            into = before.merged_into(claim.about)
            if into and (claim.status != "rejected" or not claim.locked):
                raise InputError(
                    f"{claim.about} was merged into {into}, which has its boxes: undo the merge, "
                    f"or split {into}"
                )
        elif claim.type == "rel" and not any(isinstance(op, Merge | Swap) for op in operations):
            known = before.claims.get(claim.id)
            already = {link.id for link in _twins(before, known)} if known else set()
            for link in _twins(after, claim):
                if link.id not in already and link.id in before.relations:
                    raise InputError(
                        f"relation {link.id} already says that, on frames {link.start} to "
                        f"{link.end}: change its span, or reject one of the two"
                    )


def _twins(memory: Memory, claim: Claim) -> list[Link]:
    link = memory.relations[claim.about]
    return [
        other
        for other in memory.relations_between(link.subject, link.object)
        if other.id != link.id and other.overlaps(link)
        if (said := memory.claim_of("rel", other.id)).value == claim.value
        and "rejected" not in (said.status, claim.status)
    ]
