"""The routes that give files: a session's video, its frames and its exports."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Response
from fastapi.responses import FileResponse

from ..memory.errors import InputError
from ..memory.operations.base import require_frame
from ..video.pictures import to_jpeg
from ..video.reader import open_source
from . import downloads
from .loops import loop_of
from .parameters import TheMemory, TheSession, TheWorkspace

router = APIRouter(prefix="/api/sessions")
router.include_router(downloads.router)
KEPT = {"Cache-Control": "private, max-age=86400"}
THUMBNAIL_WIDTH = 224


@router.get("/{session}/video", response_class=FileResponse)
def video(session: TheSession) -> FileResponse:
    """The working copy."""
    try:
        path = session.working_copy().playable()
    except InputError as error:
        raise HTTPException(404, str(error)) from error
    return FileResponse(path, media_type="video/mp4", headers=KEPT)


@router.get("/{session}/thumbnail", response_class=Response)
def thumbnail(session: str, workspace: TheWorkspace) -> Response:
    """A small JPEG of the first frame. It reads no memory, since a list shows dozens."""
    with suppress(InputError), open_source(workspace.working_copy_path(session)) as source:
        first = next(source.frames())
        width, height = first.size
        picture = first.upright(THUMBNAIL_WIDTH, max(THUMBNAIL_WIDTH * height // width, 1))
        return Response(to_jpeg(picture), media_type="image/jpeg", headers=KEPT)
    raise HTTPException(404, f"there is no working copy of a session {session!r}")


@router.get("/{session}/frames/{number}", response_class=Response)
def frame(
    session: TheSession,
    memory: TheMemory,
    number: Annotated[int, Path(ge=0)],
    exact: Annotated[bool, Query(description="Fail rather than give another frame.")] = False,
) -> Response:
    """A JPEG of this frame. If the video is gone, of the nearest that the working copy holds."""
    require_frame(memory, number)
    copy = session.working_copy()
    if not exact and copy.why_not_exact():
        return Response(to_jpeg(copy.frame(number)), media_type="image/jpeg")
    return Response(to_jpeg(copy.exact_frame(number)), media_type="image/jpeg", headers=KEPT)


@router.get("/{session}/previews/{number}", response_class=Response)
def preview(session: TheSession, memory: TheMemory, number: Annotated[int, Path(ge=0)]) -> Response:
    """A JPEG of the nearest frame that the working copy holds, which is quicker to find."""
    require_frame(memory, number)
    picture = to_jpeg(session.working_copy().frame(number))
    return Response(picture, media_type="image/jpeg", headers=KEPT)


@router.get("/{session}/loop", response_class=Response)
def loop(
    session: TheSession, memory: TheMemory, claim: str, sighting: Annotated[int, Query(ge=0)]
) -> Response:
    """An animated WebP: a second or so of one of a claim's sightings, from close by."""
    picture = loop_of(memory, session.working_copy(), memory.claims.named(claim), sighting)
    return Response(picture, media_type="image/webp")
