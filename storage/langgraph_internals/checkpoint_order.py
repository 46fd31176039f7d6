"""Checkpoints in the order of their making, whatever the clock says.

LangGraph takes the greatest id for the newest, and makes an id from the time. So after a clock
has gone back, a new checkpoint would sort before its parent, and be lost. Its generator never
gives a time below the last that it gave, and here that floor is raised to each checkpoint read.
"""

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import Checkpoint, CheckpointTuple
from langgraph.checkpoint.base import id as ids

from ..database import StoreError


def order_after(read: CheckpointTuple | None) -> CheckpointTuple | None:
    if read:
        time = ids.UUID(read.checkpoint["id"]).time
        ids._last_v6_timestamp = max(time, ids._last_v6_timestamp or 0)  # type: ignore[assignment]
    return read


def require_order(parent: RunnableConfig, checkpoint: Checkpoint) -> None:
    if checkpoint["id"] < (parent["configurable"].get("checkpoint_id") or ""):
        raise StoreError("a step would have been stored before the one that it follows: try again")
