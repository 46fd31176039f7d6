"""Commands by which a person changes the shape of the graph."""

import re
from typing import Annotated

import typer

from ..memory.errors import InputError
from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .supervising import NewOption, apply_edit

EntityId = Annotated[str, typer.Argument(metavar="ENTITY", help="An entity's id.")]
RelationId = Annotated[str, typer.Argument(metavar="RELATION", help="A relation's id.")]
Frame = Annotated[int, typer.Argument(metavar="FRAME", help="A frame's number, from 0.")]
BOX = "x1,y1,x2,y2 in pixels."


def _corners(box: str) -> list[str]:
    """Also as `questions` prints it, or as it stands in a graph file."""
    corners = re.findall(r"[^\s,\[\]()]+", box)
    if len(corners) != 4:
        raise InputError(f"{box!r} is not a box: give {BOX.removesuffix('.')}")
    return corners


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
        "boxes": [{"frame": frame, "box": _corners(box)}],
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
    edit = {"op": "set_box", "entity": entity, "frame": frame, "box": _corners(box)}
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
