"""The HTTP API. Each route is a thin call on `Session`."""

import json
import pathlib
from contextlib import suppress
from io import BytesIO
from typing import Annotated
from urllib.parse import quote
from zipfile import ZipFile

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import ConfigDict, Field

from ..graph_flow.edit_operations import supervisor_name
from ..graph_flow.edits import Correction, Undo
from ..memory.answering import Recollection
from ..memory.errors import InputError
from ..memory.operations.base import require_frame
from ..memory.record import Record
from ..memory.state import Memory
from ..storage.store import short_id
from ..video.pictures import to_jpeg
from ..video.reader import open_source
from ..workspace.conflicts import Seen
from ..workspace.export import FORMATS
from ..workspace.session import Session
from ..workspace.status import Status
from .cards import Card, Cards, card_for, next_cards
from .desk import Desk
from .history import Step, step_at, steps, undoable_step
from .scene import Scene, Setting, film_of, scene_of

router = APIRouter(prefix="/api/sessions")
KEPT = {"Cache-Control": "private, max-age=86400"}
THUMBNAIL_WIDTH = 224


def the_desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(the_desk)]


def the_session(session: str, desk: TheDesk) -> Session:
    try:
        return desk.session(session)
    except InputError as error:
        raise HTTPException(404, f"there is no session {session!r}") from error


TheSession = Annotated[Session, Depends(the_session)]


def the_memory(session: TheSession) -> Memory:
    if not (memory := session.memory).opened:
        raise InputError("the session has not read its video yet")
    return memory


TheMemory = Annotated[Memory, Depends(the_memory)]


def the_copy(session: str, desk: TheDesk) -> pathlib.Path:
    """No path ever comes from the request. It opens no session, which would close another."""
    with suppress(InputError):
        if (path := desk.store.working_copy(desk.store.find(session).id)).is_file():
            return path
    raise HTTPException(404, f"there is no working copy of a session {session!r}")


TheCopy = Annotated[pathlib.Path, Depends(the_copy)]


class Overview(Record):
    status: Status
    activity: str | None
    """What the agents are doing, if this server runs them."""
    checking: int
    """How many claims wait for the agents."""
    undo: Step | None
    """What an undo would take back."""
    supervisor: str
    """Whose edits they are, if the page gives no name."""


class Submission(Record):
    model_config = ConfigDict(extra="forbid")

    edit: Annotated[Correction, Field(discriminator="op")]
    seen: Seen
    supervisor: str | None = Field(None, max_length=100)


class Receipt(Record):
    step: Step
    undone: Step | None


@router.get("/{session}")
def overview(request: Request, session: TheSession, desk: TheDesk) -> Overview:
    """Poll this, and read the rest again when its revision moves."""
    status, memory = desk.status(session.id), session.memory
    return Overview(
        status=status,
        activity=desk.activity.get(session.id),
        checking=len(memory.due_claims()),
        undo=undoable_step(memory),
        supervisor=supervisor_name(request.app.state.supervisor).removeprefix("human:"),
    )


@router.get("/{session}/setting")
def setting(memory: TheMemory) -> Setting:
    return Setting(film=film_of(memory), ontology=memory.ontology, formats=tuple(FORMATS))


@router.get("/{session}/questions")
def questions(
    memory: TheMemory,
    limit: Annotated[int, Query(ge=1, le=200)] = 12,
    first: Annotated[str | None, Query(description="A claim to put first, if it is open.")] = None,
    skipped: Annotated[tuple[str, ...], Query(description="Claims to put last.")] = (),
) -> Cards:
    """The open questions, the most useful first."""
    return next_cards(memory, limit, first, skipped)


@router.get("/{session}/claim")
def claim(memory: TheMemory, id: str) -> Card:
    return card_for(memory, memory.claims.named(id))


@router.get("/{session}/ask")
def ask(session: TheSession, question: str) -> Recollection:
    return session.ask(question)


@router.get("/{session}/scene")
def scene(memory: TheMemory) -> Scene:
    return scene_of(memory)


@router.get("/{session}/history")
def history(
    session: TheSession,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    before: Annotated[int | None, Query(description="Only earlier revisions.")] = None,
    claim: str | None = None,
    decisions_only: bool = False,
) -> list[Step]:
    """The newest first."""
    return steps(session.memory, limit, before, claim, decisions_only)


@router.post("/{session}/edits", responses={409: {"description": "The view was stale."}})
def edit(request: Request, session: TheSession, desk: TheDesk, sent: Submission) -> Receipt:
    """Store an edit. The answer comes at once; re-verification runs behind."""
    undone = undoable_step(session.memory) if isinstance(sent.edit, Undo) else None
    supervisor = sent.supervisor or request.app.state.supervisor
    revision = session.record(sent.edit, supervisor=supervisor, seen=sent.seen)
    if session.memory.unfinished:
        desk.work_on(session)
    return Receipt(step=step_at(session.memory, revision), undone=undone)


@router.post("/{session}/resume")
def resume(session: TheSession, desk: TheDesk) -> Status:
    """Let the agents go on with a session that was stopped or that failed."""
    desk.work_on(session)
    return desk.status(session.id)


@router.get("/{session}/video", response_class=FileResponse)
def video(copy: TheCopy) -> FileResponse:
    """The working copy."""
    return FileResponse(copy, media_type="video/mp4", headers=KEPT)


@router.get("/{session}/thumbnail", response_class=Response)
def thumbnail(copy: TheCopy) -> Response:
    """A small JPEG of the first frame. It reads no memory, since a list shows dozens."""
    with open_source(copy) as source:
        first = next(source.frames())
        width, height = first.size
        picture = first.upright(THUMBNAIL_WIDTH, max(THUMBNAIL_WIDTH * height // width, 1))
    return Response(to_jpeg(picture), media_type="image/jpeg", headers=KEPT)


@router.get("/{session}/frames/{number}", response_class=Response)
def frame(
    session: TheSession, memory: TheMemory, desk: TheDesk, number: Annotated[int, Path(ge=0)]
) -> Response:
    """A JPEG of this frame, or of the nearest that the working copy holds."""
    require_frame(memory, number)
    picture = to_jpeg(desk.working_copy(session.id).frame(number))
    return Response(picture, media_type="image/jpeg", headers=KEPT)


@router.get("/{session}/export", response_class=Response)
def export(session: TheSession, format: str = "json") -> Response:
    """One file, or a zip of several. `X-Left-Out` lists what the format cannot hold."""
    exported = session.export(format)
    if len(exported.files) == 1:
        ((name, content),) = exported.files.items()
    else:
        with ZipFile(buffer := BytesIO(), "w") as archive:
            for name, content in exported.files.items():
                archive.writestr(name, content)
        name, content = f"{short_id(session.id)}-{format}.zip", buffer.getvalue()
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "X-Left-Out": json.dumps(exported.left_out),
    }
    return Response(content, media_type="application/octet-stream", headers=headers)
