"""The doubts that stand in a memory, and how a verifier brings its own up to date."""

from collections.abc import Callable, Iterable

from .claims import Claim, Evidence, Source
from .coverage import Sweep
from .operations import AddEvidence, Operation, ProposeClaim, ScheduleSweep, Withdraw
from .state import Memory


def doubts_in(memory: Memory) -> list[Claim]:
    """Those that a person has answered are `locked`."""
    return [
        memory.claims[key] for key, row in memory.stored["claims"].items() if "sightings" in row
    ]


def answer_to(doubt: Claim) -> str:
    if doubt.status == "rejected":
        return "no"
    return doubt.value if doubt.value in doubt.candidates else "yes"


def proposing(
    memory: Memory,
    role: str,
    found: Iterable[tuple[ProposeClaim, Source]],
    replaces: Callable[[Claim], bool],
) -> list[Operation]:
    """These become the open doubts among those that `replaces` picks. Only changes are written."""
    proposals = {proposal.claim: (proposal, source) for proposal, source in found}
    open_ = [claim for claim in doubts_in(memory) if not claim.locked and replaces(claim)]
    stale = tuple(claim.id for claim in open_ if claim.id not in proposals)
    operations: list[Operation] = [Withdraw(claims=stale, reason="no longer in doubt")] * bool(
        stale
    )
    for key, (proposal, source) in proposals.items():
        known = memory.claims.get(key)
        if known and (known.locked or _says_the_same(memory, known, proposal)):
            continue
        evidence = Evidence(
            role=role,
            claim=key,
            value=proposal.value,
            verdict=1 if proposal.belief > 0.5 else -1,
            confidence=max(proposal.belief, 1 - proposal.belief),
            support=proposal.belief,
            reason=proposal.reason,
            frames=tuple(dict.fromkeys(seen.frame for seen in proposal.sightings)),
            source=source,
        )
        operations += [proposal] if known else [proposal, AddEvidence(evidence=evidence)]
    return operations


def _says_the_same(memory: Memory, claim: Claim, proposal: ProposeClaim) -> bool:
    repairs = proposal.model_dump(mode="json", include={"repairs"})["repairs"]
    chances = proposal.belief, proposal.risk, proposal.priority
    return (claim.belief, claim.risk, claim.priority) == chances and memory.repairs_of(
        claim
    ) == repairs


def sweep_after(before: Memory, after: Memory, changed: Iterable[str]) -> list[Operation]:
    """What an edit means for the doubts: none keeps a repair that was made for other boxes."""
    claims = [after.claims[key] for key in changed]
    moved = {claim.about for claim in claims if claim.type in ("exist", "label")}
    doubts = doubts_in(after)
    answered = [c for c in doubts if c.locked and not before.claims.get(c.id, c).locked]
    stale = tuple(c.id for c in doubts if not c.locked and moved & set(after.subjects_of(c)))
    operations: list[Operation] = [Withdraw(claims=stale, reason="its track changed")] * bool(stale)
    if after.stored["coverage"] and (moved or answered):
        entities = moved.union(*map(after.subjects_of, answered))
        spans = [after.frames_of(claim) for claim in answered] + [
            extent
            for memory in (before, after)
            for key in moved & memory.entities.keys()
            if (extent := memory.entities[key].extent)
        ]
        if spans:
            start, end = min(span[0] for span in spans), max(span[1] for span in spans)
            sweep = Sweep(start=start, end=end, entities=tuple(sorted(entities)))
            operations.append(ScheduleSweep(sweep=sweep))
    return operations
