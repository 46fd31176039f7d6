"""Numbered steps from each format of the store to the next.

A step may be killed anywhere and run again. The store gets its new number only after the step.
"""

from collections.abc import Callable

from ...memory.state import VERSION
from ..database import Database
from . import to_format_2

STEPS: dict[int, Callable[[Database], None]] = {2: to_format_2.migrate}
"""By the format that each leads to."""


def bring_up_to_date(database: Database) -> None:
    if database.read_only or database.version() == VERSION:
        return
    with database.lock("migration", "write", wait=True):
        for version in range(database.version() + 1, VERSION + 1):
            STEPS[version](database)
            database.set_version(version)
