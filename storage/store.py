"""The store: the sessions, their usage and their working copies, on either database."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from glob import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from langgraph.checkpoint.base import BaseCheckpointSaver
from platformdirs import user_data_path

from ..backends.usage import Usage
from ..memory.errors import ConflictError, ImpactCycleError, InputError
from ..memory.record import Json, Record
from .address import postgres_url
from .blob_table import fetch_blobs, keep_blobs
from .database import OF_A_SESSION, Database, Lock, LockName, StoreError, select_among, storable
from .migrations import bring_up_to_date
from .sqlite import FULL, SqliteDatabase

SHORTEST_PREFIX = 4
HEAD = "SELECT max(checkpoint_id) FROM checkpoints WHERE checkpoint_ns = '' AND thread_id = {}"


class SessionRow(Record):
    id: str
    created: str
    request: Json
    """The video, graph and settings it began with, in case it dies before its first write."""
    error: str | None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def short_id(session: str) -> str:
    """Our ids are random from the start. Studio's begin with the time, which neighbours share."""
    uuid_version = session[14:15]
    return session[:8] if uuid_version in ("4", "5") else session


def _open(location: str) -> Database:
    if (url := postgres_url(location)) is None:
        return SqliteDatabase(Path(location).expanduser().resolve())
    try:
        from .postgres.database import PostgresDatabase
    except ImportError as error:
        raise InputError(
            f"a PostgreSQL store needs {error.name or 'psycopg'}: install impact-cycle with its "
            "`postgres` extra (pip install '.[postgres]' in the checkout)"
        ) from None
    return PostgresDatabase(url)


