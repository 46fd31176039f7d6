"""Where a session stands."""

from pathlib import Path
from typing import Literal

from ..backends.protocols import Usage
from ..memory.claims import Status as ClaimStatus
from ..memory.record import Record
from ..memory.state import Memory
from .assurance import SpotCheckResult, expected_errors, spot_check
from .store import SessionRow

STOPPED = "stopped before it finished"


class Status(Record):
    session: str
    state: Literal["running", "waiting", "done", "failed"]
    revision: int
    claims: dict[ClaimStatus, int]
    questions: int
    probes: int
    model_calls: int
    expected_errors: float
    """How many of the claims that stand are probably wrong."""
    spot_check: SpotCheckResult | None
    video: str
    created: str
    usage: dict[str, Usage]
    """By agent."""
    error: str | None = None
    warnings: tuple[str, ...] = ()


def status_of(row: SessionRow, memory: Memory, usage: dict[str, Usage], working: bool) -> Status:
    claims = memory.status_counts()
    state = "waiting" if claims["escalated"] else "done"
    if not memory.built or memory.due_claims():
        state = "running" if working else "failed"
    return Status.model_validate(
        {
            "session": row.id,
            "state": state,
            "revision": memory.revision,
            "claims": claims,
            "questions": claims["escalated"],
            "probes": sum(spent.probes for spent in usage.values()),
            "model_calls": sum(spent.calls for spent in usage.values()),
            "expected_errors": expected_errors(memory),
            "spot_check": spot_check(memory),
            "video": Path(row.request["video"]).name,
            "created": row.created,
            "usage": usage,
            "error": (row.error or STOPPED) if state == "failed" else None,
            "warnings": memory.header.get("warnings", ()),
        }
    )
