"""Taking back one edit, while those that were made after it stand."""

from typing import Literal

from pydantic import PositiveInt

from ..draft import Draft
from ..errors import ConflictError, InputError
from ..past import CLASS_CHANGES, Past, standing_entries
from ..provenance import Entry, TableName
from .base import BaseOperation
from .classes import keep_names, take_back_class_change

FOLLOW_UPS = ("schedule", "schedule_sweep", "withdraw", "configure", "refused")
"""What an edit sets off, and what changes no belief."""
GRAPH: tuple[TableName, ...] = ("entities", "relations", "claims")

Row = tuple[TableName, str]


class TakeBack(BaseOperation):
    """Undo one edit of a person, unless a later one has changed or built on the same things."""

    op: Literal["take_back"] = "take_back"
    revision: PositiveInt

    def apply(self, draft: Draft) -> None:
        edits = [
            entry
            for entry in standing_entries(draft)
            if entry["role"] == "human_supervisor" and entry["operation"] not in FOLLOW_UPS
        ]
        own = [entry for entry in edits if entry["revision"] == self.revision]
        if not own:
            raise InputError(f"revision {self.revision} is no edit that can be taken back")
        if own[0]["operation"] in CLASS_CHANGES:
            draft.note(before=self.revision)
            take_back_class_change(draft, own[0])
            return
        edits = [entry for entry in edits if entry["operation"] not in CLASS_CHANGES]
        past = Past(draft).at(self.revision - 1).stored
        rows = {row: past[row[0]].get(row[1]) for entry in own for row in _rows_of(entry)}
        for table, key in [row for row, was in rows.items() if was is None]:
            if table == "entities":
                rows |= dict.fromkeys(_rows_resting_on(draft, key))
        for entry in (entry for entry in edits if entry["revision"] > self.revision):
            if shared := [key for table, key in _rows_of(entry) if (table, key) in rows]:
                who = entry["actor"].removeprefix("human:")
                raise ConflictError(
                    f"{who} changed {shared[0]} since (revision {entry['revision']})"
                )
        draft.note(before=self.revision)
        for (table, key), was in rows.items():
            draft.put(table, key, was)
            if table == "claims" and was is None:
                draft.put("evidence", key, None)
        keep_names(draft, [key for table, key in rows if table == "claims"], self.revision)
        for entry in reversed(own):
            _narrow_ontology(draft, entry)


def _rows_of(entry: Entry) -> list[Row]:
    return [(table, key) for table, key, _, _ in entry["changes"] if table in GRAPH]


def _rows_resting_on(draft: Draft, entity: str) -> list[Row]:
    claims = [claim for claim in draft.claims.values() if entity in draft.subjects_of(claim)]
    relations: list[Row] = [("relations", link.id) for link in draft.relations_of(entity)]
    return [*relations, *(("claims", claim.id) for claim in claims)]


def _narrow_ontology(draft: Draft, entry: Entry) -> None:
    """A value that the edit added goes with it, unless it is in use or others have followed."""
    for table, key, before, after in entry["changes"]:
        if table == "header" and before and after and "ontology" in before:
            said = [effect.get("after") for effect in entry["effects"]]
            earlier = draft.stored["header"][key]["ontology"]
            if earlier == after["ontology"]:
                draft.update("header", key, ontology=before["ontology"])
                using = (claim for claim in draft.claims.values() if claim.value in said)
                if any(c.value not in (draft.allowed_values(c) or [c.value]) for c in using):
                    draft.update("header", key, ontology=earlier)