class Store:
    def __init__(self, location: str | Path | None = None) -> None:
        usual = os.environ.get("IMPACT_CYCLE_STORE") or user_data_path("impact-cycle")
        self.database = _open(str(location or usual))
        try:
            bring_up_to_date(self.database)
        except sqlite3.Error as error:
            assert isinstance(self.database, SqliteDatabase)
            self.database.only_read_after(error)
        self.folder = self.database.folder
        self.cache = Path(os.environ.get("IMPACT_CYCLE_CACHE") or self.database.cache)

    @classmethod
    def at(cls, place: "Store | str | Path | None") -> "Store":
        return place if isinstance(place, Store) else cls(place)

    @property
    def shared(self) -> bool:
        """Whether other machines may use it, and so whether it has a queue for workers."""
        return self.database.dialect == "postgres"

    @property
    def _sqlite(self) -> SqliteDatabase | None:
        return self.database if isinstance(self.database, SqliteDatabase) else None

    def require_shared(self) -> None:
        if not self.shared:
            raise InputError(
                "workers need a store that they can share: give --store postgresql://USER@HOST/"
                "NAME. With a folder as the store, `batch` does the work itself"
            )

    def require_writable(self) -> None:
        if self.database.read_only and self._sqlite and self._sqlite.full:
            raise ImpactCycleError(f"the store {self.database.name} cannot be written to: {FULL}")
        if self.database.read_only:
            raise ImpactCycleError(
                f"the store {self.database.name} is read-only: to change it, copy it to a place "
                "that can be written to"
            )

    def execute(self, statement: str, *values: object) -> list[Any]:
        return self.database.execute(
            statement, *(storable(value) if isinstance(value, str) else value for value in values)
        )

    def checkpointer(self) -> AbstractContextManager[BaseCheckpointSaver[str]]:
        return self.database.checkpointer()

    def head(self, session: str) -> str | None:
        """The id of a session's latest checkpoint."""
        head: str | None = self.execute(HEAD.format("?"), session)[0][0]
        return head

    def working_copy(self, session: str) -> Path:
        return self.database.media / f"{quote(session, safe='')}.mp4"

    def lock(self, session: str, name: LockName, *, wait: bool = True) -> Lock:
        """Without `wait`, entering it raises Busy if another holds it."""
        self.require_writable()
        return self.database.lock(session, name, wait)

    @contextmanager
    def exclusive(self, session: str, *, wait: bool = True) -> Iterator[None]:
        """Neither agents nor people write to the session meanwhile."""
        with self.lock(session, "work", wait=wait), self.lock(session, "write", wait=wait):
            yield

    def fetch_blobs(self, digests: Sequence[str]) -> dict[str, bytes]:
        return fetch_blobs(self.database, digests)

    def keep_blobs(self, session: str, blobs: Mapping[str, bytes]) -> None:
        keep_blobs(self.database, session, blobs)

    def has(self, session: str) -> bool:
        return bool(self._rows("WHERE id = ?", session))

    def is_working(self, session: str) -> bool:
        return bool(self.database.working([session]))

    def register(self, session: str, request: Json) -> None:
        """Make a session, or change these keys of its request."""
        self.require_writable()
        self.database.require_media()
        known = self.execute("SELECT request FROM sessions WHERE id = ?", session)
        self.execute(
            """INSERT INTO sessions (id, created, request) VALUES (?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET request = excluded.request""",
            session,
            now(),
            json.dumps(json.loads(known[0][0]) | request if known else request),
        )

    def _rows(self, clause: str, *values: object) -> list[SessionRow]:
        rows = self.execute(f"SELECT id, created, request, error FROM sessions {clause}", *values)
        return [
            SessionRow(id=key, created=created, request=json.loads(request), error=error)
            for key, created, request, error in rows
        ]

    def sessions(self, prefix: str = "", limit: int | None = None) -> list[SessionRow]:
        """The newest first."""
        clause = "WHERE substr(id, 1, ?) = ? ORDER BY created DESC, id LIMIT ?"
        return self._rows(clause, len(prefix), prefix, limit or 2**62)

    def find(self, session: str) -> SessionRow:
        """A session by its id, or by the first few characters of it."""
        typed = session.strip().lower()
        rows = []
        if len(typed) >= SHORTEST_PREFIX:
            rows = self._rows("WHERE id = ?", typed) or self.sessions(typed)
        if not rows:
            raise InputError(f"there is no session {session!r} in the store {self.database.name}")
        if len(rows) > 1:
            raise InputError(f"{len(rows)} sessions begin with {session!r}: type more of the id")
        return rows[0]

    def set_error(self, session: str, error: str | None) -> None:
        self.execute("UPDATE sessions SET error = ? WHERE id = ?", error, session)

    def note_failure(self, session: str, error: Exception) -> None:
        """Why its run stopped. The store's own failure is not the session's, and may pass."""
        if not isinstance(error, StoreError):
            with suppress(sqlite3.Error, StoreError):
                self.set_error(session, " ".join(str(error).split()) or type(error).__name__)

    def add_usage(self, session: str, agent: str, usage: Usage) -> None:
        """Kept outside the graph's state, so that the calls of a killed run are counted too."""
        self.execute(
            """INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (session, agent) DO UPDATE
            SET probes = usage.probes + excluded.probes, calls = usage.calls + excluded.calls,
            input_tokens = usage.input_tokens + excluded.input_tokens,
            output_tokens = usage.output_tokens + excluded.output_tokens""",
            session,
            agent,
            *usage.model_dump().values(),
        )

    def usage(self, session: str) -> dict[str, Usage]:
        return self.usages([session])[session]

    def usages(self, sessions: list[str]) -> dict[str, dict[str, Usage]]:
        """By session, and then by agent."""
        found: dict[str, dict[str, Usage]] = {session: {} for session in sessions}
        query = "SELECT * FROM usage WHERE session IN ({}) ORDER BY agent"
        for session, agent, *spent in self.select_for(sessions, query):
            found[session][agent] = Usage(**dict(zip(Usage.model_fields, spent, strict=True)))
        return found

    def select_for(self, sessions: list[str], query: str) -> list[Any]:
        return select_among(self.database, sessions, query)

    def delete(self, session: str) -> None:
        if self.is_working(session):
            raise ConflictError(f"session {session} is running: stop it first")
        with self._sqlite.making_room() if self._sqlite else nullcontext(), self.exclusive(session):
            self._delete(session)

    def _delete(self, session: str) -> None:
        """The files go first, which on a full disk makes the room that the database needs."""
        copy = self.working_copy(session)
        # A killed ingest leaves a part of one.
        for path in [
            *copy.parent.glob(f"{escape(copy.stem)}.*"),
            *copy.parent.glob(f".{escape(copy.stem)}*"),
        ]:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        with self.checkpointer() as checkpointer:
            checkpointer.delete_thread(session)
        for table in OF_A_SESSION:
            self.execute(f"DELETE FROM {table} WHERE session = ?", session)
        self.execute("DELETE FROM sessions WHERE id = ?", session)
