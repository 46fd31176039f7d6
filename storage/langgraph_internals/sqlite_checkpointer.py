"""LangGraph's SQLite checkpointer, with our serializer and our order."""

import sqlite3
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import Checkpoint, CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver

from .checkpoint_order import order_after, require_order
from .serializer import PackingSerializer


class SqliteCheckpointer(SqliteSaver):
    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection, serde=PackingSerializer())
        self.is_setup = True  # The store has made the tables, and may be read-only.

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return order_after(super().get_tuple(config))

    def put(self, config: RunnableConfig, checkpoint: Checkpoint, *args: Any, **kwargs: Any) -> Any:
        require_order(config, checkpoint)
        return super().put(config, checkpoint, *args, **kwargs)
