"""The doubts that stand in a memory, and how a verifier brings its own up to date."""

import json
from collections.abc import Callable, Iterable

from .claims import SPOT_CHECK, Claim, Evidence, Source
from .coverage import Sweep
from .kinds.span import outdated_span
from .operations import AddEvidence, Operation, ProposeClaim, ScheduleSweep, Withdraw
from .sampling import Span
from .state import Memory


def doubts_in(memory: Memory) -> list[Claim]:
    """Those that a person has answered are `locked`."""
    return [memory.claims[key] for key in memory.catalogue.doubts]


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
    open_ = [c for c in doubts_in(memory) if not c.locked and c.name != SPOT_CHECK and replaces(c)]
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
    touched = {claim.about for claim in claims if claim.type in ("exist", "label")}
    moved = {key: span for key in touched if (span := _frames_changed(before, after, key))}
    doubts = doubts_in(after)
    answered = [c for c in doubts if c.locked and not before.claims.get(c.id, c).locked]
    stale = [
        doubt
        for doubt in doubts
        if not doubt.locked
        and (_outdated(after, doubt, moved) or outdated_span(after, doubt, claims))
    ]
    operations: list[Operation] = []
    if stale:
        operations.append(Withdraw(claims=tuple(c.id for c in stale), reason="its track changed"))
    spans = [*moved.values(), *map(after.frames_of, answered + stale)]
    if spans and after.stored["coverage"]:
        start, end = min(span[0] for span in spans), max(span[1] for span in spans)
        operations.append(ScheduleSweep(sweep=Sweep(start=start, end=end)))
    return operations


def _frames_changed(before: Memory, after: Memory, entity: str) -> Span | None:
    """With the box on either side, since what follows a box is part of what is known of it."""
    track = after.entities[entity]
    if entity not in before.entities or _standing(before, entity) != _standing(after, entity):
        return track.extent
    old, new = (
        {json.dumps(run): run[:2] for run in memory.stored["entities"][entity]["runs"]}
        for memory in (before, after)
    )
    if not (frames := [frame for run in old.keys() ^ new.keys() for frame in (old | new)[run]]):
        return None
    beside = track.count_before(min(frames)) - 1, track.count_before(max(frames) + 1)
    frames += [track.boxes[at].frame for at in beside if 0 <= at < len(track.boxes)]
    return min(frames), max(frames)


def _standing(memory: Memory, entity: str) -> tuple[bool, str]:
    return memory.claim_of("exist", entity).status != "rejected", memory.label_of(entity)


def _outdated(memory: Memory, doubt: Claim, moved: dict[str, Span]) -> bool:
    spans = [moved[key] for key in memory.subjects_of(doubt) if key in moved]
    if spans and doubt.name == SPOT_CHECK:
        # To drop more than must be would leave out the boxes near errors, and flatter the sample.
        shown = doubt.sightings[0]
        stands, _ = _standing(memory, doubt.about)
        return not stands or memory.entities[doubt.about].box_at(shown.frame) != shown.box
    frames = [*memory.frames_of(doubt), *(seen.frame for seen in doubt.sightings)]
    return any(start <= max(frames) and min(frames) <= end for start, end in spans)
