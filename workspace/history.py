"""The log as a person reads it: one step for each revision, in plain words."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice

from ..contracts.authority import VERIFIERS
from ..memory.operations.history import NOT_UNDONE, undoable_revision
from ..memory.past import GOING_BACK
from ..memory.provenance import Effect, Entry
from ..memory.record import Record
from ..memory.state import Memory
from .quotes import Quotes

MOST_LINES = 40
VERBS = {
    "initialise": "found",
    "evidence": "examined",
    "propose": "proposed",
    "propose_claim": "proposed",
    "withdraw": "withdrew",
    "accept": "accepted",
    "reject": "rejected",
    "rewrite": "corrected",
    "escalate": "asked about",
    "schedule": "sent for checking",
    "lock": "locked",
    "unlock": "unlocked",
    "add_entity": "added",
    "add_attribute": "added",
    "add_relation": "added",
    "reverse": "reversed",
}
RANGE_EDITS = {
    "set_boxes": "set the boxes of {entity} on {frames}",
    "remove_boxes": "removed the boxes of {entity} from {frames}",
    "trim": "trimmed {entity} to {frames}",
    "remove_masks": "removed the masks of {entity} from {frames}",
    "fill": "filled the gaps of {entity} on {frames}",
}


class Line(Record):
    claim: str | None
    operation: str
    text: str
    reason: str


class Step(Record):
    revision: int
    time: str
    actor: str
    by_person: bool
    model: str | None
    summary: str
    claim: str | None
    """The claim that it is mainly about."""
    counts: dict[str, int]
    """How many claims each operation touched."""
    lines: tuple[Line, ...]
    """The first few."""


def steps(
    memory: Memory,
    limit: int,
    before: int | None = None,
    claim: str | None = None,
    decisions_only: bool = False,
) -> list[Step]:
    """The newest first."""
    entries = (
        entry
        for entry in reversed(memory.entries)
        if (before is None or entry["revision"] < before)
        and (not decisions_only or entry["role"] not in VERIFIERS)
        and (claim is None or _touches(entry, claim))
    )
    groups = groupby(entries, lambda entry: (entry["revision"], entry["operation"] == "refused"))
    quotes = Quotes(memory)
    return [_step(quotes, list(group)[::-1], claim) for _, group in islice(groups, limit)]


def step_at(memory: Memory, revision: int) -> Step:
    return _step_at(memory, Quotes(memory), revision)


def _step_at(memory: Memory, quotes: Quotes, revision: int) -> Step:
    log = memory.entries
    entries = [e for e in log if e["revision"] == revision and e["operation"] != "refused"]
    return _step(quotes, entries, None)


def undoable_step(memory: Memory) -> Step | None:
    revision = undoable_revision(memory)
    return None if revision is None else step_at(memory, revision)


def steps_undone_by(memory: Memory, revision: int) -> list[Step]:
    """Edits that an earlier undo or roll-back had already taken back are not among them."""
    standing: dict[int, frozenset[int]] = {0: frozenset()}  # After each of the people's revisions.
    before = after = standing[0]
    for entry in memory.entries:
        at, operation = entry["revision"], entry["operation"]
        by_person = entry["role"] == "human_supervisor" and operation not in NOT_UNDONE
        if by_person and at <= revision and at not in standing:
            before = after
            if operation in GOING_BACK:
                target = entry["effects"][0]["after"]
                after = standing[max(earlier for earlier in standing if earlier <= target)]
            elif operation == "take_back":
                after -= {entry["effects"][0]["before"]}
            standing[at] = after = after if operation == "undo" else after | {at}
    gone = before - after if revision in standing else frozenset()
    quotes = Quotes(memory)
    return [_step_at(memory, quotes, at) for at in sorted(gone, reverse=True)]


def _touches(entry: Entry, claim: str) -> bool:
    return any(effect.get("claim") == claim for effect in entry["effects"])


def _step(quotes: Quotes, entries: list[Entry], claim: str | None) -> Step:
    first, by_person = entries[0], entries[0]["role"] == "human_supervisor"
    counts: Counter[str] = Counter()
    for entry in entries:
        counts[_kind(entry)] += len({effect.get("claim") for effect in entry["effects"]})
    # What changes the graph is what a person looks for first.
    entries = sorted(entries, key=lambda e: e is not first if by_person else _keeps_graph(e))
    lines = tuple(islice((n for e in entries for n in _lines(quotes, e, claim)), MOST_LINES))
    summary = lines[0].text if lines else first["operation"]
    counts = +counts  # The beginning and the end of a sweep touch no claim.
    if (
        counts
        and len(lines) > 1
        and (not by_person or first["operation"] in ("schedule", "escalate"))
    ):
        most, *others = (f"{VERBS.get(kind, kind)} {n}" for kind, n in counts.most_common())
        summary = ", ".join([f"{most} claim{'s' * (max(counts.values()) > 1)}", *others])
    return Step(
        revision=first["revision"],
        time=first["time"],
        actor=first["actor"].removeprefix("human:"),
        by_person=by_person,
        model=first["model"],
        summary=summary,
        claim=lines[0].claim if lines else None,
        counts=counts,
        lines=lines,
    )


def _keeps_graph(entry: Entry) -> bool:
    return entry["operation"] not in ("rewrite", "reject")


def _kind(entry: Entry) -> str:
    """Scheduling also takes a claim off, when the agents give up on it."""
    dues = [after.get("due") for _, _, _, after in entry["changes"] if after]
    gave_up = entry["operation"] == "schedule" and 0 in dues
    return "left unverified" if gave_up else str(entry["operation"])


def _lines(quotes: Quotes, entry: Entry, only: str | None) -> Iterator[Line]:
    operation, told = _kind(entry), set()
    if headline := _headline(quotes, entry):
        about = next((e["claim"] for e in entry["effects"] if "claim" in e), None)
        text = headline + _masks_lost(entry)
        yield Line(claim=about, operation=operation, text=text, reason=entry["reason"])
        return
    for effect in entry["effects"]:
        key = effect.get("claim")
        if key is None or key in told or (only and key != only):
            continue
        told.add(key)
        text = f"{VERBS.get(operation, operation)} {_said(quotes, entry, effect)}"
        if operation == "rewrite" and effect["before"] != effect["after"]:
            text = f"corrected to {_said(quotes, entry, effect)} (was {effect['before']})"
        reason = effect.get("reason") or entry["reason"]
        yield Line(claim=key, operation=operation, text=text, reason=reason)


def _masks_lost(entry: Entry) -> str:
    after = entry["effects"][0].get("after") if entry["effects"] else None
    lost = (
        isinstance(after, dict) and entry["operation"] != "remove_box" and after.get("masks_lost")
    )
    return f", and dropped {lost} mask{'s' * (lost > 1)} that no longer fitted" if lost else ""


def _said(quotes: Quotes, entry: Entry, effect: Effect) -> str:
    return f"“{quotes.of(effect['claim'], entry['revision'], effect.get('after'))}”"


def _headline(quotes: Quotes, entry: Entry) -> str | None:
    """For operations that one sentence tells better than a list of claims."""
    effect = next(iter(entry["effects"]), Effect())
    before, after = effect.get("before"), effect.get("after")
    entity = next((key for table, key, *_ in entry["changes"] if table == "entities"), "an entity")
    match entry["operation"]:
        case "open":
            return "read the video"
        case "refused":
            return f"was refused: {entry['reason']}"
        case "configure":
            return f"changed the settings: {', '.join(effect['after'])}"
        case "undo":
            return f"undid revision {effect['after'] + 1}"
        case "take_back":
            return f"took back revision {before}"
        case "rollback":
            return f"rolled back to revision {after}"
        case "add_entity":
            return f"added {entity}: {entry['effects'][1]['after']}"
        case "set_box":
            return f"set the box of {entity} on frame {effect['after']['frame']}"
        case "remove_box":
            return f"removed the box of {entity} from frame {effect['after']['frame']}"
        case "set_span":
            span = " to ".join(map(str, effect["after"]))
            return f"set frames {span}: {_said(quotes, entry, effect)}"
        case "merge":
            return f"merged {before} into {after}"
        case "swap":
            other = [key for table, key, *_ in entry["changes"] if table == "entities"][-1]
            return (
                f"swapped the boxes of {entity} and {other} from frame {effect['after']['start']}"
            )
        case "set_boxes" | "remove_boxes" | "remove_masks" | "trim" | "fill" as operation:
            frames = "frames {start} to {end}".format_map(effect["after"])
            return RANGE_EDITS[operation].format(entity=entity, frames=frames)
        case "follow":
            return "followed {} over frames {start} to {end}".format(entity, **effect["after"])
        case "set_masks" if "frame" in effect["after"]:
            return f"corrected the mask of {entity} on frame {effect['after']['frame']}"
        case "set_masks":
            count = sum(effect["after"]["masks"] for effect in entry["effects"])
            whose = entity if len(entry["effects"]) == 1 else f"{len(entry['effects'])} objects"
            return f"set {count} mask{'s' * (count > 1)} of {whose}"
        case "add_class":
            return f"added the class {after}"
        case "rename_class":
            return f"renamed the class {before} to {after}"
        case "leave_unnamed":
            return "left an object without a label"
        case "warn":
            return "added a warning"
        case "schedule_sweep":
            return "sent the tracks for checking"
        case "cover" | "end_sweep":
            return "checked the tracks"
        case "split":
            return f"split {effect['after'][1]} off {before}"
    return None
