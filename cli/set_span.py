"""`set-span` and `reverse`: changes to a relation."""

from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import RelationId, apply_edit


@app.command()
def set_span(
    session: SessionId,
    relation: RelationId,
    start: Annotated[int, typer.Argument(metavar="START", help="Its first frame.")],
    end: Annotated[int, typer.Argument(metavar="END", help="Its last frame.")],
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say when a relation holds."""
    edit = {"op": "set_span", "relation": relation, "start": start, "end": end}
    apply_edit(session, supervisor, store, as_json, **edit)


@app.command()
def reverse(
    session: SessionId,
    relation: RelationId,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Exchange a relation's subject and object."""
    apply_edit(session, supervisor, store, as_json, op="reverse", relation=relation)
