"""The routes that give exports."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Annotated
from urllib.parse import quote
from zipfile import ZipFile

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from ..formats.files import blaming
from ..formats.options import ExportOptions, Option
from ..formats.registry import writable
from ..memory import limits
from ..memory.record import Record
from .parameters import Sent, TheSession, TheWorkspace

router = APIRouter()
MOST_OMISSIONS = 40
"""They travel in a header, and proxies refuse a long one."""
BINARY = "application/octet-stream"


class Choices(Record):
    options: list[Option]
    set_options: list[Option]
    """Those that count only for a data set."""
    always_a_set: bool


class Request(ExportOptions, Sent):
    model_config = {"extra": "ignore"}

    format: str = "json"
    everything: bool = False
    """With all the other sessions of the store, as a zip."""


@router.get("/{session}/export-choices")
def export_choices(session: TheSession) -> dict[str, Choices]:
    """For each format, the options that it takes."""
    return {
        format.name: Choices(
            options=format.choices,
            set_options=list(format.set_options),
            always_a_set=format.is_set(ExportOptions()),
        )
        for format in writable()
    }


@router.get("/{session}/export", response_class=Response)
def export(
    session: TheSession, workspace: TheWorkspace, asked: Annotated[Request, Query()]
) -> Response:
    """One file, or a zip of several. `X-Left-Out` lists what the format cannot hold."""
    options = asked.model_dump(exclude={"format", "everything"})
    with TemporaryDirectory() as folder:
        if asked.everything:
            many = workspace.export(None, asked.format, **options)
            paths = many.save_in(Path(folder))
            left_out = [*(f"all of {failure}" for failure in many.failed), *many.left_out]
            return _zipped(Path(folder), paths, f"all.{many.format}.zip", left_out)
        exported, stem = session.export(asked.format, **options), Path(session.status().video).stem
        if exported.is_folder:
            name = f"{stem}.{exported.format}.zip"
            return _zipped(Path(folder), exported.save(folder), name, exported.left_out)
    ((name, content),) = exported.files.items()
    name = name if name.startswith(f"{stem}.") else f"{stem}.{name}"
    return Response(content, media_type=BINARY, headers=_headers(name, exported.left_out))


def _zipped(folder: Path, paths: list[Path], name: str, left_out: Sequence[str]) -> Response:
    """On disk, since a data set may not fit in memory. The file has no name, so none is left."""
    with blaming(folder):
        file = TemporaryFile()  # noqa: SIM115
        with ZipFile(file, "w") as archive:
            for path in paths:
                archive.write(path, path.relative_to(folder))
                path.unlink()
    headers = _headers(name, left_out) | {"Content-Length": str(file.tell())}
    return StreamingResponse(_pieces(file), media_type=BINARY, headers=headers)


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while piece := file.read(limits.MB):
            yield piece


def _headers(name: str, left_out: Sequence[str]) -> dict[str, str]:
    more = [f"and {len(left_out) - MOST_OMISSIONS} more"] * (len(left_out) > MOST_OMISSIONS)
    return {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "X-Left-Out": json.dumps([*left_out[:MOST_OMISSIONS], *more]),
    }
