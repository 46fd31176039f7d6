"""What lists need of a memory, kept beside it, so that they read none of thousands."""

import sqlite3
from contextlib import suppress
from typing import NamedTuple

from pydantic import ValidationError

from ..memory.claims import Status as ClaimStatus
from ..memory.questions import queue
from ..memory.record import Record
from ..memory.spot_check import SpotCheckResult, expected_errors, spot_check
from ..memory.state import Memory
from ..storage.database import StoreError
from ..storage.store import HEAD, Store

LEADING = 20
SESSIONS_HEAD = f"coalesce(({HEAD.format('sessions.id')}), '')"
WITH_SUMMARIES = "sessions LEFT JOIN summaries ON summaries.session = sessions.id"


class Summary(Record):
    revision: int
    claims: dict[ClaimStatus, int]
    expected_errors: float
    spot_check: SpotCheckResult | None
    warnings: tuple[str, ...]
    unfinished: bool
    """Whether the agents have work left."""
    leading: tuple[tuple[str, float], ...]
    """The first claims of its queue, with their priorities."""


class Kept(NamedTuple):
    summary: Summary | None
    current: bool


def ranked(memory: Memory, most: int | None = None) -> list[tuple[str, float]]:
    return [(key, memory.stored["claims"][key]["priority"]) for key in queue(memory).ids[:most]]


def summarise(memory: Memory) -> Summary:
    return Summary(
        revision=memory.revision,
        claims=memory.status_counts(),
        expected_errors=expected_errors(memory),
        spot_check=spot_check(memory),
        warnings=memory.header.warnings if memory.opened else (),
        unfinished=memory.unfinished,
        leading=tuple(ranked(memory, LEADING)),
    )


NOT_BEGUN = summarise(Memory())


def keep(store: Store, session: str, head: str | None, summary: Summary) -> None:
    """With no `head` it only shows a run's progress. A store that takes no write is still read."""
    if store.database.read_only:
        return
    with suppress(sqlite3.Error, StoreError):
        store.execute(
            """INSERT INTO summaries SELECT id, ?, ?, ?, ? FROM sessions WHERE id = ?
            ON CONFLICT (session) DO UPDATE SET head = excluded.head, summary = excluded.summary,
            questions = excluded.questions, priority = excluded.priority""",
            head,
            summary.claims["escalated"],
            summary.leading[0][1] if summary.leading else 0.0,
            summary.model_dump_json(),
            session,
        )


def kept(store: Store, sessions: list[str]) -> dict[str, Kept]:
    """A session that has been deleted meanwhile is left out."""
    query = f"SELECT id, {SESSIONS_HEAD}, head, summary FROM {WITH_SUMMARIES} WHERE id IN ({{}})"
    found = {}
    for session, head, made_at, text in store.select_for(sessions, query):
        found[session] = Kept(None, False) if head else Kept(NOT_BEGUN, True)
        if head and text:
            with suppress(ValidationError):  # Another release's.
                found[session] = Kept(Summary.model_validate_json(text), head == made_at)
    return found


def outdated(store: Store) -> list[str]:
    """The sessions that have moved since their summary was made."""
    query = f"SELECT id FROM {WITH_SUMMARIES} WHERE coalesce(head, '') <> {SESSIONS_HEAD}"
    return [session for (session,) in store.execute(query)]
