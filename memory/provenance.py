"""The provenance log Π of Eq. 1. It is append-only, and holds enough to go back and forth."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from pydantic import JsonValue

from .claims import Evidence, Status
from .record import Json, Record

TableName = Literal["header", "entities", "relations", "claims", "evidence"]
TABLES: tuple[TableName, ...] = ("header", "entities", "relations", "claims", "evidence")

Change = list[Any]
"""[table, key, before, after]: the fields that differ, or None where there is no row."""


class Stamp(Record):
    """Who made a write, and when."""

    role: str
    actor: str
    time: str
    model: str | None = None
    checkpoint: str | None = None
    """The LangGraph checkpoint that the writer read. The next one holds the write."""


class LogEntry(Stamp):
    """What one operation did to one claim, or to the session if `claim` is None."""

    revision: int
    operation: str
    claim: str | None = None
    before: JsonValue = None
    after: JsonValue = None
    status: Status | None = None
    reason: str = ""
    evidence: Evidence | None = None


def read_log(stored: Iterable[Json], claim: str | None = None) -> Iterator[LogEntry]:
    for entry in stored:
        for effect in entry["effects"] or [{}]:
            if claim is None or effect.get("claim") == claim:
                yield LogEntry.model_validate(entry | effect)


def difference(before: Json | None, after: Json | None) -> tuple[Json | None, Json | None]:
    if before is None or after is None:
        return before, after
    fields = [name for name in before | after if before.get(name) != after.get(name)]
    return (
        {name: before[name] for name in fields if name in before},
        {name: after[name] for name in fields if name in after},
    )


def patched(row: Json | None, leaving: Json | None, arriving: Json | None) -> Json | None:
    """One side of a change exchanged for the other."""
    if row is None or leaving is None or arriving is None:
        return arriving
    return {name: value for name, value in row.items() if name not in leaving} | arriving


def replay(stored: Iterable[Json]) -> dict[str, dict[str, Json]]:
    """The tables that a log leads to."""
    tables: dict[str, dict[str, Json]] = {name: {} for name in TABLES}
    for entry in stored:
        for table, key, before, after in entry["changes"]:
            row = patched(tables[table].get(key), before, after)
            if row is None:
                del tables[table][key]
            else:
                tables[table][key] = row
    return tables
