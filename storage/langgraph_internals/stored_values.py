"""A session's writes and snapshots where they lie in LangGraph's tables."""

from collections.abc import Callable
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.serde.types import _DeltaSnapshot

from ...contracts.reducer import reduce
from ...memory.blobs import Blobs, Fetch
from ...memory.record import Json
from ..database import Database
from .serializer import PackingSerializer

CHANNEL = "memory"
WRITE_KEY = ("checkpoint_ns", "checkpoint_id", "task_id", "idx", "channel")
# Each table with its column of bytes, and the columns that find a row within a thread.
WRITES = {
    "sqlite": ("writes", "value", WRITE_KEY),
    "postgres": ("checkpoint_writes", "blob", WRITE_KEY),
}
SNAPSHOTS = {
    "sqlite": ("checkpoints", "checkpoint", ("checkpoint_ns", "checkpoint_id")),
    "postgres": ("checkpoint_blobs", "blob", ("checkpoint_ns", "version", "channel")),
}

Convert = Callable[[Any], Any]
"""Gives the value to store instead, or None to leave it as it is."""


def convert_writes(database: Database, session: str, convert: Convert) -> None:
    _convert(database, session, *WRITES[database.dialect], convert)


def convert_snapshots(database: Database, session: str, convert: Convert) -> None:
    def of_snapshot(found: Any) -> Any:
        new = convert(found.value) if isinstance(found, _DeltaSnapshot) else None
        return new and _DeltaSnapshot(new)

    def of_checkpoint(checkpoint: Json) -> Any:
        values = checkpoint["channel_values"]
        new = of_snapshot(values.get(CHANNEL))
        return new and checkpoint | {"channel_values": values | {CHANNEL: new}}

    whole = of_checkpoint if database.dialect == "sqlite" else of_snapshot
    _convert(database, session, *SNAPSHOTS[database.dialect], whole)


def _convert(
    database: Database, session: str, table: str, column: str, key: tuple[str, ...], new: Convert
) -> None:
    """Row by row, each in a transaction of its own: a snapshot may be very large."""
    serializer = PackingSerializer()
    ours = "thread_id = ?" + f" AND channel = '{CHANNEL}'" * ("channel" in key)
    one = " AND ".join(f"{name} = ?" for name in ("thread_id", *key))
    for row in database.execute(f"SELECT {', '.join(key)} FROM {table} WHERE {ours}", session):
        (stored,) = database.execute(
            f"SELECT type, {column} FROM {table} WHERE {one}", session, *row
        )
        if stored[1] and (value := new(serializer.loads_typed(stored))):
            update = f"UPDATE {table} SET type = ?, {column} = ? WHERE {one}"
            database.execute(update, *serializer.dumps_typed(value), session, *row)


def latest_history(database: Database, session: str) -> tuple[Json, list[Any]]:
    """The last snapshot, and the writes since, those of a step that was cut short included."""
    thread: RunnableConfig = {"configurable": {"thread_id": session}}
    with database.checkpointer() as checkpointer:
        if (head := checkpointer.get_tuple(thread)) is None:
            return {}, []
        snapshot, writes = _history(checkpointer, head)
    pending = [value for _, channel, value in head.pending_writes or () if channel == CHANNEL]
    return snapshot, [*writes, *pending]


def memory_at(
    checkpointer: BaseCheckpointSaver[str], session: str, checkpoint: str | None, fetch: Fetch
) -> Json:
    """What the graph's `get_state` gives, without its engine, which takes a second to load."""
    at: RunnableConfig = {"configurable": {"thread_id": session, "checkpoint_id": checkpoint}}
    found = checkpointer.get_tuple(at)
    return reduce(*_history(checkpointer, found), Blobs(fetch)) if found else {}


def _history(checkpointer: BaseCheckpointSaver[str], at: CheckpointTuple) -> tuple[Json, list[Any]]:
    seed, writes = at.checkpoint["channel_values"].get(CHANNEL), []
    if seed is None:
        found = checkpointer.get_delta_channel_history(config=at.config, channels=[CHANNEL])
        seed, writes = found[CHANNEL].get("seed"), found[CHANNEL]["writes"]
    snapshot = seed.value if isinstance(seed, _DeltaSnapshot) else seed or {}
    return snapshot, [value for _, _, value in writes]
