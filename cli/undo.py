"""`undo` and `rollback`."""

from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .terminal import print_json, say

TOLD = {"revision", "time", "actor", "summary", "claim"}


@app.command()
def undo(
    session: SessionId,
    revision: Annotated[
        int | None, typer.Option(help="Take back only this earlier edit, and keep the later ones.")
    ] = None,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back the last edit, with all that the agents made of it."""
    edit = {"op": "undo"} if revision is None else {"op": "take_back", "revision": revision}
    _go_back(session, supervisor, store, as_json, **edit)


@app.command()
def rollback(
    session: SessionId,
    revision: Annotated[int, typer.Argument(metavar="REVISION", help="A revision: see `log`.")],
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Return to the graph of an earlier revision. The history is kept."""
    _go_back(session, supervisor, store, as_json, op="rollback", revision=revision)


def _go_back(
    session: str, supervisor: str | None, store: str | None, as_json: bool, **edit: object
) -> None:
    from ..workspace import Session
    from .summary import print_list, print_status
    from .working import at_work

    with at_work(lambda bars: Session(session, store, progress=bars), store, as_json) as opened:
        undone = opened.undone_by(opened.record(edit, supervisor=supervisor))
        status = opened.work()
    if as_json:
        print_json(status.to_json() | {"undone": [s.model_dump(include=TOLD) for s in undone]})
        return
    if edit["op"] == "rollback":
        say(f"Rolled back to revision {edit['revision']}. All that the agents did since is undone.")
    print_list("Undone", (f"revision {s.revision}: {s.actor} {s.summary}" for s in undone))
    print_status(opened, status, store)
