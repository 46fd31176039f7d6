"""`log`: who changed what."""

import json
from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, app
from .terminal import print_json, print_table


@app.command()
def log(
    session: SessionId,
    claim: Annotated[str | None, typer.Argument(metavar="[CLAIM]", help="Only this claim.")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show who changed what, when and why."""
    from ..workspace import StoredSession

    def change(before: object, after: object) -> str:
        values = dict.fromkeys(
            v if isinstance(v, str) else json.dumps(v) for v in (before, after) if v
        )
        return " -> ".join(values)

    opened = StoredSession(session, store)
    entries, quotes = opened.log(claim), opened.quotes()
    if as_json:
        print_json([entry.to_json() for entry in entries])
    else:
        print_table(
            ["rev", "time (UTC)", "actor", "operation", "claim", "said then", "value", "reason"],
            [
                (
                    e.revision,
                    e.time[:19],
                    e.actor,
                    e.operation,
                    e.claim,
                    e.claim and quotes.of(e.claim, e.revision),
                    change(e.before, e.after),
                    e.reason,
                )
                for e in entries
            ],
        )
