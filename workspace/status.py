"""Where a session stands."""

from pathlib import Path
from typing import Literal

from ..backends.usage import Usage
from ..memory.claims import Status as ClaimStatus
from ..memory.coverage import Coverage
from ..memory.errors import printable
from ..memory.record import Record
from ..memory.spot_check import SpotCheckResult
from ..storage.spending import Spent
from ..storage.store import SessionRow
from .summaries import Summary

STOPPED = "stopped before it finished"
UNSETTLED = "it was rolled back to before anything was settled: resume it to check its claims"
EMPTIED = "it was rolled back to before anything was found: undo that, or run the video anew"


class Status(Record):
    session: str
    state: Literal["running", "waiting", "done", "failed"]
    queued: bool = False
    """Running, but it still waits for a worker."""
    revision: int
    claims: dict[ClaimStatus, int]
    questions: int
    probes: int
    model_calls: int
    expected_errors: float
    """How many of the claims that stand are probably wrong."""
    spot_check: SpotCheckResult | None
    box_check: SpotCheckResult | None = None
    """The spot check of boxes."""
    coverage: tuple[Coverage, ...] = ()
    """Which frames of the tracks were checked, and for what."""
    video: str
    path: str
    """Where the video was when the session began."""
    superseded_by: str | None = None
    """The session that a batch made of the same video with other annotations."""
    created: str
    usage: dict[str, Usage]
    """By agent."""
    cost: float | None = None
    """US dollars spent on hosted models. None if no request with a known price is on record."""
    unpriced_requests: int = 0
    """To hosted models whose price is not known, so that `cost` leaves them out."""
    error: str | None = None
    warnings: tuple[str, ...] = ()


def status_of(
    row: SessionRow,
    summary: Summary,
    usage: dict[str, Usage],
    spent: Spent,
    working: bool,
    queued: bool,
    successor: str | None,
) -> Status:
    state, error = "waiting" if summary.questions else "done", None
    if summary.unfinished:
        state, error = ("running", None) if working or queued else ("failed", row.error or STOPPED)
    elif summary.set_back:
        state, error = "failed", UNSETTLED if summary.claims["unverified"] else EMPTIED
    return Status.model_validate(
        dict(summary)
        | {
            "session": row.id,
            "state": state,
            "queued": state == "running" and not working,
            "probes": sum(spent.probes for spent in usage.values()),
            "model_calls": sum(spent.calls for spent in usage.values()),
            "video": printable(Path(Path(row.request["video"]).name)),
            "path": printable(Path(row.request["video"])),
            "superseded_by": successor,
            "created": row.created,
            "usage": usage,
            "cost": spent.dollars if spent.requests > spent.unpriced else None,
            "unpriced_requests": spent.unpriced,
            "error": error,
        }
    )
