"""A claim with all that a person needs to judge it."""

from ..memory.claims import SPOT_CHECK, Claim, Evidence, Status
from ..memory.dependencies import dependants
from ..memory.kinds import Kind, kind_of
from ..memory.kinds.span import suggested_span
from ..memory.questions import Question, question_for, statement
from ..memory.record import Record
from ..memory.state import Memory
from .looks import Look, looks_at


class Subject(Record):
    id: str
    label: str
    label_claim: str
    tag: str
    """What to write on its box."""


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
    suggested_span: tuple[int, int] | None
    """What a "no" to a `span` question gives the relation."""
    harmless: tuple[str, ...]
    """The answers that leave the other questions about its subjects as they are."""
    followed_up: tuple[str, ...]
    """The answers after which a further question is asked about the same claim."""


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
        looks=looks_at(memory, claim, question),
        evidence=tuple(evidence),
        dependants=dependants(memory, claim.id),
        informed=claim.locked or any(item.support is not None for item in evidence),
        spot_check=claim.sampled or (claim.status, claim.name) == ("escalated", SPOT_CHECK),
        corrects=corrected_through(memory, claim),
        suggested_span=suggested_span(memory, claim),
        followed_up=("no",) if (claim.type, claim.status) == ("label", "escalated") else (),
        harmless=tuple(o for o in question.options if _is_harmless(memory, claim, o)),
    )


def label_claim_of(memory: Memory, claim: Claim) -> str | None:
    """For a claim that an entity exists."""
    return memory.claim_of("label", claim.about).id if claim.type == "exist" else None


def corrected_through(memory: Memory, claim: Claim) -> str | None:
    """Of a thing that is there but is something else, the label is corrected."""
    return (
        claim.id
        if memory.allowed_values(claim) and not claim.sightings
        else label_claim_of(memory, claim)
    )


def _is_harmless(memory: Memory, claim: Claim, answer: str) -> bool:
    kind = kind_of(claim)
    if kind.depth < Kind.depth:  # Other claims rest on it.
        return answer == "yes" and claim.status != "rejected"
    return not kind.repair(memory, claim, answer)


def _subject(memory: Memory, claim: Claim, entity: str) -> Subject:
    label, label_claim = memory.label_of(entity), memory.claim_of("label", entity).id
    # On a question of its label, the tag would suggest the answer.
    tag = entity if label_claim == claim.id else f"{label.replace('_', ' ')} {entity}"
    return Subject(id=entity, label=label, label_claim=label_claim, tag=tag)
