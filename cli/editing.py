"""What the commands that make an edit share."""

import re
from typing import Annotated

import typer

from ..memory.errors import InputError

ClaimId = Annotated[str, typer.Argument(metavar="CLAIM", help="A claim's id: see `claims`.")]
EntityId = Annotated[str, typer.Argument(metavar="ENTITY", help="An entity's id.")]
RelationId = Annotated[str, typer.Argument(metavar="RELATION", help="A relation's id.")]
Frame = Annotated[int, typer.Argument(metavar="FRAME", help="A frame's number, from 0.")]
Start = Annotated[int, typer.Argument(metavar="START", help="The first frame.")]
End = Annotated[int, typer.Argument(metavar="END", help="The last frame, inclusive.")]
NewOption = Annotated[
    bool, typer.Option("--new", help="Add the value to the ontology if it is missing.")
]
BOX = "x1,y1,x2,y2 in pixels."


def corners(box: str) -> list[str]:
    """Also as `questions` prints it, or as it stands in a graph file."""
    numbers = re.findall(r"[^\s,\[\]()]+", box)
    if len(numbers) != 4:
        raise InputError(f"{box!r} is not a box: give {BOX.removesuffix('.')}")
    return numbers


def apply_edit(
    session: str, supervisor: str | None, store: str | None, as_json: bool, **edit: object
) -> None:
    from ..workspace import Session
    from .summary import tell_edit
    from .working import at_work

    with at_work(lambda bars: Session(session, store, progress=bars), store, as_json) as opened:
        revision = opened.record(edit, supervisor=supervisor)
        status = opened.work_after_edit()
    tell_edit(opened, revision, status, store, as_json)
