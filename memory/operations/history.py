"""Going back. The log is kept: the way back is itself a new entry."""

from itertools import takewhile
from typing import Literal

from pydantic import PositiveInt

from ..coverage import SWEEP
from ..draft import Draft
from ..errors import InputError
from ..provenance import TableName, patched, unread_backwards
from ..record import Json
from ..state import Memory
from .base import BaseOperation

NOT_UNDONE = {"refused", "configure"}


class Rollback(BaseOperation):
    """Return to the graph of an earlier revision. The agents do not redo what this takes back."""

    op: Literal["rollback"] = "rollback"
    revision: PositiveInt

    def apply(self, draft: Draft) -> None:
        if self.revision >= draft.revision:
            raise InputError(
                f"there is no revision {self.revision}: the last is {draft.revision - 1}"
            )
        _restore(draft, self.revision)
        for key, row in list(draft.stored["claims"].items()):
            if row["due"]:
                draft.update("claims", key, due=0)
        draft.put("coverage", SWEEP, None)


class Undo(BaseOperation):
    """Take back the last thing that a person did, with all that the agents made of it."""

    op: Literal["undo"] = "undo"

    def apply(self, draft: Draft) -> None:
        revision = undoable_revision(draft)
        if revision is None:
            raise InputError("there is nothing to undo")
        _restore(draft, revision - 1)
        _unread_again(draft, revision)


def undoable_revision(memory: Memory) -> int | None:
    """The last revision by a person that no undo has taken back."""
    standing: list[int] = []
    for entry in memory.entries:
        if entry["role"] != "human_supervisor" or entry["operation"] in NOT_UNDONE:
            continue
        if entry["operation"] == "undo":
            standing.pop()
        elif entry["revision"] not in standing[-1:]:
            standing.append(entry["revision"])
    return standing[-1] if standing else None


def _unread_again(draft: Draft, revision: int) -> None:
    """The windows that were built after the edit have gone with it, and are built anew."""
    changes = unread_backwards(draft.stored["header"]["session"], draft.entries)
    if since := list(takewhile(lambda change: change[0]["revision"] > revision, changes)):
        _, unread, _ = since[-1]
        draft.update("header", "session", unread_keyframes=unread)


def _restore(draft: Draft, revision: int) -> None:
    draft.note(before=draft.revision - 1, after=revision)
    rows: dict[tuple[TableName, str], Json | None] = {}
    for entry in reversed(draft.entries):
        if entry["revision"] <= revision:
            break
        for table, key, before, after in entry["changes"]:
            # The video and the settings are not beliefs, and stay.
            if table != "header":
                later = rows.get((table, key), draft.stored[table].get(key))
                rows[table, key] = patched(later, after, before)
            elif draft.rules >= 2 and before and "ontology" in before:
                draft.update("header", key, ontology=before["ontology"])
    # Rows that come back do so in the order of their making, which is the graph's order.
    for table, key in dict.fromkeys((c[0], c[1]) for e in draft.entries for c in e["changes"]):
        if (table, key) in rows:
            draft.put(table, key, rows[table, key])
