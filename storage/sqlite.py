"""The default store: a folder with one SQLite database, the working copies and the locks."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from filelock import FileLock, Timeout
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver

from ..memory.errors import ImpactCycleError, InputError
from ..memory.state import VERSION, check_version
from ..video.container import printable
from .database import TABLES, Busy, LockName
from .langgraph_internals.sqlite_checkpointer import SqliteCheckpointer

BUSY_SECONDS = 60


class SqliteDatabase:
    dialect: Literal["sqlite", "postgres"] = "sqlite"

    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, printable(folder)
        self.cache, self.media = folder / "cache", folder / "media"
        self._file = folder / "store.sqlite"
        self._stand_ins: set[str] = set()
        if self.name != str(folder):  # decord could not open its videos.
            raise InputError(f"the store's path must be valid UTF-8: {self.name}")
        if folder.is_file():
            raise InputError(f"the store must be a folder, and {folder} is a file")
        self.read_only = self._file.is_file() and not all(
            os.access(path, os.W_OK) for path in (folder, self._file)
        )
        if self.read_only:
            check_version(self.version())
            self._stand_ins = self._missing_tables()
            return
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "setup.lock"):
                self._set_up()
        except OSError as error:
            raise ImpactCycleError(
                f"the store {folder} cannot be written to: {error.strerror}"
            ) from error

    def version(self) -> int:
        return int(self.execute("PRAGMA user_version")[0][0])

    def set_version(self, version: int) -> None:
        self.execute(f"PRAGMA user_version = {version}")

    def _missing_tables(self) -> set[str]:
        return TABLES.keys() - {name for (name,) in self.execute("SELECT name FROM sqlite_master")}

    def _set_up(self) -> None:
        check_version(version := self.version())
        if not version:
            with closing(self._connect()) as connection:
                SqliteSaver(connection).setup()
        for table in sorted(self._missing_tables()):
            self.execute(f"CREATE TABLE {table} ({TABLES[table]})")
        if not version:
            self.set_version(VERSION)

    def _connect(self) -> sqlite3.Connection:
        address = self._file.as_uri()
        if self.read_only:
            # Reading makes a write-ahead log unless there is one, or the file is called immutable.
            logged = self._file.with_name(f"{self._file.name}-wal").exists()
            address += "?mode=ro" if logged else "?immutable=1"
        connection = sqlite3.connect(
            address, timeout=BUSY_SECONDS, check_same_thread=False, uri=True
        )
        for table in self._stand_ins:
            connection.execute(f"CREATE TEMPORARY TABLE {table} ({TABLES[table]})")
        return connection

    def execute(self, statement: str, *values: object) -> list[Any]:
        with closing(self._connect()) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with closing(self._connect()) as connection, connection:
            connection.executemany(statement, rows)

    @contextmanager
    def checkpointer(self) -> Iterator[BaseCheckpointSaver[str]]:
        with closing(self._connect()) as connection:
            yield SqliteCheckpointer(connection)

    @contextmanager
    def lock(self, session: str, name: LockName, wait: bool) -> Iterator[Callable[[], None]]:
        path = self.folder / "locks" / f"{quote(session, safe='')}.{name}"
        try:
            held = FileLock(path, thread_local=False).acquire(blocking=wait)
        except Timeout:
            raise Busy from None
        with held:
            yield lambda: None

    def working(self, sessions: Collection[str]) -> set[str]:
        found = set()
        for session in () if self.read_only else sessions:
            try:
                with self.lock(session, "work", wait=False):
                    pass
            except Busy:
                found.add(session)
        return found

    def queued(self, sessions: Collection[str]) -> set[str]:
        return set()

    def require_media(self) -> None:
        """It is part of the folder."""
