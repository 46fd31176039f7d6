"""What the agents changed, and what they went by, in a user's words."""

from collections.abc import Iterator

from ..memory import lexicon
from ..memory.claims import Evidence
from ..memory.provenance import LogEntry, read_log
from ..workspace import StoredSession

LOOKS = {
    "local_grounding": "a close look",
    "temporal_consistency": "other frames",
    "global_audit": "the whole picture",
}
MOST_WITNESSES = 3


def changes_since(session: StoredSession, revision: int) -> Iterator[list[str]]:
    """Each is a line, with a further line for each witness."""
    memory, quotes = session.memory, session.quotes()
    later = (entry for entry in memory.entries if entry["revision"] > revision)
    changing = (entry for entry in later if entry["operation"] in ("rewrite", "reject"))
    for entry in read_log(entry for entry in changing if entry["role"] == "arbitration"):
        if entry.claim:
            said = quotes.of(entry.claim, entry.revision, entry.after, entry.operation == "reject")
            heard = (e for e in memory.evidence_for(entry.claim) if e.support is not None)
            witnesses = [*dict.fromkeys(map(_testimony, heard))][:MOST_WITNESSES]
            yield [f"{entry.claim}: {said}{_before(entry)}", *witnesses]


def _before(entry: LogEntry) -> str:
    return f" (it was {lexicon.spoken(str(entry.before))})" * (entry.operation == "rewrite")


def _testimony(item: Evidence) -> str:
    """Only a vision model's reason is bare figures. The other sources name themselves."""
    witness = {"model": LOOKS.get(item.role), "hosted": "the hosted model"}.get(item.source)
    return f"{witness}: {item.reason}" if witness else item.reason
