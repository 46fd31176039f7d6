"""A claim with all that a person needs to judge it."""

from collections.abc import Collection

from ..memory.claims import Claim, Evidence, Status
from ..memory.dependencies import dependants
from ..memory.geometry import Box
from ..memory.questions import Question, question_for, queue, statement
from ..memory.record import Record
from ..memory.sightings import sightings
from ..memory.state import Memory

MOST_VIEWS = 6


class Subject(Record):
    id: str
    label: str
    label_claim: str


class Look(Record):
    frame: int
    boxes: tuple[Box, ...]


class Card(Record):
    claim: Claim
    status: Status
    """Rejected, too, if an entity that it speaks of is."""
    statement: str
    question: Question
    subjects: tuple[Subject, ...]
    looks: tuple[Look, ...]
    """Frames that show it, in order of time. The question's own is among them."""
    evidence: tuple[Evidence, ...]
    dependants: int


class Cards(Record):
    revision: int
    total: int
    cards: tuple[Card, ...]


def card_for(memory: Memory, claim: Claim) -> Card:
    best, *others = sightings(memory, claim)
    others.sort(key=lambda seen: seen.frame)
    if len(others) >= MOST_VIEWS:
        steps = MOST_VIEWS - 2
        others = [others[at * (len(others) - 1) // steps] for at in range(steps + 1)]
    return Card(
        claim=claim,
        status=memory.status_of(claim),
        statement=statement(memory, claim),
        question=question_for(memory, claim),
        subjects=tuple(
            Subject(
                id=key, label=memory.label_of(key), label_claim=memory.claim_of("label", key).id
            )
            for key in memory.subjects_of(claim)
        ),
        looks=tuple(
            Look(frame=seen.frame, boxes=seen.boxes)
            for seen in sorted([best, *others], key=lambda seen: seen.frame)
        ),
        evidence=tuple(memory.evidence_for(claim.id)),
        dependants=dependants(memory, claim.id),
    )


def next_cards(memory: Memory, limit: int, first: str | None, skipped: Collection[str]) -> Cards:
    """What the agents are checking again comes late, since they may yet settle it."""
    rows, waiting = memory.stored["claims"], queue(memory).ids
    turn = {key: at for at, key in enumerate(skipped, 1)}
    order = sorted(waiting, key=lambda key: (key != first, turn.get(key, 0), rows[key]["due"] > 0))
    return Cards(
        revision=memory.revision,
        total=len(waiting),
        cards=tuple(card_for(memory, memory.claims[key]) for key in order[:limit]),
    )
