"""LangGraph's Postgres checkpointer, made safe for writers on several machines."""

import json
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import psycopg
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    Checkpoint,
    CheckpointTuple,
    DeltaChannelHistory,
)
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg.types.json import set_json_dumps

from ..database import storable
from .checkpoint_order import order_after, require_order
from .serializer import PackingSerializer

Connection = psycopg.Connection[Any]
Lending = AbstractContextManager[Connection]


def write_storable_json(connection: Connection) -> None:
    """A checkpoint's plain strings are kept as JSONB. The memory is not, and loses nothing."""

    def dumps(value: object) -> str:
        text = storable(json.dumps(value, ensure_ascii=False))
        return re.sub(r"(\\\\)|\\u0000", lambda found: found[1] or "?", text)

    set_json_dumps(dumps, connection)


class FencedCheckpointer(BaseCheckpointSaver[str]):
    """Borrows a connection for each call. For a write, that is the one with the session's lock."""

    get_next_version = PostgresSaver.get_next_version

    def __init__(self, reading: Callable[[], Lending], writing: Callable[[str], Lending]) -> None:
        super().__init__(serde=PackingSerializer())
        self._reading, self._writing = reading, writing
        # LangGraph writes from several threads, and they share that connection.
        self._turn = threading.Lock()

    def _saver(self, connection: Connection) -> PostgresSaver:
        return PostgresSaver(connection, serde=self.serde)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        with self._reading() as connection:
            return order_after(self._saver(connection).get_tuple(config))

    def list(self, config: RunnableConfig | None, **selection: Any) -> Iterator[CheckpointTuple]:
        with self._reading() as connection:
            return iter([*self._saver(connection).list(config, **selection)])

    def get_delta_channel_history(
        self, *, config: RunnableConfig, channels: Sequence[str]
    ) -> Mapping[str, DeltaChannelHistory]:
        with self._reading() as connection:
            saver = self._saver(connection)
            return saver.get_delta_channel_history(config=config, channels=channels)

    def put(self, config: RunnableConfig, checkpoint: Checkpoint, *args: Any, **kwargs: Any) -> Any:
        require_order(config, checkpoint)
        with self._writing(config["configurable"]["thread_id"]) as connection, self._turn:
            return self._saver(connection).put(config, checkpoint, *args, **kwargs)

    def put_writes(
        self, config: RunnableConfig, writes: Any, task_id: str, task_path: str = ""
    ) -> None:
        with self._writing(config["configurable"]["thread_id"]) as connection, self._turn:
            self._saver(connection).put_writes(config, writes, task_id, task_path)

    def delete_thread(self, thread_id: str) -> None:
        with self._writing(thread_id) as connection:
            self._saver(connection).delete_thread(thread_id)
