"""Whether an edit was made against a view that has since gone stale.

Only what the edit touches counts. Otherwise the agents' work behind, or a colleague's on other
claims, would make every edit fail.
"""

from itertools import takewhile

from pydantic import Field, NonNegativeInt

from ..graph_flow.edit_operations import operations_for, tried
from ..graph_flow.edits import Edit
from ..memory.errors import ConflictError, InputError
from ..memory.operations import Operation, Rollback, Undo
from ..memory.provenance import Change, Entry
from ..memory.record import Record
from ..memory.state import Memory

SAY_NOTHING = {
    "evidence",
    "schedule",
    "configure",
    "refused",
    "warn",
    "cover",
    "schedule_sweep",
    "end_sweep",
}


class Seen(Record):
    """What a person knew when they made an edit."""

    revision: NonNegativeInt = Field(description="The revision that was on their screen.")
    own: tuple[int, ...] = Field((), description="Later revisions that they made themselves.")


def check_edit(memory: Memory, edit: Edit, seen: Seen) -> None:
    """Raise InputError if the edit cannot be made, and ConflictError if its view was stale."""
    later = takewhile(lambda e: e["revision"] > seen.revision, reversed(memory.entries))
    unseen = [
        e for e in later if e["revision"] not in seen.own and e["operation"] not in SAY_NOTHING
    ]
    try:
        operation = operations_for(memory, edit)[0]
    except InputError as error:
        if any(entry["role"] == "human_supervisor" for entry in unseen):
            raise ConflictError(str(error)) from error
        raise
    if not unseen:
        return
    goes_back = isinstance(operation, Undo | Rollback)
    trial = None if goes_back else tried(memory, operation).entries[-1]
    touched = _touched(memory, operation, trial) if trial else set()
    for entry in unseen:
        by_person = entry["role"] == "human_supervisor"
        who = entry["actor"].removeprefix("human:") if by_person else "the arbiter"
        if goes_back and by_person:
            raise ConflictError(f"{who} has made an edit meanwhile, which this would take back")
        if trial and _on_other_frames(trial, entry):
            continue
        for change in entry["changes"]:
            if (change[0], change[1]) in touched and (by_person or _says_otherwise(change)):
                raise ConflictError(
                    f"{who} changed {change[1]} meanwhile (revision {entry['revision']})"
                )


def _on_other_frames(one: Entry, other: Entry) -> bool:
    """Two people may mend the boxes of one track, each on their own frames."""
    spans = [_frames_edited(one), _frames_edited(other)]
    return all(spans) and max(span[0] for span in spans) > min(span[-1] for span in spans)


def _frames_edited(entry: Entry) -> range:
    """Empty unless it is an edit of boxes."""
    if entry["operation"] not in ("set_box", "remove_box", "set_boxes", "remove_boxes", "fill"):
        return range(0)
    edited = entry["effects"][0]["after"]
    first, last = (edited.get(side, edited.get("frame")) for side in ("start", "end"))
    return range(first, last + 1)


def _touched(memory: Memory, operation: Operation, entry: Entry) -> set[tuple[str, str]]:
    """The rows that an operation changes, and those that give its claims their meaning."""
    rows: set[tuple[str, str]] = {(c[0], c[1]) for c in entry["changes"] if c[0] != "header"}
    claims = [key for table, key in rows if table == "claims"]
    for key in [*claims, *getattr(operation, "claims", ()), getattr(operation, "claim", "")]:
        if claim := memory.claims.get(key):
            table = "relations" if claim.type == "rel" else "entities"
            rows |= {("claims", key), (table, claim.about)}
    return rows


def _says_otherwise(change: Change) -> bool:
    """An agent that merely accepts or escalates a claim leaves it saying what the person read."""
    before, after = change[2] or {}, change[3] or {}
    return "value" in after or "rejected" in (before.get("status"), after.get("status"))
