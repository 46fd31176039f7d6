"""Commands that set the agents to work."""

from pathlib import Path
from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, app


@app.command()
def run(
    media: Annotated[Path, typer.Argument(metavar="MEDIA", help="A video, or a picture.")],
    graph: Annotated[Path | None, typer.Option(help="Start from these annotations.")] = None,
    backend: Annotated[str | None, typer.Option(help="local (default) or none.")] = None,
    model: Annotated[
        str | None, typer.Option(help="The vision model: a hub name or folder.")
    ] = None,
    detector: Annotated[
        str | None, typer.Option(help="The detector: a hub name or folder.")
    ] = None,
    ontology: Annotated[str | None, typer.Option(help="coco, vidor, pvsg or a file.")] = None,
    preset: Annotated[str | None, typer.Option(help="default or paper.")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Build a video's memory and verify it, until it is done or needs a person."""
    from ..graph_flow.session import Session
    from ..graph_flow.settings import Settings
    from .summary import work

    flags = {
        "backend": backend,
        "model": model,
        "detector": detector,
        "ontology": ontology,
        "preset": preset,
    }
    settings = Settings.checked({name: value for name, value in flags.items() if value})
    work(
        lambda bars: Session.create(
            media, graph=graph, settings=settings, store=store, progress=bars
        ),
        Session.run,
        store,
        as_json,
        whole=True,
    )


@app.command()
def resume(session: SessionId, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Go on with a session that was stopped or that failed."""
    from ..graph_flow.session import Session
    from .summary import work

    work(
        lambda bars: Session(session, store, progress=bars),
        Session.resume,
        store,
        as_json,
        whole=True,
    )
