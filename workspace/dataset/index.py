"""An index of every session's claims, so that no figure of the data set opens a session.

It is derived: each session's rows say at which checkpoint they were made, and whoever reads the
index first brings up to date those that have moved.
"""

import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ...backends.asker import Progress
from ...memory.errors import ImpactCycleError
from ...memory.state import Memory
from ...storage.database import Database, StoreError, storable
from ...storage.sqlite import SqliteDatabase
from ...storage.store import Store, short_id
from ..successors import SUPERSEDED
from ..summaries import SESSIONS_HEAD
from .rows import ClaimRow, SessionRow, claim_rows, session_row, touched_by

EDITION = "2:"
"""Begins the stored head. Raise it when rows come to mean something else, to remake them all."""
FOUND = "state IN ('corrected', 'rejected')"
TOTALS = f"""SELECT count(*), count(CASE WHEN state = 'open' THEN 1 END),
    count(CASE WHEN {FOUND} THEN 1 END), coalesce(sum(risk), 0)
    FROM indexed_claims WHERE session = ?"""

Latest = Callable[[str], tuple[str | None, Memory]]
"""A session's last checkpoint, and its memory there."""
Names = Callable[[], dict[str, str]]
"""Each session's video."""


class Behind(NamedTuple):
    """The sessions that the index does not show as they are."""

    unread: int = 0
    """There was no time for them yet."""
    unreadable: tuple[str, ...] = ()
    """Each with the cause."""


def _upsert(table: str, keys: Sequence[str], columns: Sequence[str]) -> str:
    named = [*keys, *columns]
    return f"""INSERT INTO {table} ({", ".join(named)}) VALUES ({", ".join("?" * len(named))})
        ON CONFLICT ({", ".join(keys)})
        DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in columns)}"""


PUT_CLAIM = _upsert("indexed_claims", ("session", "claim"), ClaimRow._fields[1:])
PUT_SESSION = _upsert(
    "indexed_sessions",
    ("session",),
    ("head", *SessionRow._fields, "claims", "open", "found", "expected"),
)


def _storable(values: Sequence[object]) -> list[object]:
    return [storable(value) if isinstance(value, str) else value for value in values]


def keep_index(store: Store, session: str, head: str | None, memory: Memory) -> None:
    """If this fails, the next reader of the index makes up for it."""
    if not store.database.read_only:
        with suppress(sqlite3.Error, StoreError, OSError):
            _write(store.database, session, head, memory)


def _write(database: Database, session: str, head: str | None, memory: Memory) -> None:
    """The session's own row comes last, so an update that is cut short is made again."""
    with database.lock(f"index-{session}", "write", True):
        query = "SELECT head, entries, written FROM indexed_sessions WHERE session = ?"
        made_at, seen, written = next(iter(database.execute(query, session)), ("", 0, ""))
        if made_at == (head := EDITION + (head or "")):
            return
        entries = memory.entries
        goes_on = made_at.startswith(EDITION) and 0 < seen <= len(entries)
        if goes_on and entries[seen - 1]["time"] == written:
            keys = touched_by(memory, entries[seen:])
        else:
            database.execute("DELETE FROM indexed_sessions WHERE session = ?", session)
            database.execute("DELETE FROM indexed_claims WHERE session = ?", session)
            keys = set(memory.claims)
        if gone := [(session, key) for key in keys if key not in memory.claims]:
            database.execute_many(
                "DELETE FROM indexed_claims WHERE session = ? AND claim = ?", gone
            )
        if rows := claim_rows(memory, keys):
            database.execute_many(PUT_CLAIM, (_storable((session, *row)) for row in rows))
        (totals,) = database.execute(TOTALS, session)
        database.execute(PUT_SESSION, *_storable((session, head, *session_row(memory), *totals)))


class Index:
    def __init__(self, store: Store, latest: Latest, names: Names, progress: Progress) -> None:
        self._store, self._latest, self._progress = store, latest, progress
        self._database, self.names = store.database, names
        self._scratch: TemporaryDirectory[str] | None = None

    def select(self, query: str, *values: object) -> list[Any]:
        return self._database.execute(query, *_storable(values))

    def catch_up(self, seconds: float | None = None) -> Behind:
        """Superseded sessions are left out, as they are of the one queue."""
        live = f"SELECT id, {SESSIONS_HEAD} FROM sessions WHERE id NOT IN ({SUPERSEDED})"
        indexed = dict(self.select("SELECT session, head FROM indexed_sessions"))
        heads = dict(self._store.execute(live))
        stale = [id for id, head in heads.items() if indexed.get(id) != EDITION + head]
        gone = [(id,) for id in indexed.keys() - heads.keys()]
        if (stale or gone) and self._database.read_only:
            self._scratch = TemporaryDirectory()
            self._database = SqliteDatabase(Path(self._scratch.name))
            return self.catch_up(seconds)
        for table in ("indexed_claims", "indexed_sessions") if gone else ():
            self._database.execute_many(f"DELETE FROM {table} WHERE session = ?", gone)
        began, unreadable = time.monotonic(), []
        for done, id in enumerate(stale, 1):
            unreadable += self._read(id)
            if (spent := time.monotonic() - began) > 1:
                self._progress("Indexing the sessions", done, len(stale))
            if seconds is not None and spent > seconds:
                return Behind(len(stale) - done, tuple(unreadable))
        return Behind(0, tuple(unreadable))

    def _read(self, id: str) -> list[str]:
        """One session with claims of an unknown kind must not cost the report of all others."""
        try:
            _write(self._database, id, *self._latest(id))
        except StoreError:
            raise
        except ImpactCycleError as error:
            return [f"{short_id(id)}: {error}"] if self._store.has(id) else []
        return []
