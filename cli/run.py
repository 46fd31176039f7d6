"""`run` and `resume`."""

from pathlib import Path
from typing import Annotated

import typer

from .app import DryRunOption, JsonOption, SessionId, StoreOption, SupervisorOption, app
from .settings_options import SettingsFlags, with_settings


@app.command()
@with_settings
def run(
    media: Annotated[Path, typer.Argument(metavar="MEDIA", help="A video, or a picture.")],
    graph: Annotated[Path | None, typer.Option(help="Start from these annotations.")] = None,
    *,
    flags: SettingsFlags,
    dry_run: DryRunOption = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Build a video's memory and verify it, until it is done or needs a person.

    The models are local unless you choose a hosted backend, which is sent pictures of the video.
    """
    from ..workspace import Session
    from .dry_run import tell_forecast
    from .summary import work

    settings = flags.settings()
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
@with_settings
def resume(
    session: SessionId,
    *,
    flags: SettingsFlags,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Go on with a session that was stopped or that failed.

    It keeps its settings, except for those that you give here. The change is logged.
    """
    from ..workspace import Session, Status, change_settings, check_usable
    from .summary import work

    def go_on(opened: Session) -> Status:
        settings = change_settings(opened.settings, flags.config, flags.given())
        if settings != opened.settings:
            check_usable(settings)
            opened.configure(settings, supervisor=supervisor)
        return opened.resume()

    work(lambda bars: Session(session, store, progress=bars), go_on, store, as_json, whole=True)
