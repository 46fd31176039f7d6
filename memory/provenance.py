"""The provenance log Π of Eq. 1. It is append-only, and holds enough to go back and forth."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, TypedDict, get_args

from pydantic import JsonValue

from .claims import Evidence, Status
from .record import Json, Record

TableName = Literal["header", "entities", "relations", "claims", "evidence", "coverage"]
TABLES: tuple[TableName, ...] = get_args(TableName)

Change = tuple[TableName, str, Json | None, Json | None]
"""[table, key, before, after]: the fields that differ, or None where there is no row.

Of a long list, only the part that differs is kept: `runs@40` stands for the runs from the 40th
on. Or the log would list all of a long track's runs again for each edit.
"""
LONG_LIST = 32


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


class Effect(TypedDict, total=False):
    """The fields of a `LogEntry` that differ from claim to claim."""

    claim: str
    before: Any
    after: Any
    status: Status | None
    reason: str
    evidence: Json


class Entry(TypedDict):
    """One operation as the log stores it: a `Stamp`, and what the operation did."""

    role: str
    actor: str
    time: str
    model: str | None
    checkpoint: str | None
    revision: int
    operation: str
    reason: str
    effects: list[Effect]
    changes: list[Change]


def read_log(stored: Iterable[Entry], claim: str | None = None) -> Iterator[LogEntry]:
    for entry in stored:
        for effect in entry["effects"] or [Effect()]:
            if claim is None or effect.get("claim") == claim:
                yield LogEntry.model_validate({**entry, **effect})


def difference(before: Json | None, after: Json | None) -> tuple[Json | None, Json | None]:
    if before is None or after is None:
        return before, after
    fields = [name for name in before | after if before.get(name) != after.get(name)]
    leaving = {name: before[name] for name in fields if name in before}
    arriving = {name: after[name] for name in fields if name in after}
    for name in fields:
        old, new = before.get(name), after.get(name)
        if isinstance(old, list) and isinstance(new, list) and min(len(old), len(new)) >= LONG_LIST:
            start = _shared_start(old, new)
            end = _shared_start(old[start:][::-1], new[start:][::-1])
            for side in (leaving, arriving):
                whole = side.pop(name)
                side[f"{name}@{start}"] = whole[start : len(whole) - end]
    return leaving, arriving


def _shared_start(one: list[Any], other: list[Any]) -> int:
    unequal = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unequal, min(len(one), len(other)))


def patched(row: Json | None, leaving: Json | None, arriving: Json | None) -> Json | None:
    """One side of a change exchanged for the other."""
    if row is None or leaving is None or arriving is None:
        return arriving
    result = {name: value for name, value in row.items() if name not in leaving}
    for key, value in arriving.items():
        name, _, at = key.partition("@")
        if at:
            start, whole = int(at), row[name]
            value = [*whole[:start], *value, *whole[start + len(leaving[key]) :]]
        result[name] = value
    return result


def has_field(side: Json | None, name: str) -> bool:
    """Whether that side of a change has the field, whole or in part."""
    return any(key.partition("@")[0] == name for key in side or ())


def unread_backwards(
    header: Json, entries: Sequence[Entry]
) -> Iterator[tuple[Entry, list[int], list[int]]]:
    """The entries that changed the unread keyframes, the last first, with both lists."""
    for entry in reversed(entries):
        for table, _, before, after in entry["changes"]:
            if table == "header" and (earlier := patched(header, after, before)):
                if has_field(after, "unread_keyframes"):
                    yield entry, earlier["unread_keyframes"], header["unread_keyframes"]
                header = earlier


def replay(stored: Iterable[Entry]) -> dict[str, dict[str, Json]]:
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
