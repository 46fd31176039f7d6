"""`add-entity`, `add-attribute` and `add-relation`."""

from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import BOX, EntityId, NewOption, apply_edit, corners


@app.command()
def add_entity(
    session: SessionId,
    label: Annotated[str, typer.Argument(metavar="LABEL", help="What it is.")],
    box: Annotated[str, typer.Option(help=BOX)],
    frame: Annotated[int, typer.Option(help="The frame that the box is on.")] = 0,
    new: NewOption = False,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add an object that was missed."""
    edit = {
        "op": "add_entity",
        "label": label,
        "boxes": [{"frame": frame, "box": corners(box)}],
        "new": new,
    }
    apply_edit(session, supervisor, store, as_json, **edit)


@app.command()
def add_attribute(
    session: SessionId,
    entity: EntityId,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Such as color.")],
    value: Annotated[str, typer.Argument(metavar="VALUE", help="Such as red.")],
    new: NewOption = False,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give an entity an attribute, or another value of one that it has."""
    edit = {"op": "add_attribute", "entity": entity, "name": name, "value": value, "new": new}
    apply_edit(session, supervisor, store, as_json, **edit)


@app.command()
def add_relation(
    session: SessionId,
    subject: Annotated[str, typer.Argument(metavar="SUBJECT", help="An entity's id.")],
    predicate: Annotated[str, typer.Argument(metavar="PREDICATE", help="Such as next_to.")],
    object: Annotated[str, typer.Argument(metavar="OBJECT", help="An entity's id.")],
    start: Annotated[int | None, typer.Option(help="Default: when both have appeared.")] = None,
    end: Annotated[int | None, typer.Option(help="Default: when one is last seen.")] = None,
    new: NewOption = False,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a relation that was missed."""
    edit = {"op": "add_relation", "subject": subject, "predicate": predicate, "object": object}
    apply_edit(session, supervisor, store, as_json, **edit, start=start, end=end, new=new)
