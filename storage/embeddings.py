"""The vectors of tracks, and of the example pictures of classes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from .database import Database, select_among, storable


class Example(NamedTuple):
    label: str
    digest: str
    """Of its pixels."""
    embedder: str
    file: str
    supervisor: str
    vector: bytes


def shapes_embedded(database: Database, session: str) -> dict[str, set[str]]:
    """By embedder."""
    found: dict[str, set[str]] = {}
    query = "SELECT embedder, shape FROM embeddings WHERE session = ?"
    for embedder, shape in database.execute(query, session):
        found.setdefault(embedder, set()).add(shape)
    return found


def an_embedder_in(database: Database) -> str | None:
    """A store has only one, unless a session's settings named another."""
    return next(
        (name for (name,) in database.execute("SELECT embedder FROM embeddings LIMIT 1")), None
    )


def keep_vectors(
    database: Database, session: str, embedder: str, vectors: Mapping[str, bytes]
) -> None:
    """By shape. A session that has been deleted meanwhile gets none."""
    database.execute_many(
        """INSERT INTO embeddings SELECT id, ?, ?, ? FROM sessions WHERE id = ?
        ON CONFLICT DO NOTHING""",
        ((shape, embedder, vector, session) for shape, vector in vectors.items()),
    )


def vector_counts(database: Database) -> dict[tuple[str, str], int]:
    """By session and embedder. Vectors are only ever added, so a count tells of any change."""
    query = "SELECT session, embedder, count(*) FROM embeddings GROUP BY session, embedder"
    return {(session, embedder): count for session, embedder, count in database.execute(query)}


def fetch_vectors(
    database: Database, sessions: Sequence[str], embedder: str
) -> dict[tuple[str, str], bytes]:
    """By session and shape."""
    query = "SELECT session, shape, embedder, vector FROM embeddings WHERE session IN ({})"
    rows = select_among(database, sessions, query)
    return {(session, shape): vector for session, shape, by, vector in rows if by == embedder}


def drop_other_embedders(database: Database, embedder: str) -> None:
    """Two models' vectors cannot be compared. Examples stay: only their files could remake them."""
    database.execute("DELETE FROM embeddings WHERE embedder <> ?", embedder)


def examples_in(database: Database) -> list[Example]:
    query = f"SELECT {', '.join(Example._fields)} FROM examples ORDER BY label, digest, embedder"
    return [Example(*row) for row in database.execute(query)]


def replace_examples(database: Database, labels: Collection[str], new: Iterable[Example]) -> None:
    database.execute_many("DELETE FROM examples WHERE label = ?", ((name,) for name in labels))
    database.execute_many(
        "INSERT INTO examples VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        ((*map(storable, example[:-1]), example.vector) for example in new),
    )


def rename_examples(database: Database, old: str, new: str) -> None:
    """If `new` has examples too, it gets both."""
    moved = [e._replace(label=new) for e in examples_in(database) if e.label == old]
    replace_examples(database, [old], moved)
