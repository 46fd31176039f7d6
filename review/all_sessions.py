"""The routes that span sessions: their list, and one queue of all their questions."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from ..memory.errors import InputError
from ..memory.questions import queue
from ..memory.record import Record
from ..workspace import Asked, Refusal, Status, Workspace, short_id
from .cards import Card, card_for
from .parameters import Sent, TheWorkspace

router = APIRouter(prefix="/api")
IN_HAND = 4

Limit = Annotated[int | None, Query(ge=1, le=10**9)]
Search = Annotated[str, Query(description="A part of the video's name, or of the id.")]


class ListedSession(Record):
    status: Status
    name: str
    """The video's, with as many folders as tell it from the others."""
    short_id: str


class Listing(Record):
    sessions: tuple[ListedSession, ...]
    refusals: tuple[Refusal, ...]
    questions: int
    waiting: int
    """How many sessions have open questions."""


class Dismissal(Sent):
    file: str


class SessionCard(Card):
    session: str
    revision: int


class SessionCards(Record):
    total: int
    sessions: int
    """How many have open questions."""
    cards: tuple[SessionCard, ...]


class Hand(SessionCards):
    with_others: int
    """How many of the open questions are lent to other reviewers."""


class Borrower(Sent):
    reviewer: str = Field(min_length=1, max_length=100, description="Any id of their own.")


class Borrowing(Borrower):
    """Questions are named as SESSION/CLAIM."""

    session: str | None = Field(description="The only one to take questions from.")
    first: str | None = Field(description="The one on screen. It comes first if it is open.")
    skipped: tuple[str, ...] = Field((), max_length=1000)
    answering: tuple[str, ...] = Field(
        (), max_length=1000, description="Their answers are on the way: lent still, but not given."
    )


@router.get("/sessions")
def list_sessions(
    workspace: TheWorkspace, limit: Limit = None, search: Search = ""
) -> list[Status]:
    """The newest first."""
    return workspace.statuses(search, limit)


@router.get("/listing")
def listing(workspace: TheWorkspace, limit: Limit = None, search: Search = "") -> Listing:
    """The sessions, the newest first, and the files that a batch refused."""
    statuses, names, waiting = (
        workspace.statuses(search, limit),
        workspace.names(),
        workspace.queue(0),
    )
    return Listing(
        sessions=tuple(
            ListedSession(
                status=s, name=names.get(s.session, s.video), short_id=short_id(s.session)
            )
            for s in statuses
        ),
        refusals=tuple(r for r in workspace.refusals() if search.casefold() in r.file.casefold()),
        questions=waiting.total,
        waiting=waiting.sessions,
    )


@router.post("/refusals/dismiss")
def dismiss(workspace: TheWorkspace, sent: Dismissal) -> None:
    """Take a refused file off the list."""
    workspace.dismiss(sent.file)


@router.get("/questions")
def all_questions(
    workspace: TheWorkspace,
    limit: Annotated[int, Query(ge=0, le=50)] = 12,
    first: Annotated[str | None, Query(description="SESSION/CLAIM to put first, if open.")] = None,
    skipped: Annotated[tuple[str, ...], Query(description="Each SESSION/CLAIM to put last.")] = (),
) -> SessionCards:
    """The open questions of every session, the most useful first."""
    wanted = _asked(first) if first else None
    found = workspace.queue(limit, first=wanted, skipped=[*map(_asked, skipped)])
    cards = tuple(_open_cards(workspace, found.first))
    return SessionCards(total=found.total, sessions=found.sessions, cards=cards)


@router.post("/loans")
def borrow(workspace: TheWorkspace, sent: Borrowing) -> Hand:
    """A few questions that no other reviewer is given for the next minute. Call again to renew."""
    first, answering = _asked(sent.first) if sent.first else None, {*map(_asked, sent.answering)}
    found = workspace.queue(
        IN_HAND + len(answering),
        first=first,
        skipped=[*map(_asked, sent.skipped)],
        reviewer=sent.reviewer,
        session=sent.session,
    )
    # The one on screen stays there even if its loan has lapsed, and another has it now.
    wanted = dict.fromkeys([first, *found.first] if first else found.first)
    return Hand(
        total=found.total - len(answering.intersection(found.first)),
        sessions=found.sessions,
        with_others=found.with_others,
        cards=tuple(_open_cards(workspace, (a for a in wanted if a not in answering))),
    )


@router.post("/loans/return")
def give_back(workspace: TheWorkspace, sent: Borrower) -> None:
    workspace.give_back(sent.reviewer)


def _asked(key: str) -> Asked:
    session, _, claim = key.partition("/")
    return Asked(session, claim)


def _open_cards(workspace: Workspace, wanted: Iterable[Asked]) -> Iterator[SessionCard]:
    for session, claim in wanted:
        with suppress(InputError):  # It has gone meanwhile.
            memory = workspace.session(session).memory
            if claim in queue(memory).ids:
                card = card_for(memory, memory.claims[claim])
                yield SessionCard(**dict(card), session=session, revision=memory.revision)
