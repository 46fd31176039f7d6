"""The export command."""

import sys
from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, app
from .terminal import print_json, say

DEFAULT_PLACES = {"keyframes": "keyframes", "report": "."}
"""For what is of no use on standard output."""


@app.command()
def export(
    session: SessionId,
    format: Annotated[
        str,
        typer.Option(
            help="json, vidor, pvsg, cvat, label-studio, coco, csv, memory, report or keyframes."
        ),
    ] = "json",
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A file or folder. Default: standard output; for a report, this folder; "
            "for keyframes, ./keyframes.",
        ),
    ] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write out the corrected graph, the claims, a report or the keyframes."""
    from ..graph_flow.session import Session

    exported = Session(session, store).export(format)
    for omission in exported.left_out:
        say(f"left out: {omission}", stderr=True)
    place = output or DEFAULT_PLACES.get(exported.format, "-")
    if place == "-" and len(exported.files) == 1 and exported.format != "keyframes":
        ((name, content),) = exported.files.items()
        if as_json and not name.endswith(".json"):
            print_json({"content": content.decode("utf-8-sig"), "left_out": exported.left_out})
        else:
            sys.stdout.buffer.write(content if content.endswith(b"\n") else content + b"\n")
            sys.stdout.buffer.flush()
        return
    paths = exported.save(place)
    if as_json:
        print_json({"files": [str(path) for path in paths], "left_out": exported.left_out})
    else:
        wrote = f"Wrote {paths[0]}" if len(paths) == 1 else f"Wrote {len(paths)} files to {place}"
        say(wrote.encode(errors="replace").decode())
