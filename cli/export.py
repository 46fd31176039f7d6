"""The export command."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..memory.errors import ImpactCycleError, InputError, listed
from .app import JsonOption, StoreOption, app
from .terminal import Bars, print_json, say

if TYPE_CHECKING:
    from ..workspace import Export

DEFAULT_PLACES = {"keyframes": "keyframes", "report": "."}
"""For what is of no use on standard output."""
FOLDER_FOR_MANY = "exported/"
FILE_SUFFIXES = (".csv", ".html", ".json", ".txt", ".xml", ".zip")
MOST_OMISSIONS = 20


@app.command()
def export(
    sessions: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SESSION]...", help="Sessions' ids, or their first characters."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every session of the store.")] = False,
    format: Annotated[
        str,
        typer.Option(
            help="json, vidor, pvsg, cvat, label-studio, coco, mot, yolo, video, csv, memory, "
            "report or keyframes."
        ),
    ] = "json",
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A file or folder. Default: standard output; for a report, this folder; "
            "for keyframes, ./keyframes; for several sessions, ./exported. "
            "One file can hold several as pvsg, label-studio, coco or csv.",
        ),
    ] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write out the corrected graph, the claims, a report or the keyframes."""
    from ..workspace import Session

    if bool(sessions) == everything:
        raise InputError("name one or more sessions, or give --all")
    if not sessions or len(sessions) > 1:
        _export_many(sessions, format, output or FOLDER_FOR_MANY, store, as_json)
        return
    exported = Session(sessions[0], store).export(format)
    place = output or DEFAULT_PLACES.get(exported.format, "-")
    _deliver(exported, place, list(exported.left_out), as_json)


def _export_many(
    sessions: list[str] | None, format: str, place: str, store: str | None, as_json: bool
) -> None:
    from ..workspace import Workspace

    path = Path(place).expanduser()
    folder = place.endswith("/") or path.is_dir()
    one_file = not folder and (
        place == "-" or path.exists() or path.suffix.lower() in FILE_SUFFIXES
    )
    with Bars() as bars:
        many = Workspace(store, progress=bars).export(sessions or None, format)
        made = many.as_one() if one_file else many.save_in(path)
    _deliver(made, place, many.left_out, as_json)
    if many.failed:
        raise ImpactCycleError(f"these could not be exported: {listed(many.failed)}")


def _deliver(made: "Export | list[Path]", place: str, left_out: list[str], as_json: bool) -> None:
    for omission in left_out[:MOST_OMISSIONS]:
        say(f"left out: {omission}", stderr=True)
    if len(left_out) > MOST_OMISSIONS:
        say(f"and {len(left_out) - MOST_OMISSIONS} more, which --json lists", stderr=True)
    if isinstance(made, list):
        paths = made
    elif place == "-" and not made.is_folder:
        ((name, content),) = made.files.items()
        if as_json and not name.endswith(".json"):
            print_json({"content": content.decode("utf-8-sig"), "left_out": left_out})
        else:
            sys.stdout.buffer.write(content if content.endswith(b"\n") else content + b"\n")
            sys.stdout.buffer.flush()
        return
    else:
        paths = made.save(place)
    if as_json:
        print_json({"files": [str(path) for path in paths], "left_out": left_out})
    else:
        wrote = f"Wrote {paths[0]}" if len(paths) == 1 else f"Wrote {len(paths)} files to {place}"
        say(wrote.encode(errors="replace").decode())
