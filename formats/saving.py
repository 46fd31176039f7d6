"""Writing an export's files, so that a failure leaves nothing and a data set replaces nothing."""

import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from ..memory.errors import InputError
from .files import blaming, write_whole

Content = bytes | Callable[[Path], object]
"""What is large or slow to make is a function that writes it to a path."""
File = tuple[str, Content]
"""By its path within the export."""


def as_bytes(content: Content) -> bytes:
    if isinstance(content, bytes):
        return content
    with TemporaryDirectory() as folder, blaming(path := Path(folder, "export")):
        content(path)
        return path.read_bytes()


def save_file(path: Path, content: Content) -> None:
    if isinstance(content, bytes) or (path.exists() and not path.is_file()):
        write_whole(path, as_bytes(content))
        return
    with blaming(path):
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = _partial_in(target.parent)
        try:
            content(partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def save_data_set(folder: Path, files: Iterable[File]) -> list[Path]:
    """It appears only once it is whole. Mixed with an older one, it would be wrong unnoticed."""
    with blaming(folder):
        existed = folder.is_dir()
        partial, names = _partial_in(folder if existed else folder.parent), []
        partial.mkdir(parents=True)
        try:
            for name, content in files:
                _require_free(folder / Path(name).parts[0])
                (path := partial / name).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content) if isinstance(content, bytes) else content(path)
                names.append(name)
            if existed:
                for entry in list(partial.iterdir()):
                    entry.rename(folder / entry.name)
            else:
                partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return [folder / name for name in names]


def _require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(
            f"{path} is already there, and a data set replaces nothing: remove it, or choose "
            "another folder"
        )


def _partial_in(folder: Path) -> Path:
    return folder / f".export.{uuid4().hex[:8]}.partial"
