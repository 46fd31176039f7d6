"""`set-box` and `remove-box`."""

from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import BOX, EntityId, Frame, apply_edit, corners


@app.command()
def set_box(
    session: SessionId,
    entity: EntityId,
    frame: Frame,
    box: Annotated[str, typer.Argument(metavar="BOX", help=BOX)],
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put an entity's box on one frame."""
    edit = {"op": "set_box", "entity": entity, "frame": frame, "box": corners(box)}
    apply_edit(session, supervisor, store, as_json, **edit)


@app.command()
def remove_box(
    session: SessionId,
    entity: EntityId,
    frame: Frame,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take an entity's box off one frame."""
    apply_edit(session, supervisor, store, as_json, op="remove_box", entity=entity, frame=frame)
