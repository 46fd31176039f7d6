"""`set-span` and `reverse`: changes to a relation."""

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import End, RelationId, Start, apply_edit


@app.command()
def set_span(
    session: SessionId,
    relation: RelationId,
    start: Start,
    end: End,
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
