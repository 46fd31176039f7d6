"""What the index keeps of a memory: one row for each claim, and one for the session."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...agents.learning.lesson import lesson_text
from ...agents.method import Method
from ...graph_flow.settings import Settings
from ...memory.claims import Claim
from ...memory.doubts import answer_to
from ...memory.operations.classes import NAMED_BY_CLASS, classes_of
from ...memory.past import standing_entries
from ...memory.provenance import Entry
from ...memory.questions import statement
from ...memory.record import Json
from ...memory.state import Memory

State = Literal["open", "unverified", "accepted", "corrected", "rejected", "added", "retired"]
"""`open` waits for a person. `retired` fell with its entity, and is no error of its own."""

UNFINISHED = "the agents have not finished"
NO_MODEL = "no model looked at them, so a claim without a score counts as half an error"
NO_SWEEP = "no track was checked through time"


class ClaimRow(NamedTuple):
    claim: str
    kind: str
    name: str
    """Which attribute."""
    value: str
    given: str
    """Its first value."""
    label: str
    """The class of its first subject. For a label, the class that it was given."""
    state: State
    decider: str
    decided: str
    """When a person decided it."""
    overruled: int
    """1 if a person found it wrong."""
    locked: int
    risk: float
    """The chance that it is an error which still stands."""
    cleared: float
    """The risk that it had when a person decided it."""
    rival: str
    """The value that the evidence prefers."""
    entity: str
    says: str
    revision: int
    """At which it said so. Whatever an edit of it could conflict with renews the row."""
    lesson: str = ""


class SessionRow(NamedTuple):
    entries: int
    written: str
    """The length of the log and the time of its last entry, from which the next update goes on."""
    frames: int
    labels: str
    gaps: str
    """These two are JSON lists: its classes, and what was not checked."""


@dataclass
class _Story:
    given: str = ""
    added: bool = False
    decider: str = ""
    decided: str = ""
    overruled: bool = False
    doubt: float = 0.5
    """The last that the agents had."""


def session_row(memory: Memory) -> SessionRow:
    opened = memory.opened
    return SessionRow(
        len(memory.entries),
        memory.entries[-1]["time"] if memory.entries else "",
        memory.footage.frames if opened else 0,
        json.dumps(classes_of(memory) if opened else []),
        json.dumps(list(_gaps(memory))),
    )


def _gaps(memory: Memory) -> Iterator[str]:
    if memory.unfinished:
        yield UNFINISHED
    if not memory.opened:
        return
    if memory.header.settings["backend"] == "none":
        yield NO_MODEL
    last = memory.footage.frames - 1
    if last and not memory.coverage():
        yield NO_SWEEP
    for checked in memory.coverage():
        if sum(end - start + 1 for start, end in checked.spans) <= last:
            yield f"not {'wholly ' * bool(checked.spans)}checked for {checked.check}"


def touched_by(memory: Memory, entries: Iterable[Entry]) -> set[str]:
    """The claims whose rows these entries may have changed, those that are gone included."""
    changed = {(table, key) for entry in entries for table, key, _, _ in entry["changes"]}
    keys = {key for table, key in changed if table in ("claims", "evidence")}
    links = (key for table, key in changed if table == "relations" and key in memory.relations)
    keys |= {memory.claim_of("rel", link).id for link in links}
    rows = (memory.stored["claims"].get(key) for key in keys)
    named = {row["about"] for row in rows if row and row["type"] in ("exist", "label")}
    named |= {key for table, key in changed if table == "entities" and key in memory.entities}
    return keys | {claim.id for entity in named for claim in memory.claims_on(entity)}


def claim_rows(memory: Memory, keys: Iterable[str]) -> list[ClaimRow]:
    stories = {key: _Story() for key in keys if key in memory.claims}
    for entry in standing_entries(memory):
        if entry["operation"] == "rename_class":
            old, new = entry["effects"][0]["before"], entry["effects"][0]["after"]
            for key, story in stories.items():
                if story.given == old and memory.claims[key].type in NAMED_BY_CLASS:
                    story.given = new
            continue
        for table, key, before, after in entry["changes"]:
            if table == "claims" and after and key in stories:
                _follow(stories[key], entry, before, after)
    if not stories:
        return []
    method = Settings.checked(memory.header.settings).method
    return [_row(memory, memory.claims[key], story, method) for key, story in stories.items()]


def _follow(story: _Story, entry: Entry, before: Json | None, after: Json) -> None:
    by_person = entry["role"] == "human_supervisor"
    if before is None:
        story.given, story.added = after["value"], by_person and after["locked"]
    if not by_person:
        story.doubt = after.get("risk", 1 - after["belief"] if "belief" in after else story.doubt)
    if after.keys() & {"status", "value"} or after.get("locked"):
        story.decider, story.decided = entry["actor"], entry["time"] * by_person
        story.overruled |= by_person and before is not None and "value" in after


def _row(memory: Memory, claim: Claim, story: _Story, method: Method) -> ClaimRow:
    given = story.given if claim.rewrites else claim.value
    state, subjects = _state(memory, claim, given, story), memory.subjects_of(claim)
    in_doubt = not claim.locked and state not in ("rejected", "retired")
    decided = story.decided if state in ("accepted", "corrected", "rejected") else ""
    overruled = state == "rejected" or (state == "corrected" if claim.repairs else story.overruled)
    rivals = (item.candidate for item in memory.evidence_for(claim.id) if item.value == claim.value)
    if claim.type == "label" or not subjects:
        label = given
    else:
        label = memory.claim_of("label", subjects[0]).value
    return ClaimRow(
        claim=claim.id,
        kind=claim.type,
        name=(claim.name or "") * (claim.type == "attr"),
        value=claim.value,
        given=given,
        label=label,
        state=state,
        decider="" if state in ("open", "unverified", "retired") else story.decider,
        decided=decided,
        overruled=int(bool(decided) and overruled),
        locked=int(claim.locked),
        risk=(1 - claim.belief if claim.risk is None else claim.risk) * in_doubt,
        cleared=story.doubt * bool(decided),
        rival=next(filter(None, rivals), "") if in_doubt else "",
        entity=subjects[0] if subjects else "",
        says=statement(memory, claim),
        revision=memory.revision,
        lesson=lesson_text(memory, claim, method),
    )


def _state(memory: Memory, claim: Claim, given: str, story: _Story) -> State:
    if memory.is_retired(claim):
        return "retired"
    if claim.status in ("escalated", "unverified"):
        return "open" if claim.status == "escalated" else "unverified"
    if claim.sightings:  # A doubt was an error if its answer led to a repair.
        return "corrected" if memory.repairs_of(claim).get(answer_to(claim)) else "accepted"
    if claim.status == "rejected":
        return "rejected"
    if story.added:
        return "added"
    return "accepted" if claim.value == given else "corrected"
