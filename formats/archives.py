"""Annotations in a zip archive, within the limits."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..memory import limits
from ..memory.errors import InputError, listed

ZIPPED = (".xml", ".json", ".txt")
"""The first of these that an archive has is its annotations."""


def is_zip(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(2) == b"PK"


class _Archive(io.FileIO):
    """zipfile reads an archive's whole index in one call, before its size can be asked."""

    indexed = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.indexed:
            limits.check_bytes(limits.ZIP_INDEX_BYTES, size or 0, "the archive's list of files")
        return super().read(size)


def read_zipped(path: Path) -> bytes:
    """The one annotation file in an archive. Nothing is unpacked to disk."""
    with _opened(path) as (archive, files):
        files = [member for member in files if Path(member.filename).name != "labels.txt"]
        by_kind = ([m for m in files if m.filename.lower().endswith(kind)] for kind in ZIPPED)
        members = next(filter(None, by_kind), [])
        if len(members) != 1:
            names = listed(member.filename for member in members) or "none"
            raise InputError(f"the archive must hold one XML, JSON or text file, and holds {names}")
        return _unpacked(archive, members[0])


def read_beside(path: Path, name: str) -> bytes | None:
    """A small file in the archive `path`, or else in the folder that `path` is in."""
    if is_zip(path):
        with _opened(path) as (archive, files):
            found = [member for member in files if Path(member.filename).name == name]
            return _unpacked(archive, found[0]) if found else None
    if not (file := path.with_name(name)).is_file() or file == path:
        return None
    limits.check_bytes(limits.TYPED_BYTES, file.stat().st_size, name)
    return file.read_bytes()


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, list[zipfile.ZipInfo]]]:
    try:
        with _Archive(path) as packed, zipfile.ZipFile(packed) as archive:
            packed.indexed = True
            # macOS adds a hidden twin of every file.
            yield archive, [m for m in archive.infolist() if Path(m.filename).name[:1] != "."]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"the archive cannot be read: {error!s:.120}") from error


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Other methods unpack a whole block at once, however large it turns out to be.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("the archive is packed in an unusual way: unpack it first")
    limits.check_bytes(limits.ANNOTATION_BYTES, member.file_size, member.filename)
    if member.file_size > max(limits.ZIP_RATIO * member.compress_size, 16 * limits.MB):
        raise InputError(
            f"{member.filename} would unpack to over {limits.ZIP_RATIO} times its size"
        )
    with archive.open(member) as file:
        return file.read(member.file_size + 1)
