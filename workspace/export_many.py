"""Writing many sessions out: into a folder, or as one file where the format holds many videos."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from ..backends.asker import Progress
from ..formats.annotations import unpacked
from ..formats.clips import Clip, DataSet
from ..formats.format import Part
from ..formats.options import ExportOptions
from ..formats.registry import format_named, writable
from ..formats.saving import save_data_set, save_file
from ..formats.video_names import folded
from ..memory.errors import ImpactCycleError, InputError, printable
from ..memory.state import Memory
from ..storage.store import SessionRow, Store
from .export import NO_OPTIONS, Export, clip_of, export, safe_stem
from .session import Session

Name = TypeVar("Name", str, Path)


@dataclass
class ManyExports:
    store: Store
    rows: list[SessionRow]
    format: str
    progress: Progress
    options: ExportOptions = NO_OPTIONS
    left_out: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    """The sessions that could not be exported, each with its cause."""

    def __post_init__(self) -> None:
        self._format = format_named(self.format)
        self.format = self._format.name
        self._format.check(self.options)
        self.is_data_set = self._format.is_set(self.options)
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
        copy_path = self.store.working_copy(row.id)
        try:
            exported = export(memory, copy_path, self.format, alone, self.options, self.progress)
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
        if self.is_data_set:
            return self._save_data_set(folder)
        paths = []
        for row, memory in self._memories():
            exported, name = self._export(row, memory, alone=True), self._names[row.id]
            for own, content in exported.contents.items() if exported else ():
                whole = exported and not exported.is_folder
                below = f"{name}{self._format.suffix}" if whole else name / own
                save_file(folder / below, content)
                paths.append(folder / below)
        return paths

    def _save_data_set(self, folder: Path) -> list[Path]:
        stems = _stems(self._names)

        def clips() -> Iterator[Clip]:
            for row, memory in self._memories():
                copy_path, stem = self.store.working_copy(row.id), stems[row.id]
                clip = clip_of(memory, copy_path, stem, self._format, self.options, self.progress)
                yield clip
                for omission in clip.job.left_out if row.id not in data.failed else ():
                    self._note(row, omission)

        assert self._format.write_set
        data = DataSet(clips, self.options)
        paths = save_data_set(folder, self._format.write_set(data))
        self.left_out[:] = dict.fromkeys([*data.left_out, *self.left_out])
        self.failed += [f"{printable(self._names[id])}: {why}" for id, why in data.failed.items()]
        return paths

    def as_one(self) -> Export:
        if self.is_data_set:
            raise InputError(f"this {self.format} export is a folder: give one, as in -o exported/")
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
        return Export(format=self.format, contents={f"all{self._format.suffix}": joined})

    def _original(self, memory: Memory) -> object:
        original = memory.original
        return unpacked(original) if original and original.format == self.format else None


def _stems(names: dict[str, Path]) -> dict[str, str]:
    """For a data set, whose pictures lie side by side."""
    stems = {id: (safe_stem(name.name), safe_stem(str(name))) for id, name in names.items()}
    return _first_unshared({id: [*own, f"{own[0]}.{id}"] for id, own in stems.items()})


def _first_unshared(choices: dict[str, list[Name]]) -> dict[str, Name]:
    """In any letter case."""
    wanted = Counter(name for own in choices.values() for name in {folded(str(n)) for n in own})
    return {
        id: next(name for name in own if wanted[folded(str(name))] == 1)
        for id, own in choices.items()
    }


def _names(rows: list[SessionRow]) -> dict[str, Path]:
    """As the videos lie in their folders, and as short as tells them apart."""
    videos = {row.id: Path(os.path.normpath(Path(row.request["video"]).absolute())) for row in rows}
    root = os.path.commonpath([video.parent for video in videos.values()])
    choices = {
        id: [path.with_suffix(""), path, path.with_suffix(f".{id[:8]}"), path.with_suffix(f".{id}")]
        for id, path in ((id, video.relative_to(root)) for id, video in videos.items())
    }
    return _first_unshared(choices)
