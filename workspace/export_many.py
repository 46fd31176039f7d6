"""Writing many sessions out: into a folder, or as one file where the format holds many videos."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..backends.asker import Progress
from ..formats.annotations import unpacked
from ..formats.files import write_whole
from ..formats.format import Part
from ..formats.registry import format_named, writable
from ..formats.video_names import folded
from ..memory.errors import ImpactCycleError, InputError
from ..memory.state import Memory
from ..storage.store import SessionRow, Store
from ..video.container import printable
from .export import Export, export
from .session import Session


@dataclass
class ManyExports:
    store: Store
    rows: list[SessionRow]
    format: str
    progress: Progress
    left_out: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    """The sessions that could not be exported, each with its cause."""

    def __post_init__(self) -> None:
        self._format = format_named(self.format)
        self.format = self._format.name
        self.rows = list({row.id: row for row in self.rows}.values())
        if not self.rows:
            raise InputError(f"the store {self.store.database.name} has no session to export")
        self._names = _names(self.rows)
        self.left_out += self._format.leaves_out

    def _memories(self) -> Iterator[tuple[SessionRow, Memory]]:
        """One at a time: thousands would not fit at once."""
        for done, row in enumerate(self.rows, 1):
            if (memory := Session(row, self.store).memory).opened:
                yield row, memory
            else:
                self._note(row, "all of it, as the session has not read its video yet")
            self.progress("Exporting", done, len(self.rows))

    def _note(self, row: SessionRow, omission: str) -> None:
        self.left_out.append(f"{printable(self._names[row.id])}: {omission}")

    def _export(self, row: SessionRow, memory: Memory, alone: bool) -> Export | None:
        try:
            exported = export(memory, self.store.working_copy(row.id), self.format, alone)
        except ImpactCycleError as error:
            self.failed.append(f"{printable(self._names[row.id])}: {error}")
            return None
        for omission in exported.left_out:
            if omission not in self._format.leaves_out:
                self._note(row, omission)
        return exported

    def save_in(self, folder: Path) -> list[Path]:
        if folder.is_file():
            raise InputError(f"{folder} is a file, and a folder is needed")
        paths = []
        for row, memory in self._memories():
            exported, name = self._export(row, memory, alone=True), self._names[row.id]
            for own, content in exported.files.items() if exported else ():
                whole = exported and not exported.is_folder
                below = f"{name}{self._format.suffix}" if whole else name / own
                write_whole(folder / below, content)
                paths.append(folder / below)
        return paths

    def as_one(self) -> Export:
        if (join := self._format.join) is None:
            joinable = ", ".join(format.name for format in writable() if format.join)
            raise InputError(
                f"a file of the format {self.format} holds one video: give a folder, as in "
                f"-o exported/, or one of the formats {joinable}"
            )
        parts = [
            Part(content, printable(self._names[row.id]), row.id, self._original(memory))
            for row, memory in self._memories()
            if (exported := self._export(row, memory, alone=False))
            for content in exported.files.values()
        ]
        if not parts:
            raise InputError("none of the sessions has anything to export yet")
        joined = join(parts)
        self.left_out += [f"{part.video}: {what}" for part in parts for what in part.left_out]
        return Export(format=self.format, files={f"all{self._format.suffix}": joined})

    def _original(self, memory: Memory) -> object:
        original = memory.original
        return unpacked(original) if original and original.format == self.format else None


def _names(rows: list[SessionRow]) -> dict[str, Path]:
    """As the videos lie in their folders, and as short as tells them apart in any letter case."""
    videos = {row.id: Path(os.path.normpath(Path(row.request["video"]).absolute())) for row in rows}
    root = os.path.commonpath([video.parent for video in videos.values()])
    choices = {
        id: [path.with_suffix(""), path, path.with_suffix(f".{id[:8]}"), path.with_suffix(f".{id}")]
        for id, path in ((id, video.relative_to(root)) for id, video in videos.items())
    }
    wanted = Counter(name for own in choices.values() for name in {folded(str(n)) for n in own})
    return {
        id: next(name for name in own if wanted[folded(str(name))] == 1)
        for id, own in choices.items()
    }
