"""What lists need of a memory, kept beside it, so that they read none of thousands."""

import sqlite3
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from pydantic import ValidationError

from ..memory.box_sample import box_check
from ..memory.claims import Status as ClaimStatus
from ..memory.coverage import Coverage
from ..memory.errors import listed
from ..memory.naming import unnamed_entities
from ..memory.questions import queue
from ..memory.record import Record
from ..memory.spot_check import SpotCheckResult, expected_errors, spot_check
from ..memory.state import Memory
from ..storage.database import StoreError
from ..storage.store import HEAD, Store

LEADING = 20
GAVE_UP = "nothing is settled: the agents decided no claim, and found none worth a question"
NOBODY_LOOKED = "the backend is none and there are no annotations, so nothing looked for objects"
SESSIONS_HEAD = f"coalesce(({HEAD.format('sessions.id')}), '')"
WITH_SUMMARIES = "sessions LEFT JOIN summaries ON summaries.session = sessions.id"


class Summary(Record):
    revision: int
    claims: dict[ClaimStatus, int]
    questions: int
    expected_errors: float
    spot_check: SpotCheckResult | None
    box_check: SpotCheckResult | None = None
    coverage: tuple[Coverage, ...]
    warnings: tuple[str, ...]
    unfinished: bool
    """Whether the agents have work left."""
    set_back: bool
    """Whether a roll-back has left it with nothing settled."""
    leading: tuple[tuple[str, float], ...]
    """The first claims of its queue, with their priorities."""


class Kept(NamedTuple):
    summary: Summary | None
    current: bool


def ranked(memory: Memory, most: int | None = None) -> list[tuple[str, float]]:
    return [(key, memory.stored["claims"][key]["priority"]) for key in queue(memory).ids[:most]]


def summarise(memory: Memory) -> Summary:
    claims, unfinished = memory.status_counts(), memory.unfinished
    unsettled = not unfinished and claims["unverified"] == len(memory.claims)
    set_back = unsettled and _was_set_back(memory)
    warnings = list(memory.header.warnings) if memory.opened else []
    if unsettled and not set_back:
        if memory.claims:
            warnings.append(GAVE_UP)
        elif memory.header.settings["backend"] == "none" and not memory.header.imported:
            warnings.append(NOBODY_LOOKED)
    if unnamed := unnamed_entities(memory):
        warnings.append(f"no label fits {listed(unnamed)}: exports call that `unknown`")
    return Summary(
        revision=memory.revision,
        claims=claims,
        questions=len(queue(memory)),
        expected_errors=expected_errors(memory),
        spot_check=spot_check(memory),
        box_check=box_check(memory),
        coverage=tuple(memory.coverage()),
        warnings=tuple(warnings),
        unfinished=unfinished,
        set_back=set_back,
        leading=tuple(ranked(memory, LEADING)),
    )


def _was_set_back(memory: Memory) -> bool:
    """Not if the arbiter had the last word, or if the video never showed anything."""
    since = takewhile(lambda entry: entry["role"] != "arbitration", reversed(memory.entries))
    if not any(entry["operation"] in ("rollback", "undo") for entry in since):
        return False
    made = (e["changes"] for e in memory.entries if e["role"] == "memory_constructor")
    return any(table == "claims" for changes in made for table, *_ in changes)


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
            summary.questions,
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
