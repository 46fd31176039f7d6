"""The routes that span sessions: their list, and one queue of all their questions."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query

from ..memory.errors import InputError
from ..memory.record import Record
from ..workspace import listing
from ..workspace.status import Status
from .api import TheDesk
from .cards import Card, card_for

router = APIRouter(prefix="/api")


class SessionCard(Card):
    session: str
    revision: int


class SessionCards(Record):
    total: int
    sessions: int
    """How many have open questions."""
    cards: tuple[SessionCard, ...]


@router.get("/sessions")
def list_sessions(
    desk: TheDesk,
    limit: Annotated[int | None, Query(ge=1, le=10**9)] = None,
    search: Annotated[str, Query(description="A part of the video's name, or of the id.")] = "",
) -> list[Status]:
    """The newest first."""
    rows = listing.search(desk.store, search, limit)
    return [desk.as_seen_here(s) for s in listing.statuses(desk.store, rows, desk.session)]


@router.get("/questions")
def all_questions(
    desk: TheDesk,
    limit: Annotated[int, Query(ge=0, le=50)] = 12,
    first: Annotated[str | None, Query(description="SESSION/CLAIM to put first, if open.")] = None,
    skipped: Annotated[tuple[str, ...], Query(description="Each SESSION/CLAIM to put last.")] = (),
) -> SessionCards:
    """The open questions of every session, the most useful first."""
    waiting = listing.waiting(desk.store, limit, [_asked(key) for key in skipped], desk.session)
    cards = []
    for session, key in dict.fromkeys([*([_asked(first)] if first else []), *waiting.first]):
        with suppress(InputError):  # It has gone meanwhile.
            memory = desk.session(session).memory
            if (card := card_for(memory, memory.claims.named(key))).status == "escalated":
                cards.append(SessionCard(**dict(card), session=session, revision=memory.revision))
    return SessionCards(
        total=waiting.questions, sessions=waiting.sessions, cards=tuple(cards[:limit])
    )


def _asked(key: str) -> listing.Asked:
    session, _, claim = key.partition("/")
    return session, claim
