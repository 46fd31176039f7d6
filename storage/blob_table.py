"""The memory's blobs in the database: dense boxes, repairs, and the user's own file."""

import zlib
from collections.abc import Mapping, Sequence

from .database import Database, select_among


def fetch_blobs(database: Database, digests: Sequence[str]) -> dict[str, bytes]:
    """From whichever session has them: a digest says what its content is."""
    query = "SELECT digest, content FROM blobs WHERE digest IN ({})"
    packed = dict(select_among(database, digests, query))
    return {digest: zlib.decompress(content) for digest, content in packed.items()}


def keep_blobs(database: Database, session: str, blobs: Mapping[str, bytes]) -> None:
    """Each session has its own rows, so that deleting one never takes another's."""
    database.execute_many(
        "INSERT INTO blobs VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        ((digest, session, zlib.compress(content)) for digest, content in blobs.items()),
    )
