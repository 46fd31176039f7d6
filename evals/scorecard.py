"""What is counted on one case. Every metric is a ratio of these counts, summed over the cases."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations

from ..memory.claims import UNKNOWN_LABEL, Claim
from ..memory.lexicon import plain, predicate
from ..memory.projection import scene_graph
from ..memory.scene import SceneGraph
from ..memory.state import Memory
from .cases import Case, Size, fits
from .judging import Judge
from .matching import identity_errors, match_entities

Ranked = list[tuple[float, bool]]
"""A belief, and whether it was in something true."""


@dataclass
class Scorecard:
    counts: Counter[str] = field(default_factory=Counter)
    ranked: defaultdict[str, Ranked] = field(default_factory=lambda: defaultdict(list))


def judged_claims(judge: Judge, memory: Memory, size: Size) -> list[tuple[Claim, Claim]]:
    """Each claim about objects of this size, as it was built and as it is now."""
    return [
        (first, memory.claims[first.id])
        for first in judge.initial.claims.values()
        if all(
            fits(judge.twins.get(key) or memory.entities[key], size)
            for key in memory.subjects_of(first)
        )
    ]


def score(judge: Judge, memory: Memory, size: Size, asked: int = 0) -> Scorecard:
    card = Scorecard(count_graph(judge.case, scene_graph(memory), size))
    before = count_graph(judge.case, scene_graph(judge.initial), size)
    card.counts["wrong entities at first"] = before["wrong entities"]
    card.counts["wrong entities gone"] = before["wrong entities"] - card.counts["wrong entities"]
    card.counts.update(
        asked=asked, claims=len(memory.claims), keyframes=len(memory.footage.keyframes)
    )
    for first, now in judged_claims(judge, memory, size):
        _count_claim(card, judge, memory, first, now)
        _count_behaviour(card.counts, memory, now)
    return card


def count_graph(case: Case, graph: SceneGraph, size: Size) -> Counter[str]:
    truth = case.truth
    twins = match_entities(graph.entities, truth.entities)
    # As in COCO's own scoring, an entity is of the size of the object that it covers.
    found = [
        e
        for e in graph.entities
        if fits(twins.get(e.id, e), size) and (case.complete or e.id in twins)
    ]
    wanted = {entity.id for entity in truth.entities if fits(entity, size)}
    right = [e for e in found if e.id in twins and plain(e.label) == plain(twins[e.id].label)]
    recalled = {twins[entity.id].id for entity in right}
    covered = {twins[entity.id].id for entity in found if entity.id in twins}

    def end(key: str, ours: bool) -> str | None:
        """Without boxes, two objects with one label cannot be told apart."""
        twin = twins.get(key) if ours else next(e for e in truth.entities if e.id == key)
        if case.has_boxes:
            return twin.id if twin else None
        return next(e for e in (graph if ours else truth).entities if e.id == key).label

    relations = [r for r in truth.relations if {r.subject, r.object} <= wanted]
    ours = [
        (r, (end(r.subject, True), predicate(r.predicate), end(r.object, True)))
        for r in graph.relations
    ]
    relations_found = sum(
        any(
            said == (end(r.subject, False), predicate(r.predicate), end(r.object, False))
            and mine.overlaps(r)
            for mine, said in ours
        )
        for r in relations
    )
    counts = Counter(
        {
            "entities": len(found),
            "right entities": len(right),
            "wrong entities": len(found) - len(right),
            "objects": len(wanted),
            "objects found": len(recalled),
            "entities and objects": len(found) + len(wanted),
            "twice the objects found": 2 * len(recalled),
            "true relations": len(relations),
            "true relations found": relations_found,
            "graph edits": (len(found) - len(right))
            + len(wanted - covered)
            + len(relations)
            - relations_found,
            "graph parts": len(found) + len(wanted) + len(relations) + relations_found,
        }
    )
    if case.has_boxes and (truth.video.frames or 1) > 1:
        splits, merges, seen = identity_errors(graph.entities, truth.entities)
        counts.update({"splits": splits, "merges": merges, "objects tracked": seen})
    return counts


def belief_in_first_value(memory: Memory, first: Claim) -> float:
    """A retired claim keeps its belief, which is the one that an export shows."""
    now = memory.claims[first.id]
    return now.belief if now.value == first.value else 1 - now.belief


def _count_claim(card: Scorecard, judge: Judge, memory: Memory, first: Claim, now: Claim) -> None:
    was_right, counts = judge.is_right(first), card.counts
    if was_right is None:
        return
    stands = memory.status_of(now) != "rejected"
    is_right = stands and judge.is_right(now) is True
    if was_right:
        for name in ("claims", first.type):
            counts[f"right {name}"] += 1
            counts[f"damaged {name}"] += not is_right
    else:
        for name in filter(None, ("claims", first.type, judge.seeded_error(first))):
            counts[f"wrong {name}"] += 1
            counts[f"gone {name}"] += not judge.stands_wrong(memory, now)
            counts[f"put right {name}"] += is_right
    if now.value != first.value and not now.locked and judge.is_right(now) is not None:
        counts[f"rewrites {first.type}"] += 1
        counts[f"right rewrites {first.type}"] += bool(judge.is_right(now))
    belief = 0.0 if memory.is_retired(now) else belief_in_first_value(memory, first)
    card.ranked[first.type].append((belief, was_right))
    if (
        not now.locked
        and not memory.is_retired(now)
        and (verdict := judge.is_right(now)) is not None
    ):
        card.ranked["calibration"].append((now.belief, verdict))
        if stands:
            card.ranked["standing"].append((now.belief, verdict))
    if first.type == "exist":
        label = judge.initial.claim_of("label", first.about)
        whole = was_right and label.value != UNKNOWN_LABEL and bool(judge.is_right(label))
        card.ranked["entity"].append((now.belief * belief_in_first_value(memory, label), whole))
        if first.prior is not None:
            card.ranked["detector"].append((first.prior, whole))


def _count_behaviour(counts: Counter[str], memory: Memory, claim: Claim) -> None:
    evidence = memory.evidence_for(claim.id)
    probes = [item for item in evidence if item.source == "model"]
    counts["probes"] += len(probes)
    counts["invalid probes"] += sum(not item.valid for item in probes)
    status = memory.status_of(claim)
    counts["escalated"] += status == "escalated"
    if not evidence or memory.is_retired(claim):
        return
    verdicts = list({item.role: item.verdict for item in evidence if item.valid}.values())
    pairs = list(combinations(verdicts, 2))
    disputed = {item.verdict for item in evidence} != {1}
    counts["examined"] += 1
    counts["uncertain"] += not any(verdicts)
    counts["role pairs"] += len(pairs)
    counts["agreeing pairs"] += sum(a == b for a, b in pairs)
    counts["disputed"] += disputed
    counts["resolved"] += disputed and status in ("accepted", "rejected") and not claim.locked
