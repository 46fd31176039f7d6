"""`report` and `find`: the figures of all sessions together, and the claims behind them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .app import JsonOption, StoreOption, app
from .terminal import Bars, command, print_json, print_table, say

if TYPE_CHECKING:
    from ..workspace import FoundClaims

INDEXED = "Stopped. The same command goes on from here."


@app.command()
def report(
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write it as one HTML file, with all its claims."),
    ] = None,
    rows: Annotated[int, typer.Option(min=1, help="The most rows of a table to print.")] = 10,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Report on all sessions: the worst videos, errors, confusions and what was not checked."""
    from ..formats.files import write_whole
    from ..workspace import Workspace, sheet_of

    with Bars(INDEXED) as bars:
        dataset = Workspace(store, progress=bars).dataset
        found = dataset.report()
        if output:
            write_whole(output, dataset.report_html())
    if as_json:
        print_json(found.to_json())
        return
    if output:
        say(f"Wrote {output}")
        return
    sheet = sheet_of(found)
    say(" · ".join(f"{figure.text} {figure.name}" for figure in sheet.figures))
    for table in sheet.tables:
        say()
        say(table.title, "bold")
        say(table.note, "dim")
        shown = table.rows if table.name == "unchecked" else table.rows[:rows]
        if table.name == "progress":  # From its start to its end.
            shown = table.rows[:: -(len(table.rows) // (rows + 1) + 1)][::-1]
        if shown:
            headings = [heading.lower() for heading in table.headings]
            print_table(headings, [[cell.text for cell in row] for row in shown])
        if more := len(table.rows) - len(shown):
            say(f"and {more:,} more: see --rows", "dim")
    say()
    say(f"The claims behind a figure: {command('find', '--help', store=None)}")


@app.command()
def find(
    session: Annotated[str | None, typer.Option(help="Only this session's.")] = None,
    kind: Annotated[
        str | None, typer.Option(help="exist, label, attr, rel, box and so on.")
    ] = None,
    label: Annotated[
        str | None, typer.Option("--class", help="Of the subject. For a label, the first one.")
    ] = None,
    value: Annotated[str | None, typer.Option(help="What it says now.")] = None,
    given: Annotated[str | None, typer.Option(help="What it said at first.")] = None,
    rival: Annotated[str | None, typer.Option(help="What its evidence prefers.")] = None,
    state: Annotated[
        str | None,
        typer.Option(
            help="open, unverified, accepted, corrected, rejected, added or retired; found "
            "(corrected or rejected), standing, doubtful (stands, and is not locked) or "
            "overruled (found wrong by a person)."
        ),
    ] = None,
    by: Annotated[str | None, typer.Option(help="Who decided it: a name, or `arbiter`.")] = None,
    until: Annotated[
        str | None, typer.Option(help="Decided by a person before this UTC time.")
    ] = None,
    gap: Annotated[str | None, typer.Option(help="A line of `What was not checked`.")] = None,
    sample: Annotated[
        str | None, typer.Option(help="Of the spot check: drawn, answered, wrong or open.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 50,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """List claims of all sessions, the most doubtful first."""
    from ..workspace import Workspace, actor_named

    selection = {
        **{"session": session, "kind": kind, "label": label, "value": value, "given": given},
        **{"rival": rival, "state": state, "until": until, "gap": gap, "sample": sample},
        "decider": by and actor_named(by),
    }
    with Bars(INDEXED) as bars:
        found = Workspace(store, progress=bars).dataset.claims(selection, limit)
    if as_json:
        print_json(found.to_json())
    else:
        print_claims(found)


def print_claims(found: "FoundClaims") -> None:
    from ..workspace import decider_name, short_id

    if not found.total:
        say("No claim is like that.")
        return
    print_table(
        ["session", "claim", "video", "says", "state", "decided by", "risk"],
        [
            (
                short_id(c.session),
                c.claim,
                c.video,
                c.says + f" (was {c.given})" * (c.given != c.value),
                c.state,
                decider_name(c.decider),
                f"{c.risk:.0%}" if c.risk else "",
            )
            for c in found.claims
        ],
    )
    if more := found.total - len(found.claims):
        say(f"and {more:,} more: see --limit")


def spot_check_all(
    size: int | None, supervisor: str | None, store: str | None, as_json: bool
) -> None:
    """Without a size, an open one goes on."""
    from ..workspace import Workspace, check_in_words, short_id

    with Bars(INDEXED) as bars:
        dataset = Workspace(store, progress=bars).dataset
        check = dataset.spot_check()
        if size is not None:
            check = dataset.draw_sample(size, supervisor=supervisor)
        elif not (check and check.open):
            check = dataset.draw_sample(supervisor=supervisor)
        drawn = dataset.claims({"sample": "open"}, check.open).claims
    if as_json:
        print_json(check.to_json())
        return
    by_key = {claim.key: claim for claim in drawn}
    waiting = [by_key[key] for key in check.waiting if key in by_key]
    print_table(
        ["session", "claim", "video", "says"],
        [(short_id(c.session), c.claim, c.video, c.says) for c in waiting],
    )
    say(check_in_words(check))
    say(f"Decide them in this order with `edit`, or press P in {command('review', store=store)}")
