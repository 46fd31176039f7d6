"""The routes of the whole data set: its report, its grid and its classes."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import ConfigDict, Field

from ..memory.record import Record
from ..workspace import (
    Chart,
    ClassUse,
    DataSetCheck,
    Done,
    FoundClaims,
    Group,
    Page,
    Selection,
    Sheet,
    Verdict,
    chart_of,
    check_in_words,
    sheet_of,
)
from .crops import crop_of
from .parameters import Sent, TheMemory, TheSession, TheWorkspace
from .reviewer import default_name

router = APIRouter(prefix="/api")
PATIENCE = 2
"""Seconds that a request spends on indexing an older store. The page asks until it is done."""


class Signed(Sent):
    model_config = ConfigDict(extra="forbid")

    supervisor: str | None = Field(None, max_length=100)

    def by(self, request: Request) -> str:
        return self.supervisor or default_name(request)


class ShownReport(Record):
    sheet: Sheet
    chart: Chart | None
    videos: int
    spot_check: DataSetCheck | None
    unread: int


class Listed(Selection, Sent):
    limit: int = Field(50, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class Wanted(Signed):
    """Claims are named as SESSION/CLAIM."""

    group: Group | None = None
    without: tuple[str, ...] = Field((), max_length=10_000)
    only: tuple[str, ...] | None = Field(None, max_length=1000)
    sample: bool = Field(False, description="The spot check's next claims instead.")


class Undoable(Record):
    id: str
    summary: str
    supervisor: str
    unfinished: bool


class ShownPage(Page):
    spot_check: DataSetCheck | None
    verdict: str
    """The spot check's, in words."""


class Settlement(Signed):
    verdicts: tuple[Verdict, ...] = Field(max_length=200)


class Undoing(Signed):
    id: str


class Drawing(Signed):
    size: int


class Change(Signed):
    op: Literal["add", "rename", "merge"]
    name: str
    to: str = Field("", description="Its new name, or the class to merge it into.")


@router.get("/report")
def report(
    workspace: TheWorkspace, videos: Annotated[int, Query(ge=0, le=10**9)] = 100
) -> ShownReport:
    """With the worst so many videos."""
    found = workspace.dataset.report(videos, patience=PATIENCE)
    return ShownReport(**dict(found), sheet=sheet_of(found), chart=chart_of(found.progress))


@router.get("/report/file", response_class=Response)
def report_file(workspace: TheWorkspace) -> Response:
    """One HTML file that needs no other."""
    headers = {"Content-Disposition": 'attachment; filename="report.html"'}
    return Response(workspace.dataset.report_html(), 200, headers, "application/octet-stream")


@router.get("/claims")
def claims(workspace: TheWorkspace, wanted: Annotated[Listed, Query()]) -> FoundClaims:
    """Of all sessions, the most doubtful first."""
    selection = wanted.model_dump(exclude={"limit", "offset"})
    return workspace.dataset.claims(selection, wanted.limit, wanted.offset)


@router.post("/grid")
def grid(workspace: TheWorkspace, sent: Wanted) -> ShownPage:
    """A page of like claims. It changes nothing."""
    check = workspace.dataset.spot_check() if sent.sample else None
    only = sent.only
    if sent.sample and only is None:
        only = tuple(key for key in (check.waiting if check else ()) if key not in sent.without)
    page = workspace.dataset.grid(sent.group, without=sent.without, only=only, patience=PATIENCE)
    if sent.sample:  # Nothing may sway the answers, and a few claims may be alike by chance.
        page = page.model_copy(update={"group": None, "suggested": {}, "offered": ()})
    return ShownPage(**dict(page), spot_check=check, verdict=check_in_words(check))


@router.post("/grid/settle")
def settle(request: Request, workspace: TheWorkspace, sent: Settlement) -> Done:
    """Each verdict is its own edit. One whose claim has changed meanwhile is `left`."""
    return workspace.dataset.settle(sent.verdicts, supervisor=sent.by(request), wait=False)


@router.get("/joint-edits/last")
def undoable(
    workspace: TheWorkspace, sort: Literal["page", "classes"], supervisor: str | None = None
) -> Undoable | None:
    """The last page, or change of class, that stands: anybody's, or this person's."""
    if not (edit := workspace.dataset.undoable(sort, supervisor)):
        return None
    who, unfinished = edit.supervisor.removeprefix("human:"), edit.stage != "done"
    return Undoable(id=edit.id, summary=edit.summary, supervisor=who, unfinished=unfinished)


@router.post("/joint-edits/undo")
def undo(request: Request, workspace: TheWorkspace, sent: Undoing) -> Done:
    return workspace.dataset.undo(sent.id, supervisor=sent.by(request), wait=False)


@router.post("/spot-check")
def draw_sample(request: Request, workspace: TheWorkspace, sent: Drawing) -> DataSetCheck:
    """Begin a spot check of the whole set, in place of any earlier one."""
    return workspace.dataset.draw_sample(sent.size, supervisor=sent.by(request))


@router.get("/classes")
def classes(workspace: TheWorkspace) -> list[ClassUse]:
    return workspace.dataset.classes()


@router.post("/classes")
def change_class(request: Request, workspace: TheWorkspace, sent: Change) -> Done:
    """In every session."""
    dataset, supervisor = workspace.dataset, sent.by(request)
    if sent.op == "add":
        return dataset.add_class(sent.name, supervisor=supervisor)
    change = dataset.merge_class if sent.op == "merge" else dataset.rename_class
    return change(sent.name, sent.to, supervisor=supervisor)


@router.get("/sessions/{session}/crop", response_class=Response)
def crop(
    session: TheSession,
    memory: TheMemory,
    claim: str,
    look: Annotated[
        Literal["still", "moving", "whole"],
        Query(description="From close by, the same along its track, or the whole frame."),
    ] = "still",
    revision: Annotated[
        int | None, Query(description="With it, a browser keeps the reply.")
    ] = None,
) -> Response:
    """A WebP of a claim's subjects."""
    picture = crop_of(memory, session.working_copy(), memory.claims.named(claim), look)
    headers = {} if revision is None else {"Cache-Control": "private, max-age=600"}
    return Response(picture, headers=headers, media_type="image/webp")
