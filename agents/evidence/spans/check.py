"""The check of spans as the temporal verifier runs it: on a new file, and after each edit."""

from collections.abc import Iterator, Sequence

import numpy as np

from ....contracts.authority import Verifier
from ....memory.claims import Claim, Sighted, Source
from ....memory.coverage import Coverage
from ....memory.doubts import doubts_in, proposing
from ....memory.geometry import rounded
from ....memory.operations import Cover, Operation, ProposeClaim, SetSpan
from ....memory.past import standing_entries
from ....memory.provenance import has_field
from ....memory.sampling import Span
from ....memory.scene import Link
from ....memory.state import Memory
from ....video.pictures import View
from ...common.toolkit import Toolkit
from ..check import Check
from ..pairs.stage import Stage
from ..pairs.stored import reach_of, stage_for
from .candidates import candidates
from .chances import ABSENT, APART, SHORTEST_LOOK, SHOWN, Habits, Said

GIVEN, EDITED = 0.1, 0.4
"""The chance that a span is wrong: in a file, and once its tracks have changed under it."""
WORTH_ASKING = 0.2
MOST_REFUSALS = 2
LOOKED_FOR = "relations that start or end at the wrong time"


class SpanCheck(Check):
    kind = "span"

    def inquiry(self, memory: Memory, claim: Claim, views: tuple[View, ...]) -> None:
        return None

    def needs_look(self, role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> bool:
        return False

    def propose(self, role: Verifier, memory: Memory, kit: Toolkit) -> Sequence[Operation]:
        sweep = memory.sweep
        if role != "temporal_consistency" or not (memory.sweeping and sweep and memory.relations):
            return ()
        if not kit.method.check_tracks or memory.footage.frames == 1:
            return ()
        affected = {
            link.id: link
            for link in memory.relations.values()
            if (reach := reach_of(memory, link))[0] <= sweep.end and sweep.start <= reach[1]
        }
        doubts = _doubts(memory, kit, list(affected.values()))
        found: list[tuple[ProposeClaim, Source]] = [(doubt, "geometry") for doubt in doubts]
        operations = proposing(
            memory, role, found, lambda claim: claim.type == self.kind and claim.name in affected
        )
        whole = ((0, memory.footage.frames - 1),)
        coverage = Coverage(check=LOOKED_FOR, spans=whole, note="by the boxes of their two tracks")
        return [*operations, *[Cover(coverage=coverage)] * (coverage not in memory.coverage())]


def _stands(memory: Memory, link: Link) -> bool:
    return memory.status_of(memory.claim_of("rel", link.id)) != "rejected"


def _doubts(memory: Memory, kit: Toolkit, links: list[Link]) -> Iterator[ProposeClaim]:
    wrong, habits = _chances_of_error(memory), None
    refused: dict[str | None, list[Span]] = {}
    for doubt in doubts_in(memory):
        if doubt.type == SpanCheck.kind and doubt.locked and doubt.status == "rejected":
            refused.setdefault(doubt.name, []).append(memory.frames_of(doubt))
    for link in sorted(links, key=lambda link: reach_of(memory, link)):
        earlier = refused.get(link.id, [])
        if not (wrong[link.id] and _stands(memory, link)) or len(earlier) >= MOST_REFUSALS:
            continue
        stage = stage_for(memory, kit.video, link)
        if stage is None or not {link.subject, link.object} <= stage.things.keys():
            continue
        if habits is None or habits.stage is not stage:
            habits = _habits(memory, stage)
        if doubt_ := _doubt(memory, habits, link, wrong[link.id], earlier):
            yield doubt_


def _habits(memory: Memory, stage: Stage) -> Habits:
    links = {link.id: link for key in stage.things for link in memory.relations_of(key)}
    standing = [
        Said(link, memory.claim_of("rel", link.id).value)
        for link in links.values()
        if link.start <= stage.last and stage.first <= link.end and _stands(memory, link)
    ]
    return Habits(stage, standing)


def _chances_of_error(memory: Memory) -> dict[str, float]:
    """A span that the constructor or a person set stands until one of its tracks changes."""
    timed: dict[str, tuple[int, float]] = {}
    redrawn: dict[str, int] = {}
    from_file = memory.header.imported
    for at, entry in enumerate(standing_entries(memory)):
        building = entry["operation"] == "initialise"
        for table, key, _, after in entry["changes"]:
            if table == "entities" and has_field(after, "runs") and not building:
                redrawn[key] = at
            elif table == "relations" and (building or entry["operation"] == "add_relation"):
                timed[key] = at, GIVEN if building and from_file else 0.0
        if entry["operation"] == "set_span":
            moved = entry["effects"][0]
            # What a "no" brings is only a suggestion, which may get a second question.
            confirmed = moved.get("reason") != SetSpan.SUGGESTED
            timed[memory.claims[moved["claim"]].about] = at, 0.0 if confirmed else GIVEN
        from_file = from_file and not building
    chances = {}
    for key, link in memory.relations.items():
        at, chance = timed.get(key, (-1, 0.0))
        edited = max(redrawn.get(link.subject, -1), redrawn.get(link.object, -1)) > at
        chances[key] = max(chance, EDITED * edited)
    return chances


def _doubt(
    memory: Memory, habits: Habits, link: Link, wrong: float, refused: list[Span]
) -> ProposeClaim | None:
    said, stage = Said(link, memory.claim_of("rel", link.id).value), habits.stage

    def indices(span: Span) -> Span:
        start, end = np.clip(span, stage.first, stage.last) - stage.first
        return int(start), int(end)

    # The span that came first still tells how long the relation is.
    now, (start, end) = indices((link.start, link.end)), (refused or [(link.start, link.end)])[0]
    first_given = link.model_copy(update={"start": start, "end": end})
    labelled = stage.frames[habits.labelled]
    clipped = (stage.first == 0 and start <= labelled[0]) or (
        stage.last == memory.footage.frames - 1 and end >= labelled[-1]
    )
    possible = candidates(
        indices((start, end)),
        indices((stage.first, stage.last) if clipped else reach_of(memory, first_given)),
        habits.odds(said, memory.ontology.excluded_by(said.predicate)),
        habits.end_chances(said),
        wrong,
        stage.count(SHORTEST_LOOK),
        clipped,
    ).without([indices(span) for span in refused])
    risk = 1 - possible.chance_of(now)
    twins = [(s.link.start, s.link.end) for s in habits.beside(said) if s.fact == said.fact]
    if risk < WORTH_ASKING or not (best := possible.best(now, [*map(indices, twins)])):
        return None
    suggested = best[0] + stage.first, best[1] + stage.first
    disputed = stage.mask_of([(link.start, link.end)]) ^ stage.mask_of([suggested])
    # Like the boxes at stake of other doubts, but a short relation matters nearly as a long one.
    stake = possible.chance_of(best) * np.sqrt(disputed.sum() * stage.count(1.0))
    repair = SetSpan(relation=link.id, start=suggested[0], end=suggested[1], confirms=False)
    return ProposeClaim(
        kind=SpanCheck.kind,
        name=link.id,
        value=said.predicate,
        start=link.start,
        end=link.end,
        sightings=_sightings(habits, said),
        belief=round(1 - risk, 2),
        risk=round(risk, 2),
        priority=float(f"{stake + risk:.2g}"),
        repairs={"no": (repair,)},
        reason=_reason(habits, said, now, best),
    )


def _sightings(habits: Habits, said: Said) -> tuple[Sighted, ...]:
    """On the frame with both boxes that is nearest to the middle of the span."""
    pair, stage = habits.pair(said), habits.stage
    ends, middle = (pair.subject, pair.object), (said.link.start + said.link.end) // 2 - stage.first

    def nearest(mask: np.ndarray) -> int:
        frames = np.flatnonzero(mask)
        return int(frames[np.abs(frames - middle).argmin()])

    drawn = pair.subject.given & pair.object.given
    found = [nearest(next(m for m in (drawn, pair.both, end.present) if m.any())) for end in ends]
    return tuple(
        Sighted(entity=end.id, frame=stage.first + at, box=rounded(end.sides[:, at]))
        for end, at in zip(ends, found, strict=True)
    )


def _reason(habits: Habits, said: Said, now: Span, best: Span) -> str:
    given, other = (habits.states(said)[start : end + 1] for start, end in (now, best))
    for state, words in ((ABSENT, "one of the two has no box"), (APART, "the boxes are apart")):
        if (share := (given == state).mean()) > (other == state).mean() + 0.1:
            return f"{words} on {share:.0%} of its frames"
    if (share := (other == SHOWN).mean()) > (shown := (given == SHOWN).mean()) + 0.1:
        return f"the tracks show it on {shown:.0%} of its frames, and {share:.0%} of the suggested"
    return "the suggested ends fit the tracks and the file's other relations better"
