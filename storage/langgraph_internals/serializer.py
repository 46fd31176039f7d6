"""How checkpoints become bytes."""

import zlib
from typing import Any

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from ...memory.bulk import collector_paused

PACKED = "zlib+"
SMALLEST_PACKED = 16_384
"""Bytes. A snapshot of the memory says the same few things over and over, and packs tenfold."""
PAUSE, PAUSE_WITHIN = b"\xaflanggraph.types\xa9Interrupt", 40
"""The class's name in MessagePack, and how many bytes from the start it ends."""


class PackingSerializer(JsonPlusSerializer):
    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        if len(data) < SMALLEST_PACKED:
            return kind, data
        return PACKED + kind, zlib.compress(data, 1)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, body = data
        if kind.startswith(PACKED):
            kind, body = kind.removeprefix(PACKED), zlib.decompress(body)
        with collector_paused():
            return super().loads_typed((kind, body))


class PauseSkippingSerializer(PackingSerializer):
    """For reading the memory alone: an `Interrupt` would load most of LangChain."""

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        return None if PAUSE in data[1][:PAUSE_WITHIN] else super().loads_typed(data)
