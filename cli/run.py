"""`run` and `resume`."""

from pathlib import Path
from typing import Annotated

import typer

from ..memory.errors import printable
from .app import DryRunOption, JsonOption, SessionId, StoreOption, SupervisorOption, app
from .settings_options import SettingsFlags, with_settings
from .terminal import Bars, say


@app.command()
@with_settings
def run(
    media: Annotated[
        Path, typer.Argument(metavar="MEDIA", help="A video, a folder of its frames, or a picture.")
    ],
    graph: Annotated[Path | None, typer.Option(help="Start from these annotations.")] = None,
    preview: Annotated[
        Path | None,
        typer.Option(metavar="FILE.mp4", help="Also write the video with the graph drawn on it."),
    ] = None,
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
    from .summary import tell_run
    from .working import at_work

    settings = flags.settings()
    if dry_run:
        tell_forecast(media, graph, settings, as_json)
        return

    def create(bars: Bars) -> Session:
        return Session.create(media, graph=graph, settings=settings, store=store, progress=bars)

    with at_work(create, store, as_json) as session:
        status = session.run()
    tell_run(session, status, store, as_json)
    if preview:
        session.export("video").save(preview)
        say(f"Watch the result: {printable(preview)}", "bold", stderr=as_json)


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
    from ..workspace import Session, change_settings, check_usable
    from .summary import tell_run
    from .working import at_work

    with at_work(lambda bars: Session(session, store, progress=bars), store, as_json) as opened:
        settings = change_settings(opened.settings, flags.config, flags.given())
        if settings != opened.settings:
            check_usable(settings)
            opened.configure(settings, supervisor=supervisor)
        status = opened.resume(supervisor=supervisor)
    tell_run(opened, status, store, as_json)
