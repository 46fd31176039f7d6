"""Sessions that a batch has replaced, since it found other annotations for their video."""

from collections.abc import Iterable

from ..storage.store import Store

_STANDING = "successors JOIN sessions AS newer ON newer.id = successors.successor"
"""Deleting a successor brings back what it had replaced."""
SUPERSEDED = f"SELECT successors.session FROM {_STANDING}"


def supersede(store: Store, sessions: Iterable[str], successor: str) -> None:
    """The successor may itself have been replaced, by annotations that are now put back."""
    store.execute("DELETE FROM successors WHERE session = ?", successor)
    for session in sessions:
        store.execute(
            "INSERT INTO successors VALUES (?, ?) ON CONFLICT DO NOTHING", session, successor
        )


def successors_of(store: Store, sessions: list[str]) -> dict[str, str]:
    """For each that has any, the one that is not itself replaced, or else the newest."""
    query = f"""SELECT session, successor FROM {_STANDING} WHERE session IN ({{}})
        ORDER BY successor NOT IN ({SUPERSEDED}), created"""
    return dict(store.select_for(sessions, query))
