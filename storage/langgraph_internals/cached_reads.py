"""A checkpointer that spares a process from replaying what it has already read.

LangGraph rebuilds the memory on every invocation, from its last snapshot and all writes since.
With thousands of claims that takes seconds, and a person waits for it after every key.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple, DeltaChannelHistory

from ...memory.state import Memory

Known = tuple[str | None, Memory]
"""A checkpoint's id, and the memory at it."""


class Forwarding(BaseCheckpointSaver[str]):
    """Passes what a run needs to another checkpointer."""

    def __init__(self, inner: BaseCheckpointSaver[str]) -> None:
        super().__init__(serde=inner.serde)
        self._inner = inner

    def put(self, *args: Any, **kwargs: Any) -> Any:
        return self._inner.put(*args, **kwargs)

    def put_writes(
        self, config: RunnableConfig, writes: Any, task_id: str, task_path: str = ""
    ) -> None:
        # Only a method that names `task_path` is given it. Without it, the verifiers' writes of
        # one step would be replayed in another order than they were applied in.
        self._inner.put_writes(config, writes, task_id, task_path)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self._inner.get_tuple(config)

    def get_delta_channel_history(
        self, *, config: RunnableConfig, channels: Sequence[str]
    ) -> Mapping[str, DeltaChannelHistory]:
        return self._inner.get_delta_channel_history(config=config, channels=channels)

    def get_next_version(self, current: str | None, channel: None) -> str:
        return self._inner.get_next_version(current, channel)


class CachedReads(Forwarding):
    def __init__(self, inner: BaseCheckpointSaver[str], known: Callable[[], Known]) -> None:
        super().__init__(inner)
        self._known = known

    def get_delta_channel_history(
        self, *, config: RunnableConfig, channels: Sequence[str]
    ) -> Mapping[str, DeltaChannelHistory]:
        checkpoint, memory = known = self._known()
        if not memory.opened or list(channels) != ["memory"]:
            return super().get_delta_channel_history(config=config, channels=channels)
        if config["configurable"].get("checkpoint_id") == checkpoint:
            return {"memory": {"seed": memory.stored, "writes": []}}
        # LangGraph's own walk through the ancestors, which ends at the first snapshot it meets.
        return BaseCheckpointSaver.get_delta_channel_history(
            _WithSnapshot(self._inner, known), config=config, channels=channels
        )


class _WithSnapshot(Forwarding):
    """Shows the known checkpoint as though a snapshot had been stored in it."""

    def __init__(self, inner: BaseCheckpointSaver[str], known: Known) -> None:
        super().__init__(inner)
        self._checkpoint, self._memory = known

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        found = super().get_tuple(config)
        if found and found.checkpoint["id"] == self._checkpoint:
            found.checkpoint["channel_values"]["memory"] = self._memory.stored
        return found
