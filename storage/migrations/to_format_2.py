"""Format 2 keeps dense boxes and the user's file in the table `blobs`, and not in the memory.

Each write and snapshot is converted by itself, after its blobs are stored. The reducer reads both
formats, so a session is whole at every moment in between.
"""

from functools import partial
from typing import Any

from ...contracts.reducer import reduce
from ...contracts.writes import unseal
from ...memory.blobs import Blobs
from ...memory.errors import ContractError
from ...memory.record import Json
from ...memory.upgrade import from_format_1
from ..blob_table import fetch_blobs, keep_blobs
from ..database import Database
from ..langgraph_internals.stored_values import convert_snapshots, convert_writes, latest_history


def migrate(database: Database) -> None:
    for (session,) in database.execute("SELECT DISTINCT thread_id FROM checkpoints"):
        with database.lock(session, "write", wait=True):
            _migrate_session(database, session)


def _migrate_session(database: Database, session: str) -> None:
    blobs = Blobs(partial(fetch_blobs, database))
    save = partial(blobs.save, partial(keep_blobs, database, session))

    def write(sealed: Any) -> Json | None:
        try:
            old = unseal(sealed)
        except ContractError:  # It was refused, and stays as the log tells of it.
            return None
        operations = tuple(operation.by_reference(blobs) for operation in old.operations)
        save()
        new = old.model_copy(update={"operations": operations, "version": 2})
        return new.sealed() if operations != old.operations else None

    def snapshot(stored: Json) -> Json | None:
        new = from_format_1(stored, blobs) if stored.get("version") == 1 else None
        save()
        return new

    convert_writes(database, session, write)
    convert_snapshots(database, session, snapshot)
    # The edits since the last snapshot make blobs too, and the next snapshot will refer to them.
    reduce(*latest_history(database, session), blobs)
    save()
