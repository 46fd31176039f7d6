"""What a failed request means: its cause in one line, and whether and when to try again."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from .providers import without_keys

PASSING = (408, 409, 429)
LONGEST_MESSAGE = 300


@dataclass(frozen=True)
class Trouble:
    cause: str
    passing: bool = False
    wait: float | None = None
    """The seconds that the provider asked for."""
    about_key: bool = False


def one_line(text: object) -> str:
    # Providers echo a wrong key with only its middle starred out.
    line = re.sub(r"\S*\*{4,}\S*", "[key]", " ".join(without_keys(str(text)).split())[:2000])
    return "".join(filter(str.isprintable, line))[:LONGEST_MESSAGE].rstrip(".")


def diagnose(error: BaseException, timeout: float) -> Trouble:
    """Each SDK wraps its HTTP library's errors, and LangChain wraps those in turn."""
    chain = list(_causes(error))
    for link in chain:
        response: Any = getattr(link, "response", None)
        if getattr(response, "status_code", 0) >= 300:
            return _from_response(response)
    # By name, because the two SDKs stand on different HTTP libraries with the same classes.
    kinds = {kind.__name__ for link in chain for kind in type(link).__mro__}
    if "TimeoutException" in kinds:
        return Trouble(f"timed out, with no reply in {timeout:g} s", passing=True)
    if "TransportError" in kinds:
        return Trouble(f"the connection failed: {one_line(chain[-1])}", passing=True)
    return Trouble(f"the exchange does not fit this backend's API: {one_line(error)}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _from_response(response: Any) -> Trouble:
    status, body = response.status_code, response.text
    message = body
    with suppress(ValueError, LookupError, TypeError):
        message = response.json()["error"]["message"]
    return Trouble(
        f"HTTP {status}: {one_line(message) or response.reason_phrase}",
        # OpenAI also says 429 when the account is out of credit, which waiting does not mend.
        passing=(status in PASSING or status >= 500) and "insufficient_quota" not in body,
        wait=_retry_after(response.headers.get("retry-after", ""), body),
        about_key=status in (401, 403) or "API_KEY_INVALID" in body,
    )


def _retry_after(header: str, body: str) -> float | None:
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    with suppress(ValueError, TypeError):
        return max((parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds(), 0)
    # Gemini says it in the body, as a google.rpc.RetryInfo.
    delay = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', body)
    return float(delay[1]) if delay else None
