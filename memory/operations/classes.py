"""Changes to the ontology's classes. They change names, and decide and unsettle nothing."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal

from ..draft import Draft
from ..errors import ConflictError, InputError
from ..lexicon import plain
from ..ontology import Name, Ontology
from ..past import CLASS_CHANGES, standing_entries
from ..provenance import Entry
from ..record import Json
from ..state import Memory
from .base import BaseOperation

NAMED_BY_CLASS = ("label", "missing")
"""The kinds of claim whose value is a class."""


class AddClass(BaseOperation):
    """Let objects be given this label."""

    op: Literal["add_class"] = "add_class"
    name: Name

    def apply(self, draft: Draft) -> None:
        if plain(self.name) in map(plain, draft.ontology.labels):
            raise InputError(f"there is already a class {self.name!r}")
        draft.note(after=self.name)
        _set_ontology(draft, draft.ontology.including([self.name], [], []))


class RenameClass(BaseOperation):
    """Call a class by another name. If that is a class already, the two become one."""

    op: Literal["rename_class"] = "rename_class"
    old: Name
    new: Name

    def apply(self, draft: Draft) -> None:
        if self.old not in classes_of(draft):
            raise InputError(f"there is no class {self.old!r}")
        if self.old == self.new:
            raise InputError(f"the class is called {self.new!r} already")
        draft.note(before=self.old, after=self.new)
        _set_ontology(draft, _renamed(draft.ontology, self.old, self.new))
        _rename_in(draft, list(draft.claims), self.old, self.new)


def classes_of(memory: Memory) -> list[str]:
    """The ontology's, and any other that a claim of the user's file still uses."""
    used = (row["value"] for row in memory.standing_rows() if row["type"] == "label")
    return list(dict.fromkeys([*memory.ontology.labels, *used]))


def changes_only_names(memory: Memory, operation: BaseOperation) -> bool:
    """Then no claim has to be checked again."""
    if operation.op == "take_back":
        revision = dict(operation)["revision"]
        own = (entry for entry in memory.entries if entry["revision"] == revision)
        return any(entry["operation"] in CLASS_CHANGES for entry in own)
    return operation.op in CLASS_CHANGES


def keep_names(draft: Draft, claims: Sequence[str], revision: int) -> None:
    """Claims that are put back as they were before a revision get the names of today."""
    for entry in standing_entries(draft):
        if entry["operation"] == "rename_class" and entry["revision"] > revision:
            _rename_in(draft, claims, entry["effects"][0]["before"], entry["effects"][0]["after"])


def take_back_class_change(draft: Draft, entry: Entry) -> None:
    """Two classes that were merged part again, but for what a person has decided since."""
    later = [e for e in standing_entries(draft) if e["revision"] > entry["revision"]]
    if changed := next((e for e in later if e["operation"] in CLASS_CHANGES), None):
        who = changed["actor"].removeprefix("human:")
        raise ConflictError(f"{who} changed the classes since (revision {changed['revision']})")
    old, new = entry["effects"][0].get("before"), entry["effects"][0]["after"]
    headers = [before for table, _, before, _ in entry["changes"] if table == "header" and before]
    was = Ontology.model_validate(headers[0]["ontology"]) if headers else draft.ontology
    merged = new in was.labels
    if old is not None:
        decided = {
            effect.get("claim")
            for edit in later
            if edit["role"] == "human_supervisor" and edit["operation"] != "schedule"
            for effect in edit["effects"]
        }
        moved = [effect["claim"] for effect in entry["effects"][1:] if effect["before"] == old]
        back = [key for key in moved if key not in decided] if merged else list(draft.claims)
        _rename_in(draft, back, new, old)
    elif any(row["value"] == new for row in draft.standing_rows() if row["type"] == "label"):
        raise ConflictError(f"objects are labelled {new!r} by now: merge it into another class")
    now = draft.ontology
    values = [(name, value) for name, own in now.attributes.items() for value in own]
    _set_ontology(draft, was.including(_without(now.labels, new), now.predicates, values))


def _without(labels: Iterable[str], name: str) -> list[str]:
    return [label for label in labels if label != name]


def _set_ontology(draft: Draft, ontology: Ontology) -> None:
    draft.update("header", "session", ontology=ontology.to_json())


def _renamed(ontology: Ontology, old: str, new: str) -> Ontology:
    """The old name stays as a synonym, since a detector and a person may still use it."""
    merged, synonyms = new in ontology.labels, dict(ontology.synonyms)
    words = [*synonyms.get(new, ()), old, *synonyms.pop(old, ())]
    synonyms[new] = tuple(word for word in dict.fromkeys(words) if plain(word) != plain(new))

    def within(labels: Iterable[str]) -> list[str]:
        return _without(labels, old) if merged else [new if n == old else n for n in labels]

    changes = {
        "labels": list(dict.fromkeys([*within(ontology.labels), new])),
        "groups": {name: within(group) for name, group in ontology.groups.items()},
        "synonyms": synonyms,
    }
    return Ontology.model_validate(ontology.model_dump() | changes)


def _rename_in(draft: Draft, claims: Iterable[str], old: str, new: str) -> None:
    def name(label: str) -> str:
        return new if label == old else label

    for key in claims:
        row = draft.stored["claims"].get(key)
        if row is None or row["type"] not in NAMED_BY_CLASS:
            continue
        value = name(row["value"])
        candidates = _without(dict.fromkeys(map(name, row["candidates"])), value)
        if old in (row["value"], *row["candidates"]):
            draft.update("claims", key, value=value, candidates=candidates)
        if row.get("repairs") and row["value"] == old:
            repairs = {
                answer: [
                    step | {"label": new} if step.get("label") == old else step for step in own
                ]
                for answer, own in draft.repairs_of(draft.claims[key]).items()
            }
            draft.update("claims", key, repairs=draft.blobs.put(json.dumps(repairs).encode()))
        if by_role := draft.stored["evidence"].get(key):
            renamed = {
                role: [_renamed_evidence(item, old, new) for item in items]
                for role, items in by_role.items()
            }
            draft.put("evidence", key, renamed)


def _renamed_evidence(item: Json, old: str, new: str) -> Json:
    """What spoke for either of two merged classes speaks for the one."""
    value, others = new if item["value"] == old else item["value"], dict(item["alternatives"])
    if old in others:
        others[new] = min(others.pop(old) + others.get(new, 0), 1)
    support = item["support"]
    if value == new and new in others:
        support = min((support or 0) + others.pop(new), 1)
    return item | {"value": value, "support": support, "alternatives": others}
