"""The routes that follow an object and that show, make and correct masks."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt

from ..backends.segmenting import Point
from ..memory.geometry import Box
from ..memory.record import Json, Record
from .jobs import Jobs, JobState
from .masks import FrameMasks, frame_masks, path_of
from .parameters import Sent, TheMemory, TheSession
from .reviewer import default_name

router = APIRouter(prefix="/api/sessions")


def the_jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


TheJobs = Annotated[Jobs, Depends(the_jobs)]


class _Request(Sent):
    model_config = ConfigDict(extra="forbid")

    supervisor: str | None = Field(None, max_length=100)

    def arguments(self, request: Request) -> Json:
        return dict(self) | {"supervisor": self.supervisor or default_name(request)}


class Clicks(_Request):
    entity: str | None = None
    frame: NonNegativeInt
    inside: tuple[Point, ...] = ()
    outside: tuple[Point, ...] = ()


class MaskCorrection(Clicks):
    entity: str


class FollowRequest(_Request):
    """The arguments of `Session.follow`."""

    entity: str | None = None
    label: str | None = None
    new: bool = False
    frame: NonNegativeInt | None = None
    box: Box | None = None
    inside: tuple[Point, ...] = ()
    outside: tuple[Point, ...] = ()
    start: NonNegativeInt | None = None
    end: NonNegativeInt | None = None


class MasksRequest(_Request):
    """The arguments of `Session.add_masks`."""

    entities: tuple[str, ...] = ()
    start: NonNegativeInt | None = None
    end: NonNegativeInt | None = None
    step: PositiveInt = 1


class Outline(Record):
    path: str


@router.get("/{session}/masks")
def masks(memory: TheMemory, frame: Annotated[int, Query(ge=0)]) -> FrameMasks:
    """The masks of one frame, as SVG paths."""
    return frame_masks(memory, frame)


@router.post("/{session}/outline")
def outline(session: TheSession, sent: Clicks) -> Outline:
    """The mask that these clicks lead to. Nothing is changed."""
    seen = session.outline(sent.entity, sent.frame, inside=sent.inside, outside=sent.outside)
    return Outline(path=path_of(seen.mask) if seen.mask else "")


@router.post("/{session}/follow")
def follow(request: Request, session: TheSession, jobs: TheJobs, sent: FollowRequest) -> JobState:
    """Start following an object. `/jobs` tells how it goes."""
    arguments = sent.arguments(request)
    return jobs.start(
        session,
        f"following {sent.entity or sent.label}",
        lambda stop, progress: session.follow(
            **arguments, stop=stop, progress=progress, wait=False
        ),
    )


@router.post("/{session}/masks")
def add_masks(request: Request, session: TheSession, jobs: TheJobs, sent: MasksRequest) -> JobState:
    """Start making masks. `/jobs` tells how it goes."""
    arguments = sent.arguments(request)
    entities = arguments.pop("entities")
    return jobs.start(
        session,
        "making masks",
        lambda stop, progress: session.add_masks(
            *entities, **arguments, stop=stop, progress=progress
        ),
    )


@router.post("/{session}/correct-mask")
def correct_mask(
    request: Request, session: TheSession, jobs: TheJobs, sent: MaskCorrection
) -> JobState:
    """Keep what `/outline` gives for these clicks. `/jobs` tells how it goes."""
    arguments, task = sent.arguments(request), f"correcting the mask of {sent.entity}"
    return jobs.start(session, task, lambda *_: session.correct_mask(**arguments, wait=False))


@router.get("/{session}/jobs")
def list_jobs(session: TheSession, jobs: TheJobs) -> list[JobState]:
    """Those that this server runs for the session, and the last that have ended."""
    return jobs.of(session.id)


@router.post("/{session}/jobs/{job}/stop")
def stop_job(session: TheSession, jobs: TheJobs, job: str) -> list[JobState]:
    """End a job early. What it has found is kept, as one edit."""
    if all(state.id != job for state in jobs.of(session.id)):
        raise HTTPException(404, f"there is no job {job!r}")
    jobs.stop(job)
    return jobs.of(session.id)
