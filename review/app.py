"""The review page's server."""

import gc
import mimetypes
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from ..memory.errors import ConflictError, ImpactCycleError, InputError
from ..storage.store import Store
from . import all_sessions, api
from .desk import Desk
from .guard import Guard, problem

STATIC = Path(__file__).parent / "static"
PORTS = range(8765, 8785)
GARBAGE_THRESHOLD = 50_000


def create_app(store: Store, token: str | None = None, supervisor: str | None = None) -> FastAPI:
    desk = Desk(store)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        threading.Thread(target=desk.pick_up, daemon=True).start()
        yield

    # No /docs page: FastAPI's loads its scripts from the network. /openapi.json is served.
    app = FastAPI(
        title="IMPACT-CYCLE review",
        version=version("impact-cycle"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.desk, app.state.supervisor = desk, supervisor
    app.middleware("http")(Guard(token))
    app.exception_handler(ImpactCycleError)(_explain)
    app.exception_handler(RequestValidationError)(_explain_bad_request)
    app.include_router(all_sessions.router)
    app.include_router(api.router)
    # Windows may have another type registered, under which browsers refuse a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def _explain(_: Request, error: ImpactCycleError) -> Response:
    bad_input = 409 if isinstance(error, ConflictError) else 400
    return problem(bad_input if isinstance(error, InputError) else 500, str(error))


def _explain_bad_request(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return problem(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")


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
