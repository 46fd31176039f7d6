"""Who may use the page. It can change and export every session of a store."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable
from ipaddress import ip_address

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from ..memory.errors import InputError
from .problems import problem

SHORTEST_TOKEN = 16
LARGEST_BODY = 1_000_000
OPEN_TO_ALL = ("/main.css", "/icon.svg")
"""What the page that asks for the token is drawn with."""
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def token_for(host: str, given: str | None) -> str | None:
    """An address that other machines can reach is never served without a token."""
    if given and len(given) < SHORTEST_TOKEN:
        raise InputError(f"the token needs at least {SHORTEST_TOKEN} characters")
    return given or (None if is_loopback(host) else secrets.token_urlsafe(24))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Guard:
    def __init__(self, token: str | None) -> None:
        self._digest = _digest(token) if token else None

    async def __call__(
        self, request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        response = self._refusal(request) or self._ask_for_token(request) or await proceed(request)
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-cache")
        return response

    def _refusal(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        name, _, port = host.rpartition(":")
        # A site can point its own name at this machine. With a token, that gains it nothing.
        if not self._digest and not is_loopback(name if port.isdigit() else host):
            return problem(request, 403, "without a token, the page answers only as localhost")
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            return problem(request, 403, "requests from other sites are refused")
        if request.method == "POST":
            length = request.headers.get("content-length", "0")
            if "transfer-encoding" in request.headers or not length.isdigit():
                return problem(request, 411, "the request must state its length")
            if int(length) > LARGEST_BODY:
                return problem(request, 413, f"a request may have at most {LARGEST_BODY} bytes")
        return None

    def _ask_for_token(self, request: Request) -> Response | None:
        if self._digest is None or request.url.path in OPEN_TO_ALL:
            return None
        # Cookies are shared between ports, so each server names its own.
        cookie = f"impact-cycle-{_digest(self._digest)[:8]}"
        if self._fits(_digest(request.query_params.get("token", ""))):
            # Out of the address bar, and so out of bookmarks and screenshots.
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, self._digest, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._fits(request.cookies.get(cookie, "")) or self._fits(_digest(bearer)):
            return None
        cause = "that token is wrong" if "token" in request.query_params else "a token is needed"
        how = "open the address that `impact-cycle review` printed, with its token"
        return problem(request, 401, f"{cause}: {how}")

    def _fits(self, digest: str) -> bool:
        return secrets.compare_digest(digest.encode(), str(self._digest).encode())
