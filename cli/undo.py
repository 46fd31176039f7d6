"""`undo` and `rollback`."""

from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import apply_edit


@app.command()
def undo(
    session: SessionId,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back the last edit, with all that the agents made of it."""
    apply_edit(session, supervisor, store, as_json, op="undo")


@app.command()
def rollback(
    session: SessionId,
    revision: Annotated[int, typer.Argument(metavar="REVISION", help="A revision: see `log`.")],
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Return to the graph of an earlier revision. The history is kept."""
    apply_edit(session, supervisor, store, as_json, op="rollback", revision=revision)
