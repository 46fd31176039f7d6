"""Whether new tracks, the user's or the constructor's, are checked through time unasked."""

from ...memory.coverage import Sweep
from ...memory.footage import Footage
from ...memory.operations import ScheduleSweep
from ..method import Method

MOST_BOXES_SWEPT = 100_000
"""Checking more takes minutes and much room, so it waits until the user asks for it."""


def first_sweep(
    boxes: int, footage: Footage, method: Method, warnings: list[str]
) -> list[ScheduleSweep]:
    if not method.check_tracks:
        return []
    if boxes > MOST_BOXES_SWEPT:
        warnings.append(
            f"tracks of over {MOST_BOXES_SWEPT:,} boxes are checked through time only when you "
            "run `verify`"
        )
        return []
    return [ScheduleSweep(sweep=Sweep(start=0, end=footage.frames - 1))]
