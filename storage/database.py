"""What a store needs of a database, and the tables that it keeps beside LangGraph's."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal, Protocol

from langgraph.checkpoint.base import BaseCheckpointSaver

from ..memory.errors import ImpactCycleError

TABLES = {
    "sessions": "id TEXT PRIMARY KEY, created TEXT NOT NULL, request TEXT NOT NULL, error TEXT",
    "usage": """session TEXT, agent TEXT, probes BIGINT, calls BIGINT, input_tokens BIGINT,
        output_tokens BIGINT, PRIMARY KEY (session, agent)""",
    # Derived from the memory at the checkpoint `head`, and made again if that has moved.
    "summaries": """session TEXT PRIMARY KEY, head TEXT, questions BIGINT NOT NULL,
        priority DOUBLE PRECISION, summary TEXT NOT NULL""",
    "blobs": "digest TEXT, session TEXT, content BYTEA NOT NULL, PRIMARY KEY (digest, session)",
    "loans": """session TEXT, claim TEXT, reviewer TEXT NOT NULL,
        renewed DOUBLE PRECISION NOT NULL, PRIMARY KEY (session, claim)""",
    "refusals": "file TEXT PRIMARY KEY, error TEXT NOT NULL, refused TEXT NOT NULL",
    "successors": "session TEXT, successor TEXT, PRIMARY KEY (session, successor)",
    # What hosted models cost. The sessions of one batch share a `budget`.
    "spending": """session TEXT, model TEXT, budget TEXT NOT NULL, calls BIGINT NOT NULL,
        dollars DOUBLE PRECISION NOT NULL, unpriced BIGINT NOT NULL,
        PRIMARY KEY (session, model)""",
    # `shape` is a digest of a track's boxes, so an undo finds the earlier vector again.
    "embeddings": """session TEXT, shape TEXT, embedder TEXT, vector BYTEA NOT NULL,
        PRIMARY KEY (session, shape, embedder)""",
    "examples": """label TEXT, digest TEXT, embedder TEXT, file TEXT NOT NULL,
        supervisor TEXT NOT NULL, vector BYTEA NOT NULL, PRIMARY KEY (label, digest, embedder)""",
    # These two are derived, like the summaries.
    "indexed_sessions": """session TEXT PRIMARY KEY, head TEXT NOT NULL, entries BIGINT NOT NULL,
        written TEXT NOT NULL, frames BIGINT NOT NULL, labels TEXT NOT NULL, gaps TEXT NOT NULL,
        claims BIGINT NOT NULL, open BIGINT NOT NULL, found BIGINT NOT NULL,
        expected DOUBLE PRECISION NOT NULL""",
    "indexed_claims": """session TEXT, claim TEXT, kind TEXT, name TEXT, value TEXT, given TEXT,
        label TEXT, state TEXT, decider TEXT, decided TEXT, overruled INT, locked INT,
        risk DOUBLE PRECISION, cleared DOUBLE PRECISION, rival TEXT, entity TEXT, says TEXT,
        revision BIGINT, lesson TEXT, PRIMARY KEY (session, claim)""",
    # Pages of the grid, changes of class and spot checks, which reach into many sessions.
    "journal": """id TEXT PRIMARY KEY, serial BIGINT NOT NULL, sort TEXT NOT NULL,
        supervisor TEXT NOT NULL, stage TEXT NOT NULL, edit TEXT NOT NULL""",
}
INDEXES = {
    "spending_by_budget": "spending (budget)",
    "claims_tallied": "indexed_claims (kind, label, decider, state, risk)",
    "claims_alike": "indexed_claims (locked, kind, name, value, risk DESC, state)",
    "claims_decided": "indexed_claims (decided, overruled, cleared) WHERE decided > ''",
    "claims_corrected": "indexed_claims (kind, given, value, name) WHERE state = 'corrected'",
    "claims_suspected": "indexed_claims (kind, value, rival) WHERE rival > ''",
}
SCHEMA_PARTS = {name: f"CREATE TABLE {name} ({columns})" for name, columns in TABLES.items()} | {
    name: f"CREATE INDEX {name} ON {target}" for name, target in INDEXES.items()
}
"""How each is made. A store that lacks one is given it when it is opened."""
OF_A_SESSION = [name for name, columns in TABLES.items() if "session TEXT" in columns]

LockName = Literal["write", "work"]
"""`write` is held for the moment of a commit; `work`, for as long as the agents run."""
Lock = AbstractContextManager[Callable[[], None]]
"""Freed when its holder dies. It gives a check, which raises StoreError if it has been lost."""


class Busy(Exception):
    """Another holds the lock, and the caller would not wait."""


class StoreError(ImpactCycleError):
    """The database failed, or cannot be reached. Trying again may mend it."""


class Database(Protocol):
    name: str
    """For messages."""
    folder: Path
    """For what belongs to this machine."""
    cache: Path
    media: Path
    read_only: bool
    dialect: Literal["sqlite", "postgres"]

    def version(self) -> int:
        """The store's format."""

    def set_version(self, version: int) -> None: ...

    def execute(self, statement: str, *values: object) -> list[Any]:
        """One transaction. `?` stands for a value."""

    def execute_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        """One transaction for all the rows."""

    def checkpointer(self) -> AbstractContextManager[BaseCheckpointSaver[str]]: ...

    def lock(self, session: str, name: LockName, wait: bool) -> Lock: ...

    def working(self, sessions: Collection[str]) -> set[str]:
        """Those whose `work` lock is held."""

    def queued(self, sessions: Collection[str]) -> set[str]:
        """Those that a worker has yet to finish."""

    def require_media(self) -> None:
        """Raise unless a working copy written here is one that the store's other users see."""


def select_among(database: Database, keys: Sequence[str], query: str) -> list[Any]:
    """`{}` stands for the keys. A statement takes only so many values."""
    parts = (keys[at : at + 500] for at in range(0, len(keys), 500))
    return [r for p in parts for r in database.execute(query.format(",".join("?" * len(p))), *p)]


def storable(text: str) -> str:
    """Neither database takes a lone surrogate, as in a file's name, and PostgreSQL takes no NUL."""
    return text.encode(errors="replace").decode().replace("\0", "?")
