"""`worker`: the videos that `batch` has queued."""

from typing import Annotated

import typer

from .app import JsonOption, StoreOption, app
from .terminal import print_json, say


@app.command()
def worker(
    until_empty: Annotated[
        bool, typer.Option("--until-empty", help="Stop when no video is queued or running.")
    ] = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run the videos that `batch` has queued in a PostgreSQL store, one at a time.

    Start as many as you like, on machines that share the database, the videos and the media folder.
    """
    import asyncio
    import os
    import signal

    from ..workspace import Workspace

    workspace = Workspace(store)
    working = workspace.worker(lambda line: say(line, stderr=True))

    def stop(*_: object) -> None:
        for name in (signal.SIGINT, signal.SIGTERM):
            signal.signal(name, lambda *_: os._exit(130))
        say("Stopping after the video in hand. Ctrl-C again leaves it to another.", stderr=True)
        working.stop()

    async def serve() -> None:
        loop = asyncio.get_running_loop()
        for name in (signal.SIGINT, signal.SIGTERM):
            signal.signal(name, lambda *_: loop.call_soon_threadsafe(stop))
        await working.run(until_empty)

    say(f"Working for {workspace.name}", stderr=True)
    # psycopg cannot use the event loop that is usual on Windows.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(serve())
    if as_json:
        print_json({"finished": working.finished, "failed": working.failed})
    else:
        say(f"{len(working.finished)} video(s) finished, {len(working.failed)} failed.")
