"""A claim with all that a person needs to judge it."""

import numpy as np

from ..memory.claims import Claim, Evidence, Status
from ..memory.dependencies import dependants
from ..memory.geometry import Box
from ..memory.kinds import Kind, kind_of
from ..memory.questions import Question, question_for, statement
from ..memory.record import Record
from ..memory.sightings import sightings
from ..memory.spot_check import SPOT_CHECK
from ..memory.state import Memory

MOST_VIEWS = 6


class Subject(Record):
    id: str
    label: str
    label_claim: str
    tag: str
    """What to write on its box."""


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
    informed: bool
    """Without evidence or a person's word, its belief is only a placeholder."""
    spot_check: bool
    """Whether it is asked in a spot check, for which the agents' opinions should be hidden."""
    corrects: str | None
    """The claim that gets another value when this one is corrected."""
    harmless: tuple[str, ...]
    """The answers that leave the other questions about its subjects as they are."""


class Cards(Record):
    revision: int
    total: int
    cards: tuple[Card, ...]


def card_for(memory: Memory, claim: Claim) -> Card:
    question, evidence = question_for(memory, claim), memory.evidence_for(claim.id)
    return Card(
        claim=claim,
        status=memory.status_of(claim),
        statement=statement(memory, claim),
        question=question,
        subjects=tuple(_subject(memory, claim, key) for key in memory.subjects_of(claim)),
        looks=_looks(memory, claim, question),
        evidence=tuple(evidence),
        dependants=dependants(memory, claim.id),
        informed=claim.locked or any(item.support is not None for item in evidence),
        spot_check=claim.status == "escalated" and claim.reason == SPOT_CHECK,
        corrects=corrected_through(memory, claim),
        harmless=tuple(o for o in question.options if _is_harmless(memory, claim, o)),
    )


def _looks(memory: Memory, claim: Claim, question: Question) -> tuple[Look, ...]:
    """Spread over its frames. Only those are read, since a track may be an hour long."""
    if claim.sightings or not question.boxes:
        found = {seen.frame: seen.boxes for seen in sightings(memory, claim, MOST_VIEWS - 1)}
    else:
        tracks = [memory.entities[key] for key in memory.subjects_of(claim)]
        given = min((t.boxes_between(question.start, question.end) for t in tracks), key=len)
        places = np.linspace(0, len(given) - 1, min(MOST_VIEWS - 1, len(given)), dtype=int)
        frames = {memory.footage.nearest_sample(given[at].frame) for at in places.tolist()}
        found = {
            frame: boxes
            for frame in frames
            if question.start <= frame <= question.end
            and len(boxes := tuple(filter(None, (t.box_at(frame) for t in tracks)))) == len(tracks)
        }
    found[question.frame] = question.boxes
    return tuple(Look(frame=frame, boxes=found[frame]) for frame in sorted(found))


def label_claim_of(memory: Memory, claim: Claim) -> str | None:
    """For a claim that an entity exists."""
    return memory.claim_of("label", claim.about).id if claim.type == "exist" else None


def corrected_through(memory: Memory, claim: Claim) -> str | None:
    """Of a thing that is there but is something else, the label is corrected."""
    return claim.id if memory.allowed_values(claim) else label_claim_of(memory, claim)


def _is_harmless(memory: Memory, claim: Claim, answer: str) -> bool:
    kind = kind_of(claim)
    is_premise = kind.depth < Kind.depth
    return not kind.repair(memory, claim, answer) and (answer == "yes" or not is_premise)


def _subject(memory: Memory, claim: Claim, entity: str) -> Subject:
    label, label_claim = memory.label_of(entity), memory.claim_of("label", entity).id
    # On a question of its label, the tag would suggest the answer.
    tag = entity if label_claim == claim.id else f"{label.replace('_', ' ')} {entity}"
    return Subject(id=entity, label=label, label_claim=label_claim, tag=tag)
