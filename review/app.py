"""The review page's server."""

import gc
import mimetypes
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from ..memory.errors import ConflictError, ImpactCycleError, InputError
from ..workspace import Workspace
from . import all_sessions, api, data_set, media, reviewer, segmenting
from .guard import Guard
from .jobs import Jobs
from .problems import problem

STATIC = Path(__file__).parent / "static"
PORTS = range(8765, 8785)
GARBAGE_THRESHOLD = 50_000


def create_app(
    workspace: Workspace, token: str | None = None, supervisor: str | None = None
) -> FastAPI:
    app = bare_app()
    app.state.workspace, app.state.jobs = workspace, Jobs(workspace)
    app.state.supervisor, app.state.shared = supervisor, bool(token)
    app.middleware("http")(Guard(token))
    app.exception_handler(ImpactCycleError)(_explain)
    app.exception_handler(RequestValidationError)(_explain_bad_request)
    app.exception_handler(404)(_explain_wrong_address)
    # Windows may have another type registered, under which browsers refuse a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def bare_app() -> FastAPI:
    """Only the routes, which is enough for their schema."""
    # No /docs page: FastAPI's loads its scripts from the network. /openapi.json is served.
    app = FastAPI(
        title="IMPACT-CYCLE review",
        version=version("impact-cycle"),
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
    )
    for part in (all_sessions, data_set, reviewer, api, media, segmenting):
        app.include_router(part.router)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    threading.Thread(target=app.state.workspace.background.pick_up, daemon=True).start()
    yield


def _explain(request: Request, error: ImpactCycleError) -> Response:
    bad_input = 409 if isinstance(error, ConflictError) else 400
    return problem(request, bad_input if isinstance(error, InputError) else 500, str(error))


def _explain_bad_request(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return problem(request, 422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")


def _explain_wrong_address(request: Request, error: HTTPException) -> Response:
    unnamed = error.detail == HTTPStatus.NOT_FOUND.phrase
    return problem(request, 404, "there is nothing at this address" if unnamed else error.detail)


def listen(host: str, port: int | None) -> socket.socket:
    """On the given port, or else on the first free one of the usual few."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in PORTS if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family)
        except OSError as error:
            cause = error.strerror
    raise InputError(f"cannot listen on {host}: {cause}")


def server_for(app: FastAPI) -> uvicorn.Server:
    # A memory is a great many small objects without cycles. At the usual threshold, searching
    # them for garbage takes longer than the edit that sets the search off.
    gc.set_threshold(GARBAGE_THRESHOLD)
    # An access log would hold the token.
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=2)
    return uvicorn.Server(config)
