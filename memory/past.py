"""What the memory said at an earlier revision, and which of its past still stands."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping

from .index import Index, Indexed
from .provenance import TABLES, Entry, patched
from .record import Json
from .state import Memory

GOING_BACK = ("undo", "rollback")
CLASS_CHANGES = ("add_class", "rename_class")
"""They change names, and are nobody's decision on a claim."""

Versions = dict[str, list[tuple[int, Json | None]]]
"""By key, the newest first: minus a revision that changed the row, and the row before it."""


class _RowsAt(Mapping[str, Json]):
    def __init__(self, now: Mapping[str, Json], versions: Versions, revision: int) -> None:
        self._now, self._versions, self._revision = now, versions, revision

    def __getitem__(self, key: str) -> Json:
        versions = self._versions.get(key, [])
        later = bisect_right(versions, -self._revision - 1, key=lambda version: version[0])
        if (row := versions[later - 1][1] if later else self._now.get(key)) is None:
            raise KeyError(key)
        return row

    def __iter__(self) -> Iterator[str]:
        return (key for key in dict.fromkeys([*self._now, *self._versions]) if key in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Past:
    """Reads the log backwards, and only as far as it is asked to."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._unread = memory, len(memory.entries)
        self._versions: dict[str, Versions] = {table: {} for table in TABLES}
        self._catalogue, self._borrowed = memory.catalogue, True

    def at(self, revision: int) -> Memory:
        """For wording the claims of that revision. Its lists, such as `claims_on`, are today's."""
        entries, stored = self._memory.entries, self._memory.stored
        while self._unread and entries[self._unread - 1]["revision"] > revision:
            self._unread -= 1
            self._take_back(entries[self._unread])
        tables: Json = {
            t: _RowsAt(stored[t], self._versions[t], revision) for t in TABLES if t != "header"
        }
        index = Index(self._memory.blobs, self._catalogue, header=self._memory.index.header)
        return Memory(Indexed({**stored, **tables, "revision": revision}, index))

    def _take_back(self, entry: Entry) -> None:
        for table, key, before, after in entry["changes"]:
            versions = self._versions[table].setdefault(key, [])
            later = versions[-1][1] if versions else self._memory.stored[table].get(key)
            versions.append((-entry["revision"], row := patched(later, after, before)))
            if table == "claims" and row and key not in self._catalogue.place:
                if self._borrowed:
                    self._catalogue, self._borrowed = self._catalogue.copy(), False
                self._catalogue.add(table, key, row)


def standing_entries(memory: Memory) -> list[Entry]:
    """The log without what has been taken back, and without the entries that took it back."""
    found, reach, taken_back = [], memory.revision, set()
    for entry in reversed(memory.entries):
        if entry["revision"] > reach or entry["revision"] in taken_back:
            continue
        if entry["operation"] in GOING_BACK:
            reach = entry["effects"][0]["after"]
        elif entry["operation"] == "take_back":
            taken_back.add(entry["effects"][0]["before"])
        else:
            found.append(entry)
    return found[::-1]


def belief_entries(memory: Memory) -> list[Entry]:
    """Those that stand, without the changes of class."""
    return [entry for entry in standing_entries(memory) if entry["operation"] not in CLASS_CHANGES]


def deciders(memory: Memory) -> dict[str, str]:
    """By claim, whose decision it is that stands. An undecided claim has none."""
    found: dict[str, str] = {}
    for entry in belief_entries(memory):
        for table, key, _, after in entry["changes"]:
            if (
                table == "claims"
                and after
                and (after.keys() & {"status", "value"} or after.get("locked"))
            ):
                found[key] = entry["actor"]
    rows = memory.stored["claims"]
    return {
        key: actor
        for key, actor in found.items()
        if key in rows and rows[key]["status"] in ("accepted", "rejected")
    }
