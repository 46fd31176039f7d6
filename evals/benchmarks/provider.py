"""What a benchmark needs to know of the loopback provider that it is given."""

from collections.abc import Mapping, Sequence, Sized
from typing import Protocol


class Call(Protocol):
    time: float
    """When it came, by `time.monotonic`."""
    instructions: str
    texts: Sequence[str]
    pictures: Sized


class Provider(Protocol):
    urls: Mapping[str, str]
    """By backend."""
    calls: list[Call]
