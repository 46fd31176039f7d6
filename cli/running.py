"""Commands that set the agents to work."""

from pathlib import Path
from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .settings_options import (
    BackendOption,
    BaseUrlOption,
    ConfigOption,
    DetectorOption,
    MaxCallsOption,
    ModelOption,
    OntologyOption,
    PresetOption,
    SetOption,
    given,
)


@app.command()
def run(
    media: Annotated[Path, typer.Argument(metavar="MEDIA", help="A video, or a picture.")],
    graph: Annotated[Path | None, typer.Option(help="Start from these annotations.")] = None,
    backend: BackendOption = None,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    detector: DetectorOption = None,
    ontology: OntologyOption = None,
    preset: PresetOption = None,
    max_calls: MaxCallsOption = None,
    assignments: SetOption = None,
    config: ConfigOption = None,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run", help="Only tell the keyframes, and roughly the requests and time."
        ),
    ] = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Build a video's memory and verify it, until it is done or needs a person.

    The models are local unless you choose a hosted backend, which is sent pictures of the video.
    """
    from ..graph_flow.session import Session
    from ..graph_flow.settings_sources import load_settings
    from .forecasting import tell_forecast
    from .summary import work

    models = {"backend": backend, "model": model, "base_url": base_url, "detector": detector}
    flags = given(assignments, **models, ontology=ontology, preset=preset, max_calls=max_calls)
    settings = load_settings(config, flags)
    if dry_run:
        tell_forecast(media, graph, settings, as_json)
        return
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
def resume(
    session: SessionId,
    backend: BackendOption = None,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    detector: DetectorOption = None,
    preset: PresetOption = None,
    max_calls: MaxCallsOption = None,
    assignments: SetOption = None,
    config: ConfigOption = None,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Go on with a session that was stopped or that failed.

    It keeps its settings, except for those that you give here. The change is logged.
    """
    from ..graph_flow.models import check_usable
    from ..graph_flow.session import Session
    from ..graph_flow.settings_sources import change_settings
    from ..graph_flow.status import Status
    from .summary import work

    models = {"backend": backend, "model": model, "base_url": base_url, "detector": detector}
    flags = given(assignments, **models, preset=preset, max_calls=max_calls)

    def go_on(opened: Session) -> Status:
        if (settings := change_settings(opened.settings, config, flags)) != opened.settings:
            check_usable(settings)
            opened.configure(settings, supervisor=supervisor)
        return opened.resume()

    work(lambda bars: Session(session, store, progress=bars), go_on, store, as_json, whole=True)
