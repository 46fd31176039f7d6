"""A mask: which pixels of one frame an object covers, as COCO's compressed run lengths."""

from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pycocotools import mask as rle
from pydantic import PositiveInt, model_validator

from .geometry import Box, intersection, iou
from .record import Record

if TYPE_CHECKING:
    from pycocotools import _EncodedRLE

Bitmap = NDArray[np.bool_]
"""Height by width."""

FITS = 0.75
"""The least IoU of a new box with the old one, or with its mask's bounds, for the mask to stay.

Stored writes are replayed with it, so it belongs to the format.
"""


class Mask(Record):
    size: tuple[PositiveInt, PositiveInt]
    """Height and width of the whole picture."""
    counts: str

    @model_validator(mode="after")
    def _covers_the_picture(self) -> Self:
        # pycocotools does not check this, and would decode whatever its buffer held.
        height, width = self.size
        if _pixels_counted(self.counts) != height * width:
            raise ValueError(f"the counts are not COCO's run lengths of a {width}x{height} picture")
        return self

    @classmethod
    def of(cls, bitmap: ArrayLike) -> "Mask":
        pixels = np.asfortranarray(np.asarray(bitmap, bool), np.uint8)
        counts = rle.encode(pixels)["counts"]
        text = counts if isinstance(counts, str) else counts.decode()
        return cls.model_construct(size=pixels.shape, counts=text)

    @property
    def encoded(self) -> "_EncodedRLE":
        """As pycocotools takes it."""
        return {"size": list(self.size), "counts": self.counts}

    def bitmap(self) -> Bitmap:
        return rle.decode(self.encoded).astype(bool)

    @property
    def area(self) -> int:
        return int(rle.area(self.encoded))

    @property
    def bounds(self) -> Box:
        """All zeros if it is empty."""
        x, y, width, height = rle.toBbox(self.encoded).tolist()
        return x, y, x + width, y + height

    def fits(self, box: Box) -> bool:
        return iou(self.bounds, intersection(box, (0, 0, self.size[1], self.size[0]))) >= FITS

    def resized(self, width: int, height: int) -> "Mask":
        if self.size == (height, width):
            return self
        rows, columns = (
            ((np.arange(new) + 0.5) * old / new).astype(int)
            for old, new in zip(self.size, (height, width), strict=True)
        )
        return Mask.of(self.bitmap()[np.ix_(rows, columns)])


def _pixels_counted(counts: str) -> int | None:
    """The sum of the run lengths, or None if the text is not such a list.

    A character holds five bits of a signed number, and a sixth if more follow. From the fourth
    on, a number is the difference from the one two before.
    """
    codes = np.frombuffer(counts.encode(), np.uint8).astype(np.int64) - ord("0")
    if not len(codes) or codes.min() < 0 or codes.max() > 63 or codes[-1] & 32:
        return None
    ends = np.flatnonzero(codes < 32) + 1
    starts = np.concatenate([[0], ends[:-1]])
    if (lengths := ends - starts).max() > 6:
        return None
    places = np.arange(len(codes)) - np.repeat(starts, lengths)
    runs = np.add.reduceat((codes & 31) << 5 * places, starts)
    runs -= (codes[ends - 1] >> 4) << 5 * lengths
    runs[1::2], runs[2::2] = runs[1::2].cumsum(), runs[2::2].cumsum()
    return int(runs.sum()) if runs.min() >= 0 else None
