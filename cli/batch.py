"""`batch`: every video of a folder."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..memory.errors import ImpactCycleError
from .app import DryRunOption, JsonOption, StoreOption, app
from .settings_options import SettingsFlags, with_settings
from .terminal import Bars, command, print_json, print_table, say

if TYPE_CHECKING:
    from ..workspace import Outcome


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
    dry_run: DryRunOption = False,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run every video of a folder that is not done yet.

    With a PostgreSQL store the videos are only queued, and `worker` runs them.
    """
    from ..workspace import Workspace
    from .dry_run import tell_prospects

    bars = Bars("Stopped. Nothing is lost: the same command goes on.")
    workspace = Workspace(store, progress=bars)
    given = workspace.batch(folder, graphs=graphs, settings=flags.given(), config=flags.config)
    with bars, given as work:
        for warning in work.warnings:
            say(f"warning: {warning}", "yellow", stderr=True)
        if dry_run:
            prospects = work.dry_run()
        elif not workspace.shared:
            work.run(lambda done: say(f"{done.file}: {_state(done)}", stderr=True))
        else:
            work.enqueue()
            if wait:
                say(f"Start workers with: {command('worker', store=store)}", stderr=True)
                work.wait()
    if dry_run:
        tell_prospects(prospects, flags.settings().max_cost, as_json)
        return
    outcomes = work.outcomes()
    if as_json:
        print_json([outcome.to_json() for outcome in outcomes])
    else:
        _print_outcomes(outcomes, store)
    _report_what_is_left(outcomes, work.stopped)


def _report_what_is_left(outcomes: list["Outcome"], stopped: str | None) -> None:
    """On stderr and in the exit code, for a script that reads no table."""
    if running := sum(outcome.state == "running" for outcome in outcomes):
        why = "they are queued, or another process is at work on them"
        say(f"{running} of {len(outcomes)} files are not finished: {why}", stderr=True)
    if stopped:
        raise ImpactCycleError(f"the batch stopped, and the same command goes on: {stopped}")
    if failed := sum(outcome.state == "failed" for outcome in outcomes):
        raise ImpactCycleError(f"{failed} of {len(outcomes)} files failed")


def _state(outcome: "Outcome") -> str:
    if outcome.action == "not_started":
        return "not started"
    return "queued" if outcome.status and outcome.status.queued else outcome.state


def _print_outcomes(outcomes: list["Outcome"], store: str | None) -> None:
    from ..workspace import short_id
    from .wording import money_in_words

    def row(outcome: "Outcome") -> list[object]:
        status = outcome.status
        counts: list[int | None] = [None] * 3
        if status and status.revision:
            counts = [sum(status.claims.values()), status.questions, status.model_calls]
        action = outcome.action if outcome.action in ("skipped", "resumed") else None
        error = outcome.error if outcome.action != "not_started" else None
        unverified = status.claims["unverified"] if status and status.state != "running" else 0
        left = f"{unverified} claim(s) unverified" if unverified and not error else None
        warnings = status.warnings if status else ()
        notes = "; ".join(filter(None, [action, error, outcome.note, left, *warnings]))
        session = status and short_id(status.session)
        return [outcome.file, session, _state(outcome), *counts, notes]

    headings = ["file", "session", "state", "claims", "questions", "calls", "note"]
    print_table(headings, map(row, outcomes))
    states = Counter(map(_state, outcomes))
    skipped = sum(outcome.action == "skipped" for outcome in outcomes)
    counted = ", ".join(f"{count} {state}" for state, count in states.most_common())
    say()
    say(f"{len(outcomes)} file(s): {counted}" + (f" ({skipped} skipped)" * bool(skipped)), "bold")
    if spent := money_in_words([outcome.status for outcome in outcomes if outcome.status]):
        say(spent.capitalize())
    if states["queued"]:
        say(f"Run them, on any number of machines: {command('worker', store=store)}")
    if questions := sum(outcome.status.questions for outcome in outcomes if outcome.status):
        say(f"Answer the {questions} question(s): {command('review', store=store)}")
    if states["done"] or states["waiting"]:
        say(f"Export them: {command('export', '--all', '-o', 'exported/', store=store)}")
