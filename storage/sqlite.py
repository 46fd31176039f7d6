"""The default store: a folder with one SQLite database, the working copies and the locks."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from filelock import FileLock, Timeout
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite import SqliteSaver

from ..memory.errors import ImpactCycleError, InputError, printable
from ..memory.state import VERSION, check_version
from .database import SCHEMA_PARTS, TABLES, Busy, LockName
from .langgraph_internals.sqlite_checkpointer import SqliteCheckpointer

BUSY_SECONDS = 60
RESERVE_BYTES = 256 * 1024
"""Even to delete, SQLite needs some room. So much is set aside, and given up by `delete`."""
FULL = "the disk is full. Make room, as by `delete` of a session, and run the command again"


def _is_disk_full(error: sqlite3.Error) -> bool:
    """Opening a database on a full disk fails as its shared-memory file is made."""
    return getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")


def explain_store_failure(error: sqlite3.Error) -> str:
    return FULL if _is_disk_full(error) else f"the store cannot be used: {error}"


class SqliteDatabase:
    dialect: Literal["sqlite", "postgres"] = "sqlite"

    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, printable(folder)
        self.cache, self.media = folder / "cache", folder / "media"
        self._file = folder / "store.sqlite"
        self._reserve = folder / "reserve"
        self._stand_ins: set[str] = set()
        self.full = self._short_of_room = False
        if self.name != str(folder):  # decord could not open its videos.
            raise InputError(f"the store's path must be valid UTF-8: {self.name}")
        if folder.is_file():
            raise InputError(f"the store must be a folder, and {folder} is a file")
        self.read_only = self._file.is_file() and not all(
            os.access(path, os.W_OK) for path in (folder, self._file)
        )
        if self.read_only:
            self._open_to_read()
            return
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "setup.lock"):
                self._set_up()
                self._keep_reserve()
        except sqlite3.Error as error:
            self.only_read_after(error)
        except OSError as error:
            raise ImpactCycleError(
                f"the store {folder} cannot be written to: {error.strerror}"
            ) from error

    def _open_to_read(self) -> None:
        check_version(self.version())
        self._stand_ins = TABLES.keys() - self._parts_made()

    def only_read_after(self, error: sqlite3.Error) -> None:
        """On a full disk the sessions can still be listed and deleted. Other errors are raised."""
        if not _is_disk_full(error):
            raise error
        self.read_only = self.full = True
        if not self.version():  # It was never made.
            raise error
        self._open_to_read()

    def _keep_reserve(self) -> None:
        if not self._reserve.exists() and self._free_bytes() >= 2 * RESERVE_BYTES:
            with suppress(OSError):
                self._reserve.write_bytes(os.urandom(RESERVE_BYTES))  # No disk can compress it.

    def _free_bytes(self) -> int:
        return shutil.disk_usage(self.folder).free

    @contextmanager
    def making_room(self) -> Iterator[None]:
        if (read_only := self.read_only) and not self.full:
            yield
            return
        self._short_of_room = self._free_bytes() < self._file.stat().st_size + RESERVE_BYTES
        if self._short_of_room or self.full:
            self._reserve.unlink(missing_ok=True)
        self.read_only = False
        try:
            yield
            self._shrink()
        finally:
            self.read_only, self._short_of_room = read_only, False

    def _shrink(self) -> None:
        """Later sessions reuse freed pages, so rewriting the file pays only if most are free."""
        free, pages = (self.execute(f"PRAGMA {n}")[0][0] for n in ("freelist_count", "page_count"))
        if 2 * free > pages:
            with suppress(sqlite3.OperationalError):  # There is no room for it, or it is in use.
                self.execute("VACUUM")

    def version(self) -> int:
        return int(self.execute("PRAGMA user_version")[0][0])

    def set_version(self, version: int) -> None:
        self.execute(f"PRAGMA user_version = {version}")

    def _parts_made(self) -> set[str]:
        return {name for (name,) in self.execute("SELECT name FROM sqlite_master")}

    def _set_up(self) -> None:
        check_version(version := self.version())
        if not version:
            with closing(self._connect()) as connection:
                SqliteSaver(connection).setup()
        made = self._parts_made()
        if missing := [how for name, how in SCHEMA_PARTS.items() if name not in made]:
            with closing(self._connect()) as connection:
                connection.executescript(";".join(["BEGIN", *missing, "COMMIT"]))
        if not version:
            self.set_version(VERSION)

    def _connect(self) -> sqlite3.Connection:
        address = self._file.as_uri() + (self._reading_mode() if self.read_only else "")
        connection = sqlite3.connect(
            address, timeout=BUSY_SECONDS, check_same_thread=False, uri=True
        )
        for table in self._stand_ins:
            connection.execute(f"CREATE TEMPORARY TABLE {table} ({TABLES[table]})")
        if self._short_of_room:  # Some builds write zeros over what is deleted, through the log.
            connection.execute("PRAGMA secure_delete = FAST")
        return connection

    def _reading_mode(self) -> str:
        """Reading makes a write-ahead log unless there is one, or the file is called immutable."""
        log = self._file.with_name(f"{self._file.name}-wal")
        with suppress(FileNotFoundError):
            if log.stat().st_size or not self.full:
                return "?mode=ro&readonly_shm=1" if self.full else "?mode=ro"
        return "?immutable=1"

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
        for session in () if self.read_only and not self.full else sessions:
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
