"""What the three verifiers do alike, whatever the kind of claim."""

from collections.abc import Iterable, Sequence

from ...backends.asker import Asker
from ...backends.protocols import Answer
from ...contracts.authority import Verifier
from ...memory.claims import Claim, Evidence
from ...memory.operations import AddEvidence, Operation
from ...memory.state import Memory
from ..common.toolkit import Toolkit
from .check import Inquiry
from .recording import evidence
from .registry import check_of, checks

KEPT_ALTERNATIVES = 5


def most_doubtful_first(claims: Iterable[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: (-check_of(claim).stakes, claim.belief))


def from_sources(
    role: Verifier, memory: Memory, kit: Toolkit, claims: Iterable[Claim]
) -> list[Evidence]:
    """All that is known without the vision model, which is the paper's only source."""
    if kit.method.fusion == "votes":
        return []
    return [
        item
        for claim in claims
        for source in check_of(claim).sources.get(role, ())
        if (item := source(role, memory, kit, claim))
    ]


def from_model(
    role: Verifier, asker: Asker, inquiries: Sequence[Inquiry], task: str
) -> list[tuple[Answer, Evidence]]:
    answers = asker.ask([inquiry.probe for inquiry in inquiries], task)
    return [
        (answers[inquiry.probe], _read(role, inquiry, answers[inquiry.probe], asker.model.name))
        for inquiry in inquiries
    ]


def report(
    role: Verifier, memory: Memory, kit: Toolkit, found: Iterable[Evidence]
) -> list[Operation]:
    """A verifier's write: its evidence, and the claims that its checks propose."""
    proposing = checks() if kit.method.fusion == "calibrated" else ()
    proposed = (operation for check in proposing for operation in check.propose(role, memory, kit))
    return [*(AddEvidence(evidence=item) for item in found), *proposed]


def _read(role: Verifier, inquiry: Inquiry, answer: Answer, model: str) -> Evidence:
    claim, check = inquiry.claim, check_of(inquiry.claim)
    frames = tuple(view.frame for view in inquiry.probe.views)
    if answer.failure or not answer.scores:
        reason = f"the probe failed: {answer.failure}" if answer.failure else "cannot tell"
        valid = not answer.failure
        return evidence(role, claim, None, reason, frames=frames, model=model, valid=valid)
    chances = {claim.value: 0.0}
    for option, value in inquiry.values.items():
        if option in answer.scores:
            chances[value] = min(chances.get(value, 0) + answer.scores[option], 1)
    rivals = sorted(chances.keys() - {claim.value}, key=lambda value: (-chances[value], value))
    chances = check.interpret(chances, claim, answer)
    support, kept = chances[claim.value], {v: chances[v] for v in rivals[:KEPT_ALTERNATIVES]}
    reason = check.reason(inquiry, support, kept)
    return evidence(role, claim, support, reason, kept, frames, model=model)
