"""What a failed request means: its cause in one line, and whether and when to try again."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from ...memory.record import Json
from .providers import without_keys

PASSING = (408, 409, 429)
LONGEST_MESSAGE = 1000

Kind = Literal["passing", "lasting", "key", "no quota", "daily quota", "content"]
OptionalField = Literal["bounds", "max_tokens"]
"""What a request can do without, if the server will not take it."""

REJECTED_BY_NAME: dict[OptionalField, str] = {
    "bounds": r"""['"`./](min|max)imum\b|(min|max)imum, (min|max)imum|(min|max)_?[iI]tems""",
    "max_tokens": r"(?s)max_tokens.*max_completion_tokens|max_completion_tokens.*max_tokens",
}
FLAGGED = r"content_filter|content_policy_violation|flagged_input|(input|prompt) was flagged"
"""How Azure, OpenAI and OpenRouter say, with a 400 or 403, that they will not look at a picture."""


@dataclass(frozen=True)
class RequestFailure:
    cause: str
    kind: Kind = "lasting"
    wait: float | None = None
    """The seconds that the provider asked for."""
    rejected_fields: frozenset[OptionalField] = frozenset()


def one_line(text: object) -> str:
    # Gemini repeats a line for each quota.
    lines = dict.fromkeys(map(str.strip, without_keys(str(text)).splitlines()))
    # Providers echo a wrong key with only its middle starred out.
    line = re.sub(r"\S*\*{4,}\S*", "[key]", " ".join(" ".join(lines).split())[:2000])
    return "".join(filter(str.isprintable, line))[:LONGEST_MESSAGE].rstrip(".")


def reveal_error_in_body(response: Any) -> None:
    """OpenRouter has sent its 200 by the time that a model fails. This gives the true status."""
    if response.status_code == 200 and response.read() and (error := _error_in(response)):
        code = str(error.get("code"))
        response.status_code = int(code) if re.fullmatch(r"[45]\d\d", code) else 502


def _error_in(response: Any) -> Json:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        body = response.json()
        if not (error := body.get("error") or body["choices"][0].get("error")):
            failed = body["choices"][0]["finish_reason"] == "error"
            return {"message": "the model failed during its reply"} if failed else {}
        return error if isinstance(error, dict) else {"message": error}
    return {}


def diagnose(error: BaseException, timeout: float) -> RequestFailure:
    """Each SDK wraps its HTTP library's errors, and LangChain wraps those in turn."""
    chain = list(_causes(error))
    for link in chain:
        response: Any = getattr(link, "response", None)
        if getattr(response, "status_code", 0) >= 300:
            return _from_response(response)
    # By name, because the two SDKs stand on different HTTP libraries with the same classes.
    kinds = {kind.__name__ for link in chain for kind in type(link).__mro__}
    if "TimeoutException" in kinds:
        return RequestFailure(f"timed out, with no reply in {timeout:g} s", "passing")
    if "TransportError" in kinds:
        return RequestFailure(f"the connection failed: {one_line(chain[-1])}", "passing")
    return RequestFailure(f"the exchange does not fit this backend's API: {one_line(error)}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def _from_response(response: Any) -> RequestFailure:
    status, body, error = response.status_code, response.text, _error_in(response)
    message = str(error.get("message") or body)
    # OpenRouter's own words are only "Provider returned error".
    with suppress(LookupError, TypeError):
        message += f": {error['metadata']['raw']}"
    named = (field for field, words in REJECTED_BY_NAME.items() if re.search(words, message))
    return RequestFailure(
        f"HTTP {status}: {one_line(message) or response.reason_phrase}",
        _kind(status, body),
        _retry_after(response.headers.get("retry-after", ""), body),
        frozenset(named if status in (400, 422) else ()),
    )


def _kind(status: int, body: str) -> Kind:
    if status in (400, 403) and re.search(FLAGGED, body):
        return "content"
    if status in (401, 403) or "API_KEY_INVALID" in body:
        return "key"
    # Gemini asks for a wait of seconds even when only billing, or tomorrow, would help.
    if status == 429 and re.search(r'limit: 0\b|"quotaValue":\s*"0"', body):
        return "no quota"
    if status == 429 and re.search(r"PerDay|per[ _-]day", body):
        return "daily quota"
    # OpenAI also says 429 when the account is out of credit, which waiting does not mend.
    passing = (status in PASSING or status >= 500) and "insufficient_quota" not in body
    return "passing" if passing else "lasting"


def _retry_after(header: str, body: str) -> float | None:
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    with suppress(ValueError, TypeError):
        return max((parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds(), 0)
    # Gemini says it in the body, as a google.rpc.RetryInfo.
    delay = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', body)
    return float(delay[1]) if delay else None
