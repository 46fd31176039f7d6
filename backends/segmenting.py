"""What may be asked of a segmenter: the mask of what is pointed at, and where that goes next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from ..memory.geometry import Box
from ..memory.masks import Mask
from ..video.reader import Pixels

Point = tuple[float, float]
Examples = Sequence[tuple[Pixels, Mask]]
"""Pictures of one object, each with its mask."""


@dataclass(frozen=True)
class Pointing:
    """Which object is meant, in the picture's pixels. It has a box, a mask or a point `inside`."""

    box: Box | None = None
    inside: tuple[Point, ...] = ()
    outside: tuple[Point, ...] = ()
    mask: Mask | None = None
    """An earlier mask, which the points correct."""


class Follower(Protocol):
    """One object on its way through a video, forwards or backwards."""

    def find(self, picture: Pixels, remember: bool = True) -> Mask | None:
        """None where it is not seen. A picture that is not remembered may be out of order."""


class Segmenter(Protocol):
    @property
    def name(self) -> str:
        """Goes into the provenance."""

    def outline(self, picture: Pixels, pointing: Pointing) -> Mask | None:
        """None if it finds nothing there."""

    def follower(self, examples: Examples) -> Follower:
        """It sets out from the last of them."""
