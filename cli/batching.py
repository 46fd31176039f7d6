"""Commands for many videos."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..memory.errors import ImpactCycleError
from .app import JsonOption, StoreOption, app
from .settings_options import SettingsFlags, with_settings
from .terminal import Bars, command, print_json, print_table, say

if TYPE_CHECKING:
    from ..workspace.batch import Outcome


@app.command()
@with_settings
def batch(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Videos or pictures, also in subfolders.")
    ],
    graphs: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Start from the annotations in this folder, or file."),
    ] = None,
    wait: Annotated[
        bool, typer.Option("--wait", help="With a PostgreSQL store, wait for the workers.")
    ] = False,
    *,
    flags: SettingsFlags,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run every video of a folder that is not done yet.

    With a PostgreSQL store the videos are only queued, and `worker` runs them.
    """
    from ..formats.annotations import parsing_once
    from ..storage.store import Store
    from ..workspace.batch import Batch

    opened = Store(store)
    with Bars() as bars, parsing_once():
        bars.on_interrupt = "Stopped. Nothing is lost: the same command goes on."
        work = Batch(folder, graphs, opened, flags.config, flags.given(), bars)
        for warning in work.warnings:
            say(f"warning: {warning}", "yellow", stderr=True)
        if not opened.shared:
            work.run_here(lambda done: say(f"{done.file}: {_state(done)}", stderr=True))
        else:
            work.enqueue()
            if wait:
                say(f"Start workers with: {command('worker', store=store)}", stderr=True)
                work.wait()
        outcomes = work.outcomes()
    if as_json:
        print_json([outcome.to_json() for outcome in outcomes])
    else:
        _print_outcomes(outcomes, store)
    if work.stopped:
        raise ImpactCycleError(
            f"several videos in a row failed, so the batch stopped: {work.stopped}"
        )
    if failed := sum(outcome.state == "failed" for outcome in outcomes):
        raise ImpactCycleError(f"{failed} of {len(outcomes)} files failed")


def _state(outcome: "Outcome") -> str:
    if outcome.action == "not_started":
        return "not started"
    return "queued" if outcome.status and outcome.status.queued else outcome.state


def _print_outcomes(outcomes: list["Outcome"], store: str | None) -> None:
    from ..storage.store import short_id

    def row(outcome: "Outcome") -> list[object]:
        status = outcome.status
        counts: list[int | None] = [None] * 3
        if status and status.revision:
            counts = [sum(status.claims.values()), status.questions, status.model_calls]
        action = outcome.action if outcome.action in ("skipped", "resumed") else None
        error = outcome.error if outcome.action != "not_started" else None
        notes = "; ".join(filter(None, [action, error, outcome.note]))
        session = status and short_id(status.session)
        return [outcome.file, session, _state(outcome), *counts, notes]

    headings = ["file", "session", "state", "claims", "questions", "calls", "note"]
    print_table(headings, map(row, outcomes))
    states = Counter(map(_state, outcomes))
    skipped = sum(outcome.action == "skipped" for outcome in outcomes)
    counted = ", ".join(f"{count} {state}" for state, count in states.most_common())
    say()
    say(f"{len(outcomes)} file(s): {counted}" + (f" ({skipped} skipped)" * bool(skipped)), "bold")
    if states["queued"]:
        say(f"Run them, on any number of machines: {command('worker', store=store)}")
    if questions := sum(outcome.status.questions for outcome in outcomes if outcome.status):
        say(f"Answer the {questions} question(s): {command('review', store=store)}")
    if states["done"] or states["waiting"]:
        say(f"Export them: {command('export', '--all', '-o', 'exported/', store=store)}")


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

    from ..storage.store import Store

    opened = Store(store)
    opened.require_shared()
    from ..workspace.worker import Worker

    working = Worker(opened, lambda line: say(line, stderr=True))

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

    say(f"Working for {opened.database.name}", stderr=True)
    # psycopg cannot use the event loop that is usual on Windows.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(serve())
    if as_json:
        print_json({"finished": working.finished, "failed": working.failed})
    else:
        say(f"{len(working.finished)} video(s) finished, {len(working.failed)} failed.")
