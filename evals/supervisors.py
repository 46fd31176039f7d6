"""Simulated supervisors, who answer from the ground truth."""

from collections.abc import Container, Sequence
from random import Random

from ..memory.claims import Claim
from ..memory.kinds import kind_of
from ..memory.lexicon import plain
from ..memory.operations import Accept, Reject, Rewrite
from ..memory.questions import queue
from ..workspace import Session
from .judging import Judge

ERROR_RATES = {"oracle": 0.0, "fallible": 0.1}


def supervise(
    sessions: Sequence[tuple[Session, Judge]],
    name: str,
    questions: int,
    seed: int,
    kinds: Container[str] | None = None,
) -> list[int]:
    """Answer the most useful questions of all the sessions. Gives how many each was asked.

    A question that the labels cannot answer is skipped, and still counts as asked. With
    `kinds`, no other kind of question is put at all.
    """
    random = Random(seed)
    asked: list[set[str]] = [set() for _ in sessions]

    def first_open(index: int) -> Claim | None:
        waiting = queue(sessions[index][0].memory)
        wanted = (claim for claim in waiting if kinds is None or claim.type in kinds)
        return next((claim for claim in wanted if claim.id not in asked[index]), None)

    heads = [first_open(index) for index in range(len(sessions))]
    for _ in range(questions):
        waiting = [(claim.priority, -index, claim) for index, claim in enumerate(heads) if claim]
        if not waiting:
            break
        _, negated, claim = max(waiting, key=lambda item: item[:2])
        session, judge = sessions[-negated]
        asked[-negated].add(claim.id)
        if decision := _decide(session, judge, claim, random.random() < ERROR_RATES[name]):
            session.apply(decision, supervisor=name)
        heads[-negated] = first_open(-negated)
    return [len(claims) for claims in asked]


def _decide(
    session: Session, judge: Judge, claim: Claim, errs: bool
) -> Accept | Reject | Rewrite | None:
    right = judge.is_right(claim)
    if right is None:
        return None
    if right != errs:
        return Accept(claim=claim.id)
    true = set(map(plain, judge.right_values(claim) or ()))
    values = [value for value in session.memory.allowed_values(claim) if plain(value) in true]
    if values and not errs and kind_of(claim).single_valued:
        return Rewrite(claim=claim.id, value=values[0])
    return Reject(claim=claim.id)
