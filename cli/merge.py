"""`merge`, `split` and `swap`: which boxes are one object."""

from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import EntityId, Frame, apply_edit


@app.command()
def merge(
    session: SessionId,
    entity: EntityId,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The entity that stays.")],
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make one entity of two."""
    apply_edit(session, supervisor, store, as_json, op="merge", entity=entity, into=into)


@app.command()
def split(
    session: SessionId,
    entity: EntityId,
    frame: Frame,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """From a frame on, an entity is another object."""
    apply_edit(session, supervisor, store, as_json, op="split", entity=entity, frame=frame)


@app.command()
def swap(
    session: SessionId,
    entity: EntityId,
    other: Annotated[str, typer.Argument(metavar="OTHER", help="The other entity's id.")],
    frame: Frame,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """From a frame on, each of two entities gets the other's boxes."""
    edit = {"op": "swap", "entity": entity, "other": other, "frame": frame}
    apply_edit(session, supervisor, store, as_json, **edit)
