"""Claims in plain words, and escalated claims as questions for a person."""

import re
from collections.abc import Sequence
from operator import itemgetter
from typing import overload

from . import lexicon
from .claims import UNKNOWN_LABEL, Claim, Sighted
from .errors import ConflictError, InputError, listed
from .geometry import Box
from .kinds import kind_of
from .naming import awaiting_names, awaits_name, names_to_offer
from .operations import Accept, LeaveUnnamed, Reject, Rewrite
from .record import Record
from .sightings import shown_sighting
from .state import Memory

WHAT = "-what"
"""Ends the id of the question that follows a "no" to a label."""


class Question(Record):
    id: str
    claim: str
    text: str
    options: tuple[str, ...]
    frame: int
    boxes: tuple[Box, ...]
    """Where its subjects are on that frame."""
    kind: str
    start: int
    end: int
    """The frames that an answer reaches, inclusive."""
    sightings: tuple[Sighted, ...]


def noun(memory: Memory, entity: str) -> str:
    label = memory.label_of(entity)
    return "object" if label == UNKNOWN_LABEL else lexicon.spoken(label)


def _nouns(memory: Memory, claim: Claim) -> list[str]:
    return [f"the {noun(memory, key)} {key}" for key in memory.subjects_of(claim)]


def statement(memory: Memory, claim: Claim, denied: bool = False) -> str:
    verb = " is not " if denied else " is "
    return verb.join(kind_of(claim).wording(memory, claim, _nouns(memory, claim)))


def question_id(claim: Claim) -> str:
    """A rewritten claim asks something else, so an answer to its old question no longer fits."""
    rewritten = f".{claim.rewrites}" if claim.rewrites else ""
    return f"q-{claim.id}{rewritten}" + WHAT * (claim.status == "rejected")


class Queue(Sequence[Claim]):
    """Thousands may wait while only the first is wanted, so a claim is parsed when it is read."""

    def __init__(self, memory: Memory, ids: list[str]) -> None:
        self._memory, self.ids = memory, ids

    @overload
    def __getitem__(self, at: int) -> Claim: ...
    @overload
    def __getitem__(self, at: slice) -> "Queue": ...
    def __getitem__(self, at: int | slice) -> "Claim | Queue":
        if isinstance(at, slice):
            return Queue(self._memory, self.ids[at])
        return self._memory.claims[self.ids[at]]

    def __len__(self) -> int:
        return len(self.ids)


def queue(memory: Memory) -> Queue:
    """The claims that wait for a person, most useful first."""
    if memory.index.queue is None:
        waiting = [row for row in memory.standing_rows() if row["status"] == "escalated"]
        waiting += awaiting_names(memory)
        waiting.sort(key=itemgetter("priority"), reverse=True)
        memory.index.queue = list(map(itemgetter("id"), waiting))
    return Queue(memory, memory.index.queue)


def question_for(memory: Memory, claim: Claim) -> Question:
    seen = shown_sighting(memory, claim)
    text = kind_of(claim).question(memory, claim, _nouns(memory, claim), seen.frame)
    others: Sequence[str] = claim.candidates
    if awaits_name(memory, claim):
        others = names_to_offer(memory, claim)
        subject, refused = kind_of(claim).wording(memory, claim, ())
        text = f"What is {subject}, if not {refused}? Is it {lexicon.with_article(others[0])}?"
    start, end = memory.frames_of(claim)
    subjects = zip(memory.subjects_of(claim), seen.boxes, strict=False)
    return Question(
        id=question_id(claim),
        claim=claim.id,
        text=text,
        options=tuple(dict.fromkeys(["yes", "no", *others])),
        frame=seen.frame,
        boxes=seen.boxes,
        kind=claim.type,
        start=start,
        end=end,
        sightings=claim.sightings
        or tuple(Sighted(entity=key, frame=seen.frame, box=box) for key, box in subjects),
    )


def decision_for(
    memory: Memory, question: str, value: str
) -> Accept | Reject | Rewrite | LeaveUnnamed:
    """What an answer means. Refuses one that is invalid, stale or repeated."""
    claim = _open_claim(memory, question)
    options = question_for(memory, claim).options
    choice = next((o for o in options if lexicon.plain(o) == lexicon.plain(value)), None)
    if choice is None:
        raise InputError(f"{value!r} is not an answer to {question}: choose from {listed(options)}")
    reason = f"answered {choice} to {question}"
    if awaits_name(memory, claim):
        if choice == "no":
            return LeaveUnnamed(claim=claim.id, reason=reason)
        choice = names_to_offer(memory, claim)[0] if choice == "yes" else choice
    elif choice in ("yes", "no"):
        return (Accept if choice == "yes" else Reject)(claim=claim.id, reason=reason)
    return Rewrite(claim=claim.id, value=choice, reason=reason)


def _open_claim(memory: Memory, question: str) -> Claim:
    key = question.removeprefix("q-").removesuffix(WHAT)
    named = [memory.claims[k] for k in (key, key.rpartition(".")[0]) if k in memory.claims]
    if not named and re.fullmatch(r"q-d[0-9a-f]{8}", question):
        raise ConflictError(f"question {question} is not open: its tracks have changed since")
    if not named or not question.startswith("q-"):
        raise InputError(f"there is no question {question!r}")
    for claim in named:
        is_open = memory.status_of(claim) == "escalated" or awaits_name(memory, claim)
        if question_id(claim) == question and is_open:
            return claim
    claim = named[0]
    if memory.is_retired(claim):
        why = "an entity that it asks about was rejected"
    elif claim.locked:
        why = f"it was already answered, and {claim.id} is {claim.status}"
    else:
        why = f"{claim.id} is now {claim.status} as {claim.value!r}"
    raise ConflictError(f"question {question} is not open: {why}")
