"""The store: a folder with one SQLite database, the working copies, the locks and the cache."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from filelock import FileLock, Timeout
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from platformdirs import user_data_path

from ..backends.protocols import Usage
from ..memory.errors import ImpactCycleError, InputError
from ..memory.record import Json, Record
from ..memory.state import VERSION, check_version
from ..video.container import printable

BUSY_SECONDS = 60
SHORTEST_PREFIX = 4

SCHEMA = (
    """CREATE TABLE IF NOT EXISTS sessions (
        id TEXT PRIMARY KEY, created TEXT NOT NULL, request TEXT NOT NULL, error TEXT)""",
    """CREATE TABLE IF NOT EXISTS usage (
        session TEXT, agent TEXT, probes BIGINT, calls BIGINT, input_tokens BIGINT,
        output_tokens BIGINT, PRIMARY KEY (session, agent))""",
)

LockName = Literal["write", "work"]
"""`write` is held for the moment of a commit; `work`, for as long as the agents run."""


class SessionRow(Record):
    id: str
    created: str
    request: Json
    """The video, graph and settings it began with, in case it dies before its first write."""
    error: str | None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Store:
    def __init__(self, location: str | Path | None = None) -> None:
        location = (
            location or os.environ.get("IMPACT_CYCLE_STORE") or user_data_path("impact-cycle")
        )
        if "://" in str(location):
            raise InputError("the store must be a folder, not a URL")
        self.folder = Path(location).expanduser().resolve()
        self.database = self.folder / "store.sqlite"
        self.cache = Path(os.environ.get("IMPACT_CYCLE_CACHE") or self.folder / "cache")
        if printable(self.folder) != str(self.folder):  # decord could not open its videos.
            raise InputError(f"the store's path must be valid UTF-8: {printable(self.folder)}")
        if self.folder.is_file():
            raise InputError(f"the store must be a folder, and {self.folder} is a file")
        self.read_only = self.database.is_file() and not all(
            os.access(path, os.W_OK) for path in (self.folder, self.database)
        )
        if self.read_only:
            check_version(self._version())
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / "setup.lock"):
                self._set_up()
        except OSError as error:
            raise ImpactCycleError(
                f"the store {self.folder} cannot be written to: {error.strerror}"
            ) from error

    def _version(self) -> int:
        return int(self._execute("PRAGMA user_version")[0][0])

    def _set_up(self) -> None:
        check_version(version := self._version())
        if version < VERSION:
            with closing(self._connect()) as connection:
                SqliteSaver(connection).setup()
            for statement in (*SCHEMA, f"PRAGMA user_version = {VERSION}"):
                self._execute(statement)

    def _require_writable(self) -> None:
        if self.read_only:
            raise ImpactCycleError(
                f"the store {self.folder} is read-only: to change it, copy it to a folder that "
                "can be written to"
            )

    def _connect(self) -> sqlite3.Connection:
        address = self.database.as_uri()
        if self.read_only:
            # Reading makes a write-ahead log unless there is one, or the file is called immutable.
            logged = self.database.with_name(f"{self.database.name}-wal").exists()
            address += "?mode=ro" if logged else "?immutable=1"
        return sqlite3.connect(address, timeout=BUSY_SECONDS, check_same_thread=False, uri=True)

    def _execute(self, statement: str, *values: object) -> list[Any]:
        with closing(self._connect()) as connection, connection:
            return connection.execute(statement, values).fetchall()

    @contextmanager
    def checkpointer(self) -> Iterator[BaseCheckpointSaver[str]]:
        with closing(self._connect()) as connection:
            saver = SqliteSaver(connection)
            saver.is_setup = True  # It would write to do so again.
            yield saver

    def head(self, session: str) -> str | None:
        """The id of a session's latest checkpoint."""
        query = "SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = ?"
        head: str | None = self._execute(query, session)[0][0]
        return head

    def working_copy(self, session: str) -> Path:
        return self.folder / "media" / f"{quote(session, safe='')}.mp4"

    def lock(self, session: str, name: LockName) -> FileLock:
        """The system frees it when its holder dies."""
        self._require_writable()
        path = self.folder / "locks" / f"{quote(session, safe='')}.{name}"
        return FileLock(path, thread_local=False)

    def is_working(self, session: str) -> bool:
        if self.read_only:
            return False
        try:
            with self.lock(session, "work").acquire(blocking=False):
                return False
        except Timeout:
            return True

    def register(self, session: str, request: Json) -> None:
        self._require_writable()
        self._execute(
            """INSERT INTO sessions (id, created, request) VALUES (?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET request = excluded.request""",
            session,
            now(),
            json.dumps(request),
        )

    def sessions(self, prefix: str = "") -> list[SessionRow]:
        """The newest first."""
        rows = self._execute(
            """SELECT id, created, request, error FROM sessions
            WHERE substr(id, 1, ?) = ? ORDER BY created DESC""",
            len(prefix),
            prefix,
        )
        return [
            SessionRow(id=key, created=created, request=json.loads(request), error=error)
            for key, created, request, error in rows
        ]

    def find(self, session: str) -> SessionRow:
        """A session by its id, or by the first few characters of it."""
        rows = self.sessions(session.strip().lower())
        if not rows or len(session.strip()) < SHORTEST_PREFIX:
            raise InputError(f"there is no session {session!r} in the store {self.folder}")
        if len(rows) > 1:
            raise InputError(f"{len(rows)} sessions begin with {session!r}: type more of the id")
        return rows[0]

    def set_error(self, session: str, error: str | None) -> None:
        text = error and error.encode(errors="replace").decode()  # It may quote a file's name.
        self._execute("UPDATE sessions SET error = ? WHERE id = ?", text, session)

    def add_usage(self, session: str, agent: str, usage: Usage) -> None:
        """Kept outside the graph's state, so that the calls of a killed run are counted too."""
        self._execute(
            """INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (session, agent) DO UPDATE
            SET probes = usage.probes + excluded.probes, calls = usage.calls + excluded.calls,
            input_tokens = usage.input_tokens + excluded.input_tokens,
            output_tokens = usage.output_tokens + excluded.output_tokens""",
            session,
            agent,
            *usage.model_dump().values(),
        )

    def usage(self, session: str) -> dict[str, Usage]:
        rows = self._execute("SELECT * FROM usage WHERE session = ? ORDER BY agent", session)
        return {
            row[1]: Usage(**dict(zip(Usage.model_fields, row[2:], strict=True))) for row in rows
        }

    def delete(self, session: str) -> None:
        with self.checkpointer() as checkpointer:
            checkpointer.delete_thread(session)
        self.working_copy(session).unlink(missing_ok=True)
        self._execute("DELETE FROM usage WHERE session = ?", session)
        self._execute("DELETE FROM sessions WHERE id = ?", session)
