"""The channel that holds the memory. It rests on `DeltaChannel`, which is in beta."""

import math
from collections.abc import Sequence
from typing import Any, Self

from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.base import PendingWrite
from langgraph.graph import StateGraph

from ...contracts.reducer import reduce
from ...memory.blobs import Blobs, Fetch
from ...memory.record import Json
from .stored_values import CHANNEL

WRITES_BETWEEN_SNAPSHOTS = 500
"""A snapshot is as large as the memory; without any, opening replays every write."""
SMALLEST_SNAPSHOT, GROWTH_BETWEEN_SNAPSHOTS = 2000, 1.25
"""A few large writes take long to replay too. In claims and log entries."""


def _size_class(stored: Json) -> int:
    size = len(stored["claims"]) + len(stored["log"]) if stored else 0
    return math.ceil(math.log(max(size / SMALLEST_SNAPSHOT, 1), GROWTH_BETWEEN_SNAPSHOTS))


class MemoryChannel(DeltaChannel[Json]):
    """Stores writes instead of whole memories, and lets no `Overwrite` past the reducer."""

    def from_checkpoint(self, checkpoint: Any) -> Self:
        """A snapshot comes as bare JSON. The reducer gives it its way to the store's blobs."""
        channel = super().from_checkpoint(checkpoint)
        if channel.value:
            channel.value = self.reducer(channel.value, [])
        return channel

    def update(self, values: Sequence[Any]) -> bool:
        """Asks for a snapshot also whenever the memory has grown by a quarter."""
        if values:
            before = self.value if self.is_available() else {}
            self.value = self.reducer(before, values)
            grown = _size_class(self.value) > _size_class(before)
            self.snapshot_frequency = 1 if grown else WRITES_BETWEEN_SNAPSHOTS
        return bool(values)

    def replay_writes(self, writes: Sequence[PendingWrite]) -> None:
        self.update([value for _, _, value in writes])


def install_memory_channel(graph: StateGraph[Any, Any, Any, Any], fetch: Fetch) -> None:
    """Not in the state's annotation, since each graph reads the blobs of its own store."""

    def reducer(stored: Json, values: Sequence[Any]) -> Json:
        return reduce(stored, values, Blobs(fetch))

    channel = MemoryChannel(reducer, dict, snapshot_frequency=WRITES_BETWEEN_SNAPSHOTS)
    channel.key = CHANNEL
    graph.channels[CHANNEL] = graph.schemas[graph.state_schema][CHANNEL] = channel
