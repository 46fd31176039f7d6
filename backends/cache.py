"""Finished model work on disk, so that no call is paid for twice."""

import hashlib
import json
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from ..memory.errors import BackendError
from ..video.reader import Pixels

T = TypeVar("T")

NOT_DAMAGE = tuple(f"SQLITE_{name}" for name in ("BUSY", "CANTOPEN", "FULL", "IOERR", "READONLY"))
"""Errors that a new file would not mend."""

_rebuilding = threading.Lock()


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def picture_digest(picture: Pixels) -> str:
    return digest(picture.shape, hashlib.sha256(picture.tobytes()).hexdigest())


class DiskCache:
    """Bytes by key, safe across threads and processes. Past `capacity` the oldest entries go.

    Everything in it can be worked out again, so a damaged file is replaced by an empty one.
    """

    def __init__(self, path: Path, capacity: int | None = None) -> None:
        self._path = path
        self._capacity = capacity
        path.parent.mkdir(parents=True, exist_ok=True)

    def get(self, key: str) -> bytes | None:
        query = "SELECT value FROM cache WHERE key = ?"
        row = self._transact(lambda db: db.execute(query, (key,)).fetchone())
        return row[0] if row and isinstance(row[0], bytes) else None

    def read(self, key: str, parse: Callable[[bytes], T]) -> T | None:
        """A damaged entry counts as missing."""
        if stored := self.get(key):
            with suppress(Exception):
                return parse(stored)
        return None

    def put(self, values: Mapping[str, bytes]) -> None:
        def write(db: sqlite3.Connection) -> None:
            db.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?)", values.items())
            if self._capacity:
                db.execute(
                    "DELETE FROM cache WHERE rowid <= (SELECT max(rowid) FROM cache) - ?",
                    (self._capacity,),
                )

        self._transact(write)

    def forget(self, keys: Iterable[str]) -> None:
        rows = [(key,) for key in keys]
        self._transact(lambda db: db.executemany("DELETE FROM cache WHERE key = ?", rows))

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with suppress(sqlite3.Error, UnicodeDecodeError):
            return self._once(work)
        try:
            with _rebuilding:
                return self._rebuilding_if_damaged(work)
        except (sqlite3.Error, OSError) as error:
            raise BackendError(f"the cache {self._path} cannot be used: {error}") from error

    def _rebuilding_if_damaged(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            # Another thread may have rebuilt it meanwhile.
            return self._once(work)
        # SQLite quotes the damaged bytes in its message, which then may not be text.
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(NOT_DAMAGE):
                raise
        logging.getLogger(__name__).warning("the cache %s was damaged, and starts anew", self._path)
        for ending in ("-journal", ""):
            Path(f"{self._path}{ending}").unlink(missing_ok=True)
        return self._once(work)

    def _once(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with closing(sqlite3.connect(self._path, timeout=60)) as db, db:
            db.execute("CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value BLOB)")
            return work(db)
