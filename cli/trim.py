"""`trim`, `fill` and `remove-boxes`: a track's boxes over a range of frames."""

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import End, EntityId, Start, apply_edit


@app.command()
def trim(
    session: SessionId,
    entity: EntityId,
    start: Start,
    end: End,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Keep only an entity's boxes from START to END."""
    edit = {"op": "trim", "entity": entity, "start": start, "end": end}
    apply_edit(session, supervisor, store, as_json, **edit)


@app.command()
def fill(
    session: SessionId,
    entity: EntityId,
    start: Start,
    end: End,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fill the gaps between an entity's boxes from START to END, in straight lines."""
    edit = {"op": "fill", "entity": entity, "start": start, "end": end}
    apply_edit(session, supervisor, store, as_json, **edit)


@app.command()
def remove_boxes(
    session: SessionId,
    entity: EntityId,
    start: Start,
    end: End,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take an entity's boxes off the frames from START to END."""
    edit = {"op": "remove_boxes", "entity": entity, "start": start, "end": end}
    apply_edit(session, supervisor, store, as_json, **edit)
