"""Look-ups that pass from one revision to the next, so that a small write stays small."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from .blobs import Blobs
from .header import Header
from .record import Json

Ids = tuple[str, ...]


@dataclass
class Catalogue:
    """Which rows there are, each list in the order of its table."""

    place: dict[str, int] = field(default_factory=dict)
    """Of each claim in its table."""
    claims: dict[tuple[str, str], Ids] = field(default_factory=dict)
    """By their type and what they are about."""
    relations: dict[str, Ids] = field(default_factory=dict)
    """By each of their ends."""
    sighted: dict[str, Ids] = field(default_factory=dict)
    """The claims that list their sightings, by each entity among those."""
    doubts: list[str] = field(default_factory=list)
    """All of those claims."""

    @classmethod
    def of(cls, stored: Json) -> Self:
        made = cls()
        for table in ("claims", "relations"):
            for key, row in stored[table].items():
                made.add(table, key, row)
        return made

    def add(self, table: str, key: str, row: Json) -> None:
        if table == "claims":
            self.place[key] = len(self.place)
            subject = row["type"], row["about"]
            self.claims[subject] = (*self.claims.get(subject, ()), key)
            self.doubts += [key] * ("sightings" in row)
            for entity in {seen["entity"] for seen in row.get("sightings", ())} - {None}:
                self.sighted[entity] = (*self.sighted.get(entity, ()), key)
        else:
            for end in {row["subject"], row["object"]}:
                self.relations[end] = (*self.relations.get(end, ()), key)

    def copy(self) -> "Catalogue":
        return Catalogue(**{name: part.copy() for name, part in vars(self).items()})


FILED_BY = {"claims": ("about",), "relations": ("subject", "object")}


@dataclass
class Index:
    """A part that is None is worked out from the tables when it is next needed."""

    blobs: Blobs
    catalogue: Catalogue | None = None
    due: dict[str, int] | None = None
    """The claims that wait for a round, retired ones too, with the frames at which they start."""
    header: tuple[Json, Header] | None = None
    """The row that was parsed last, and what it gave."""
    standing: list[Json] | None = None
    queue: list[str] | None = None
    _borrowed: bool = False
    """Whether the catalogue is still that of the revision before."""

    def successor(self) -> "Index":
        due = None if self.due is None else self.due.copy()
        return replace(self, due=due, _borrowed=True)

    def follow(self, table: str, key: str, old: Json | None, new: Json | None) -> None:
        """Take in that one row is exchanged for another."""
        if table not in FILED_BY:
            return
        self.standing = self.queue = None
        if table == "claims" and self.due is not None:
            if new and new["due"]:
                self.due[key] = new["start"]
            else:
                self.due.pop(key, None)
        if new is None or (old and any(old[name] != new[name] for name in FILED_BY[table])):
            self.catalogue = None
        elif old is None and self.catalogue:
            if self._borrowed:
                self.catalogue, self._borrowed = self.catalogue.copy(), False
            self.catalogue.add(table, key, new)


class Indexed(dict[str, Any]):
    """A stored memory that carries its index through the graph's state. It is saved without."""

    def __init__(self, stored: Json, index: Index) -> None:
        super().__init__(stored)
        self.index = index

    def __or__(self, parts: Json) -> "Indexed":  # type: ignore[override]
        """With other tables the index no longer holds, and the way to the blobs still does."""
        return Indexed({**self, **parts}, Index(self.index.blobs))
