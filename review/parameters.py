"""What the routes are given: the workspace, and the session that the address names."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request
from pydantic import ConfigDict

from ..memory.errors import InputError
from ..memory.record import Record
from ..memory.state import Memory
from ..workspace import Session, Workspace


class Sent(Record):
    """A request's body. FastAPI prints a warning for one whose schema is built late."""

    model_config = ConfigDict(defer_build=False)


def the_workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


TheWorkspace = Annotated[Workspace, Depends(the_workspace)]


def the_session(session: str, workspace: TheWorkspace) -> Session:
    try:
        return workspace.session(session)
    except InputError as error:
        raise HTTPException(404, f"there is no session {session!r}") from error


TheSession = Annotated[Session, Depends(the_session)]


def the_memory(session: TheSession) -> Memory:
    if not (memory := session.memory).opened:
        raise InputError("the session has not read its video yet")
    return memory


TheMemory = Annotated[Memory, Depends(the_memory)]
