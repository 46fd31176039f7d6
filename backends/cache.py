"""Finished model work on disk, so that no call is paid for twice."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from ..video.reader import Pixels


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def picture_digest(picture: Pixels) -> str:
    return digest(picture.shape, hashlib.sha256(picture.tobytes()).hexdigest())


class DiskCache:
    """Bytes by key, safe across threads and processes. Past `capacity` the oldest entries go."""

    def __init__(self, path: Path, capacity: int | None = None) -> None:
        self._path = path
        self._capacity = capacity
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._transaction() as db:
            db.execute("CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value BLOB)")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=60)) as db, db:
            yield db

    def get(self, key: str) -> bytes | None:
        with self._transaction() as db:
            row = db.execute("SELECT value FROM cache WHERE key = ?", (key,)).fetchone()
        return bytes(row[0]) if row else None

    def put(self, values: Mapping[str, bytes]) -> None:
        with self._transaction() as db:
            db.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?)", values.items())
            if self._capacity:
                db.execute(
                    "DELETE FROM cache WHERE rowid <= (SELECT max(rowid) FROM cache) - ?",
                    (self._capacity,),
                )
