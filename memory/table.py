"""One table of the memory, as typed rows over its plain JSON."""

from collections.abc import Callable, Iterator, Mapping
from typing import Generic, TypeVar

from .errors import InputError
from .record import Json

R = TypeVar("R")


class Table(Mapping[str, R], Generic[R]):
    """Rows are parsed when asked for, so a small edit to a large memory stays small."""

    def __init__(self, stored: Json, table: str, parse: Callable[[Json], R], noun: str) -> None:
        self._stored, self._table, self._parse, self._noun = stored, table, parse, noun
        self._parsed: dict[str, tuple[Json, R]] = {}

    @property
    def _rows(self) -> dict[str, Json]:
        rows: dict[str, Json] = self._stored[self._table]
        return rows

    def __getitem__(self, key: str) -> R:
        row = self._rows[key]
        if key not in self._parsed or self._parsed[key][0] is not row:
            self._parsed[key] = row, self._parse(row)
        return self._parsed[key][1]

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def require(self, key: str) -> None:
        if key not in self._rows:
            raise InputError(f"there is no {self._noun} {key!r}")

    def named(self, key: str) -> R:
        """Look up an id that came from outside."""
        self.require(key)
        return self[key]
