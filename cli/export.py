"""The export command."""

import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..memory.errors import ImpactCycleError, InputError, listed
from .app import JsonOption, StoreOption, app
from .terminal import Bars, print_json, say

if TYPE_CHECKING:
    from ..workspace import Export

DEFAULT_PLACES = {"keyframes": "keyframes", "report": ".", "video": "."}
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
            help="json, vidor, pvsg, cvat, label-studio, coco, mot, yolo, fiftyone, video, csv, "
            "memory, report or keyframes."
        ),
    ] = "json",
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A file or folder. Default: standard output; for a report or a video, this "
            "folder; for keyframes, ./keyframes; for a data set or several sessions, "
            "./exported. One file can hold several as pvsg, label-studio, coco or csv.",
        ),
    ] = None,
    accepted_only: Annotated[
        bool,
        typer.Option(
            "--accepted-only",
            help="Leave out what is undecided, and in a training set the pictures that show it.",
        ),
    ] = False,
    pictures: Annotated[
        bool,
        typer.Option("--pictures", help="A folder: coco with its pictures, pvsg with its masks."),
    ] = False,
    step: Annotated[
        int, typer.Option(help="In a training set, one picture in so many frames.")
    ] = 1,
    split: Annotated[
        float | None,
        typer.Option(help="In a training set, the share of videos for validation. Default: 0.2."),
    ] = None,
    seed: Annotated[int, typer.Option(help="Another number gives another split.")] = 0,
    tolerance: Annotated[
        float | None,
        typer.Option(
            help="For cvat and label-studio: by how many per cent of its size a box between two "
            "keys may be off. Default: 2 for a model's boxes, and 0 for your file's."
        ),
    ] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write out the corrected graph, a set to train on, a video, the claims or a report."""
    from ..workspace import Session

    if bool(sessions) == everything:
        raise InputError("name one or more sessions, or give --all")
    options: dict[str, object] = {"accepted_only": accepted_only, "pictures": pictures}
    options |= {"step": step, "split": split, "seed": seed, "tolerance": tolerance}
    if not sessions or len(sessions) > 1:
        _export_many(sessions, format, options, output or FOLDER_FOR_MANY, store, as_json)
        return
    with _bars() as bars:
        exported = Session(sessions[0], store, progress=bars).export(format, **options)
        usual = FOLDER_FOR_MANY if exported.is_data_set else "-"
        place = output or DEFAULT_PLACES.get(exported.format, usual)
        made = _saved(exported, place)
    _deliver(made, place, list(exported.left_out), as_json)


@contextmanager
def _bars() -> Iterator[Bars]:
    """Here Ctrl-C unwinds, which removes what is half written."""
    with Bars() as bars:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        yield bars


def _export_many(
    sessions: list[str] | None,
    format: str,
    options: dict[str, object],
    place: str,
    store: str | None,
    as_json: bool,
) -> None:
    from ..workspace import Workspace

    path = Path(place).expanduser()
    folder = place.endswith("/") or path.is_dir()
    one_file = not folder and (
        place == "-" or path.exists() or path.suffix.lower() in FILE_SUFFIXES
    )
    with _bars() as bars:
        many = Workspace(store, progress=bars).export(sessions or None, format, **options)
        made = _saved(many.as_one(), place) if one_file else many.save_in(path)
    _deliver(made, place, many.left_out, as_json)
    if many.failed:
        raise ImpactCycleError(f"these could not be exported: {listed(many.failed)}")


def _saved(exported: "Export", place: str) -> "Export | list[Path]":
    """The export itself, if it is for standard output."""
    if place == "-" and (exported.is_data_set or exported.format == "video"):
        raise InputError(f"this {exported.format} export is no text: give it a path with -o")
    return exported if place == "-" and not exported.is_folder else exported.save(place)


def _deliver(made: "Export | list[Path]", place: str, left_out: list[str], as_json: bool) -> None:
    for omission in left_out[:MOST_OMISSIONS]:
        say(f"left out: {omission}", stderr=True)
    if len(left_out) > MOST_OMISSIONS:
        say(f"and {len(left_out) - MOST_OMISSIONS} more, which --json lists", stderr=True)
    if not isinstance(made, list):
        ((name, content),) = made.files.items()
        if as_json and not name.endswith(".json"):
            print_json({"content": content.decode("utf-8-sig"), "left_out": left_out})
        else:
            sys.stdout.buffer.write(content if content.endswith(b"\n") else content + b"\n")
            sys.stdout.buffer.flush()
    elif as_json:
        print_json({"files": [str(path) for path in made], "left_out": left_out})
    else:
        wrote = f"Wrote {made[0]}" if len(made) == 1 else f"Wrote {len(made)} files to {place}"
        sides = Counter(path.parent.name for path in made if path.parent.parent.name == "images")
        pictures = ", ".join(f"{count} in {side}" for side, count in sorted(sides.items()))
        say(wrote.encode(errors="replace").decode() + (f". Pictures: {pictures}" if sides else ""))
