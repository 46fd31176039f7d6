"""Connections to PostgreSQL, the locks that they hold, and the making of the tables."""

import atexit
import hashlib
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from procrastinate.schema import SchemaManager
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg_pool import ConnectionPool

from ...memory.errors import InputError
from ...memory.state import VERSION, check_version
from ..address import without_password
from ..database import SCHEMA_PARTS, Busy, LockName, StoreError
from ..langgraph_internals.postgres_checkpointer import Connection, write_storable_json

SCHEMA = "impact_cycle"
PATIENCE = 15
"""Seconds to wait for a server that has gone away, which is enough for a restart."""
MOST_QUERIES, MOST_LOCKS = 3, 100
# Both ends notice within a minute that the other's machine has died, which frees its locks.
KEEPALIVES = {"keepalives_idle": 20, "keepalives_interval": 5, "keepalives_count": 4}

# It would log each attempt to reconnect. What cannot be mended is raised.
logging.getLogger("psycopg").setLevel(logging.ERROR)


def _conninfo(url: str) -> str:
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):  # Its message would quote the password.
        raise InputError(
            "the store's URL cannot be read: it looks like postgresql://USER:PASSWORD@HOST:PORT/"
            "NAME, with signs such as % in a password written as %25"
        ) from None
    options = [f"-c tcp_{name}={value}" for name, value in KEEPALIVES.items()]
    options += [str(given.get("options", "")), f"-c search_path={SCHEMA}"]
    usual: dict[str, Any] = KEEPALIVES | {"connect_timeout": 10, "application_name": "impact-cycle"}
    fixed = {"options": " ".join(options), "client_encoding": "utf8"}
    return make_conninfo("", **(usual | given | fixed))


def lock_key(session: str, name: str) -> int:
    digest = hashlib.sha256(f"{SCHEMA} {name} {session}".encode()).digest()
    return int.from_bytes(digest[:8]) >> 1


class Server:
    """This process's connections to one database."""

    def __init__(self, url: str) -> None:
        self.conninfo, self.name = _conninfo(url), without_password(url)
        self._set_up()
        # Apart, so that those who wait for a lock can never starve its holder.
        self._queries, self._locks = self._pool(MOST_QUERIES), self._pool(MOST_LOCKS)
        self._turns: WeakValueDictionary[int, threading.Semaphore] = WeakValueDictionary()
        self._turns_lock = threading.Lock()
        self._writers: dict[str, Connection] = {}
        atexit.register(self.close)

    def _pool(self, size: int) -> ConnectionPool[Connection]:
        def check(connection: Connection) -> None:
            try:
                ConnectionPool.check_connection(connection)
            except psycopg.OperationalError:
                pool.drain()  # The others are dead too, and each would cost a longer pause.
                raise

        pool: ConnectionPool[Connection] = ConnectionPool(
            self.conninfo,
            kwargs={"autocommit": True},
            min_size=0,
            max_size=size,
            configure=write_storable_json,
            check=check,
            timeout=PATIENCE,
            reconnect_timeout=PATIENCE,
            max_idle=30,
            num_workers=1,
            open=True,
        )
        return pool

    def close(self) -> None:
        for pool in (self._queries, self._locks):
            pool.close(timeout=1)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            cause = str(error).strip().partition("\n")[0]
            raise StoreError(f"the store {self.name} cannot be used: {cause}") from None

    def _set_up(self) -> None:
        with self._explained(), psycopg.connect(self.conninfo, autocommit=True) as connection:
            if _is_set_up(connection):
                return
            if connection.info.parameter_status("server_encoding") not in ("UTF8", "SQL_ASCII"):
                raise InputError(f"the database {self.name} must be made with the encoding UTF8")
            # Polled: LangGraph makes its indexes concurrently, which waits for a waiting query.
            while not _one(connection, "SELECT pg_try_advisory_lock(%s)", lock_key("", "setup")):
                time.sleep(0.1)
            if not _is_set_up(connection):
                _make_tables(connection)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self._queries.connection() as connection:
            yield connection

    @contextmanager
    def writing(self, session: str) -> Iterator[Connection]:
        """The very connection that holds the `write` lock: once that is lost, so is the write."""
        held = self._writers.get(session)
        lending = nullcontext(held) if held else self._holding(session, "write", wait=True)
        with self._explained(), lending as connection:
            yield connection

    @contextmanager
    def lock(self, session: str, name: LockName, wait: bool) -> Iterator[Callable[[], None]]:
        with self._holding(session, name, wait) as connection:

            def check() -> None:
                with self._explained():
                    connection.execute("SELECT 1")

            writers = self._writers if name == "write" else {}
            writers[session] = connection
            try:
                yield check
            finally:
                del writers[session]

    @contextmanager
    def _holding(self, session: str, name: LockName, wait: bool) -> Iterator[Connection]:
        key = lock_key(session, name)
        # Even after the server has freed a lock, no other thread here may take its holder's place.
        with self._turns_lock:
            turn = self._turns.setdefault(key, threading.Semaphore())
        if not turn.acquire(blocking=wait):
            raise Busy
        try:
            with self._explained(), self._locks.connection() as connection:
                try:
                    if wait:
                        connection.execute("SELECT pg_advisory_lock(%s)", [key])
                    elif not _one(connection, "SELECT pg_try_advisory_lock(%s)", key):
                        raise Busy
                    yield connection
                finally:
                    _unlock(connection)
        finally:
            turn.release()


def _one(connection: Connection, query: str, *values: object) -> Any:
    return connection.execute(query, values).fetchall()[0][0]


def _unlock(connection: Connection) -> None:
    try:
        connection.execute("SELECT pg_advisory_unlock_all()")
    except psycopg.Error:  # What was committed under the lock stands, so this is no failure.
        connection.close()


def _is_set_up(connection: Connection) -> bool:
    if not _one(connection, "SELECT to_regclass('store')"):
        return False
    check_version(_one(connection, "SELECT version FROM store"))
    migrated = _one(connection, "SELECT count(*) FROM checkpoint_migrations")
    read_only = _one(connection, "SELECT current_setting('transaction_read_only')") == "on"
    whole = read_only or not _missing_parts(connection)
    return whole and bool(migrated >= len(PostgresSaver.MIGRATIONS))


def _missing_parts(connection: Connection) -> list[str]:
    query = "SELECT name FROM unnest(%s::text[]) name WHERE to_regclass(name) IS NOT NULL"
    made = {name for (name,) in connection.execute(query, [list(SCHEMA_PARTS)])}
    return [how for name, how in SCHEMA_PARTS.items() if name not in made]


def _make_tables(connection: Connection) -> None:
    if not _one(connection, "SELECT to_regnamespace(%s)", SCHEMA):
        connection.execute(f"CREATE SCHEMA {SCHEMA}")
    PostgresSaver(connection).setup()
    with connection.transaction():
        for statement in _missing_parts(connection):
            connection.execute(statement)
        if _one(connection, "SELECT to_regclass('store')"):
            return
        connection.execute(SchemaManager.get_schema())
        connection.execute(
            "CREATE TABLE store (id TEXT NOT NULL, version INT NOT NULL, media TEXT)"
        )
        connection.execute("INSERT INTO store VALUES (%s, %s)", [uuid4().hex[:12], VERSION])


@cache
def server_at(url: str, process: int) -> Server:
    """By process, because a fork must not use its parent's connections."""
    return Server(url)
