"""A store that many machines share: PostgreSQL, and a folder of working copies that all mount."""

import os
import re
import socket
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Literal

from langgraph.checkpoint.base import BaseCheckpointSaver
from platformdirs import user_data_path

from ...memory.errors import ImpactCycleError, InputError, printable
from ...memory.state import check_version
from ..database import TABLES, Lock, LockName
from ..langgraph_internals.postgres_checkpointer import FencedCheckpointer
from .server import lock_key, server_at


class PostgresDatabase:
    dialect: Literal["sqlite", "postgres"] = "postgres"

    def __init__(self, url: str) -> None:
        self.server = server_at(url, os.getpid())
        self.name = self.server.name
        self._stand_ins = ""
        query = "SELECT id, version, media, current_setting('transaction_read_only') FROM store"
        ((id, version, recorded, read_only),) = self.execute(query)
        check_version(version)
        self.read_only: bool = read_only == "on"
        if self.read_only:
            self._stand_ins = self._empty_tables()
        self.folder = user_data_path("impact-cycle") / "postgres" / id
        # Machines may share a home folder, and SQLite is not safe across a network.
        self.cache = self.folder / "cache" / socket.gethostname()
        media = os.environ.get("IMPACT_CYCLE_MEDIA") or recorded or self.folder / "media"
        self.media = Path(media).expanduser().absolute()
        if printable(self.media) != str(self.media):
            raise InputError(f"the media folder must be valid UTF-8: {printable(self.media)}")
        self._mark = self.media / f".store-{id}"

    def _empty_tables(self) -> str:
        """A clause that stands in for those which an older store lacks, and cannot be given."""
        tables = [
            f"{table} AS (SELECT * FROM json_to_recordset('[]') AS t({', '.join(typed)}))"
            for table, columns in TABLES.items()
            if not self.execute("SELECT to_regclass(?)", table)[0][0]
            and (typed := re.findall(r"[a-z_]+ (?:DOUBLE PRECISION|[A-Z]+)", columns))
        ]
        return f"WITH {', '.join(tables)} " if tables else ""

    def execute(self, statement: str, *values: object) -> list[Any]:
        with self.server.reading() as connection:
            cursor = connection.execute(self._stand_ins + statement.replace("?", "%s"), values)
            return cursor.fetchall() if cursor.description else []

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.server.reading() as connection, connection.transaction():
            connection.cursor().executemany(statement.replace("?", "%s"), rows)

    def version(self) -> int:
        return int(self.execute("SELECT version FROM store")[0][0])

    def set_version(self, version: int) -> None:
        self.execute("UPDATE store SET version = ?", version)

    def checkpointer(self) -> AbstractContextManager[BaseCheckpointSaver[str]]:
        return nullcontext(FencedCheckpointer(self.server.reading, self.server.writing))

    def lock(self, session: str, name: LockName, wait: bool) -> Lock:
        return self.server.lock(session, name, wait)

    def working(self, sessions: Collection[str]) -> set[str]:
        query = """SELECT classid::bigint << 32 | objid::bigint FROM pg_locks
            WHERE locktype = 'advisory' AND granted
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""
        held = {key for (key,) in self.execute(query)} if sessions else set()
        return {session for session in sessions if lock_key(session, "work") in held}

    def queued(self, sessions: Collection[str]) -> set[str]:
        query = """SELECT lock FROM procrastinate_jobs
            WHERE status IN ('todo', 'doing') AND lock = ANY(?)"""
        return {id for (id,) in self.execute(query, list(sessions))} if sessions else set()

    def require_media(self) -> None:
        """The first folder to be used is marked, and known by that wherever it is mounted."""
        if self._mark.exists():
            return
        with self.lock("media", "write", wait=True):
            ((recorded,),) = self.execute("SELECT media FROM store")
            if recorded is None:
                self.media.mkdir(parents=True, exist_ok=True)
                self._mark.touch()
                self.execute("UPDATE store SET media = ?", str(self.media))
            elif not self._mark.exists():
                raise ImpactCycleError(
                    f"{self.media} is not the media folder of the store {self.name}. That was "
                    f"made as {recorded}, and holds the file {self._mark.name}: set "
                    "IMPACT_CYCLE_MEDIA to where it is on this machine"
                )
