"""The export command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, app
from .terminal import print_json, say


@app.command()
def export(
    session: SessionId,
    format: Annotated[str, typer.Option(help="json or keyframes.")] = "json",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A file or folder. Default: standard output, or ./keyframes."
        ),
    ] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write out the corrected graph, or the keyframes."""
    from ..graph_flow.session import Session

    exported = Session(session, store).export(format)
    for omission in exported.left_out:
        say(f"left out: {omission}", stderr=True)
    if output is None and format != "keyframes":
        sys.stdout.buffer.write(b"".join(exported.files.values()) + b"\n")
        return
    paths = exported.save(output or Path("keyframes"))
    if as_json:
        print_json({"files": [str(path) for path in paths], "left_out": exported.left_out})
    else:
        say(
            f"Wrote {paths[0]}"
            if len(paths) == 1
            else f"Wrote {len(paths)} files to {output or 'keyframes'}"
        )
