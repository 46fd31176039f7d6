"""Under which name a browser's edits are logged."""

from fastapi import APIRouter, Request

from ..memory.record import Record
from ..workspace import supervisor_name

router = APIRouter(prefix="/api")


class Reviewer(Record):
    name: str
    certain: bool
    """If not, the page asks for the name, and offers this one."""


def default_name(request: Request) -> str:
    return supervisor_name(request.app.state.supervisor).removeprefix("human:")


@router.get("/reviewer")
def reviewer(request: Request) -> Reviewer:
    """A page with a token is for several people, of whom the server knows at most one."""
    if request.app.state.shared:
        return Reviewer(name="", certain=False)
    return Reviewer(name=default_name(request), certain=bool(request.app.state.supervisor))
