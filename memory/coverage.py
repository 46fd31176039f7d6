"""Which frames were checked for what, and whether the tracks wait for a sweep.

A sweep is one pass of the verifiers over the tracks, in which they propose what they doubt.
"""

from .record import Record

SWEEP = "sweep"
"""The key of the row that is there while a sweep is due. The other rows are `Coverage`."""


class Sweep(Record):
    start: int
    end: int
    """The frames that have changed since the last."""


class Coverage(Record):
    check: str
    """What was looked for, in words that follow "checked for"."""
    spans: tuple[tuple[int, int], ...]
    """Inclusive. Empty if it could not be done."""
    note: str = ""
    """How closely, or why not."""
