"""In front of the LangGraph server: who may call it, and the command line's sessions as threads."""

import json
import os
import re
from asyncio import to_thread
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from langgraph_sdk import get_client
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from .checkpointer import server_store

GRAPH = "impact_cycle"
IN_PROCESS = "/noauth"
"""The root path of the server's calls to itself, which no request from outside can set."""
PRIVATE_NETWORK = b"access-control-request-private-network"
THREADS = re.compile(r"/threads/(?:search|count|(?P<id>[0-9a-f-]{36})(?:/.*)?)")


def _is_own_name(host: str) -> bool:
    """Any other name may be a stranger's, which its owner has pointed at this machine."""
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        announced = urlsplit(os.environ.get("LANGGRAPH_API_URL", "")).hostname
        return name in ("localhost", announced) or bool(ip_address(name))
    return False


class OnlyStudio:
    """CORS only hides a reply. A page could still start a run, so its request is refused."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        # The server's copy of `http` in langgraph.json.
        self._studios = json.loads(os.environ["LANGGRAPH_HTTP"])["cors"]["allow_origins"]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan" and scope.get("root_path") != IN_PROCESS:
            headers = Headers(scope=scope)
            host = headers.get("host", "")
            allowed = (None, f"http://{host}", f"https://{host}", *self._studios)
            if headers.get("origin") not in allowed or not _is_own_name(host):
                app = JSONResponse({"detail": "only Studio may call from a browser"}, 403)
            # Chrome asks before Studio's page may reach this machine. The server would say yes,
            # but its CORS layer refuses the question first, and has no setting for that.
            scope["headers"] = [pair for pair in scope["headers"] if pair[0] != PRIVATE_NETWORK]
        await app(scope, receive, send)


class SessionsAsThreads:
    """The server keeps a list of threads of its own, which knows nothing of the command line."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._listed: set[str] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and (asked := THREADS.fullmatch(scope["path"])):
            rows = await to_thread(lambda: server_store().sessions(asked["id"] or ""))
            for row in reversed(rows):
                if row.id not in self._listed:
                    await get_client(api_key=None).threads.create(
                        thread_id=row.id,
                        graph_id=GRAPH,
                        metadata={"video": row.request["video"]},
                        if_exists="do_nothing",
                    )
                    self._listed.add(row.id)
        await self._app(scope, receive, send)


app = Starlette(middleware=[Middleware(OnlyStudio), Middleware(SessionsAsThreads)])
