"""The files that batches refused. They have no session, and would otherwise be in no list."""

from collections.abc import Mapping
from pathlib import Path

from ..memory.errors import printable
from ..memory.record import Record
from ..storage.store import Store, now


class Refusal(Record):
    file: str
    error: str
    time: str


def listed(store: Store) -> list[Refusal]:
    rows = store.execute("SELECT file, error, refused FROM refusals")
    return [Refusal(file=file, error=error, time=time) for file, error, time in sorted(rows)]


def note(store: Store, file: Path, error: str) -> None:
    store.execute(
        """INSERT INTO refusals VALUES (?, ?, ?)
        ON CONFLICT (file) DO UPDATE SET error = excluded.error, refused = excluded.refused""",
        printable(file),
        error,
        now(),
    )


def replace_in(store: Store, folder: Path, errors: Mapping[Path, str]) -> None:
    """What was refused in this folder before has since been mended or removed, or is here again."""
    for refusal in listed(store):
        if Path(refusal.file).is_relative_to(printable(folder)):
            forget(store, refusal.file)
    for file, error in errors.items():
        note(store, file, error)


def forget(store: Store, file: str) -> None:
    store.execute("DELETE FROM refusals WHERE file = ?", file)
