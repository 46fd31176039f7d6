"""A working copy of a memory, which operations change and which records every change."""

from collections.abc import Container
from typing import Any, Unpack

from .boxes import Boxes
from .claims import PRESENT, Claim
from .index import Indexed
from .provenance import TABLES, Effect, Stamp, TableName, difference
from .record import Json
from .scene import ClaimSummary, Entity, Link, Relation
from .state import Memory


def decompose(entity: Entity, boxes: Boxes) -> list[Json]:
    """Eq. 3: the arguments of `add_claim` for each of its claims."""
    shared = {"about": entity.id, "start": boxes.extent[0] if boxes.extent else 0}
    return [
        shared | {"type_": "exist", "value": PRESENT, "prior": entity.score},
        shared | {"type_": "label", "value": entity.label, "prior": entity.score},
        *(shared | {"type_": "attr", **dict(attribute)} for attribute in entity.attributes),
    ]


RULES = 3
"""An operation is replayed under the rules of its day. Where they differ, it asks `Draft.rules`.

Since 2, an import keeps what was rejected, a merge keeps people's decisions, going back takes the
ontology along, and a claim that was drawn for a spot check waits for a person. Since 3, a swap
takes relations along.
"""


class Draft(Memory):
    """Rows are replaced and never edited, so the memory that it was made from stays as it was."""

    def __init__(self, base: Memory, stamp: Stamp, by_human: bool, rules: int = RULES) -> None:
        copies = {part: base.stored[part].copy() for part in ("serials", "log")}
        stored = base.stored | copies | {"revision": base.revision + 1}
        super().__init__(Indexed(stored, base.index.successor()))
        self._borrowed = set(TABLES)
        """The tables that are still the base's. Each is copied when it is first written to."""
        self.by_human, self.rules = by_human, rules
        self._stamp = stamp.to_json()
        self._originals: dict[tuple[TableName, str], Json | None] = {}
        self._effects: list[Effect] = []

    def put(self, table: TableName, key: str, row: Json | None) -> None:
        if table in self._borrowed:
            self._borrowed.remove(table)
            self.stored[table] = self.stored[table].copy()
        rows = self.stored[table]
        self._originals.setdefault((table, key), rows.get(key))
        self.index.follow(table, key, rows.get(key), row)
        if row is None:
            rows.pop(key, None)
        else:
            rows[key] = row

    def update(self, table: TableName, key: str, **fields: Any) -> None:
        self.put(table, key, self.stored[table].get(key, {}) | fields)

    def new_id(self, prefix: str, taken: Container[str]) -> str:
        """Counters survive a rollback, so an id in the log never comes to mean something else."""
        serials = self.stored["serials"]
        while True:
            serials[prefix] = serials.get(prefix, 0) + 1
            if (candidate := f"{prefix}{serials[prefix]}") not in taken:
                return candidate

    def add_claim(
        self,
        type_: str,
        about: str,
        value: str,
        known: ClaimSummary | None = None,
        **more: Any,
    ) -> None:
        """A person's claim is settled at once. Any other waits for the first round."""
        claim = Claim(id=known.id if known else "", type=type_, about=about, value=value, **more)
        state: Json
        if known and (known.locked or known.status == "rejected"):
            status = known.own_status or known.status
            state = {"status": status, "belief": known.belief, "locked": known.locked}
            state |= {"left_unnamed": True} if known.left_unnamed else {}
        elif self.by_human:
            state = {"status": "accepted", "belief": 1.0, "locked": True}
        else:
            state = {"due": 1, "belief": 0.5 if claim.prior is None else claim.prior}
        key = claim.id or self.new_id("c", self.stored["claims"])
        self.put("claims", key, claim.to_json() | state | {"id": key})

    def add_entity(self, entity: Entity, boxes: Boxes | None = None) -> list[Json]:
        """Store its track, and give its claims. `boxes` stand in for its own."""
        boxes = Boxes.of(entity.boxes, self.blobs) if boxes is None else boxes
        row = {"id": entity.id, "score": entity.score, "runs": boxes.stored()}
        self.put("entities", entity.id, row)
        return decompose(entity, boxes)

    def put_boxes(self, entity: str, boxes: Boxes) -> None:
        self.update("entities", entity, runs=boxes.stored())

    def add_relation(self, relation: Relation) -> Json:
        """Store its link, and give its claim."""
        self.put("relations", relation.id, Link(**dict(relation)).to_json())
        return {
            "type_": "rel",
            "about": relation.id,
            "value": relation.predicate,
            "prior": relation.score,
            "start": relation.start,
        }

    def copy_claim(self, claim: str, **fields: Any) -> None:
        key = self.new_id("c", self.claims)
        self.put("claims", key, self.stored["claims"][claim] | fields | {"id": key})

    def copy_relation(self, relation: str, start: int, **ends: str) -> None:
        """Its part from `start` on, with a claim of its own."""
        key, row = self.new_id("r", self.relations), self.stored["relations"][relation]
        self.put("relations", key, row | ends | {"id": key, "start": start})
        self.copy_claim(self.claim_of("rel", relation).id, about=key, start=start)

    def note(self, **effect: Unpack[Effect]) -> None:
        """Add a line to the log that the changed claims alone would not give."""
        self._effects.append(effect)

    def finish_operation(self, operation: str, reason: str) -> None:
        changes = []
        for (table, key), before in self._originals.items():
            after = self.stored[table].get(key)
            if before == after:
                continue
            changes.append([table, key, *difference(before, after)])
            if table == "claims":
                self.note(
                    claim=key,
                    before=before and before["value"],
                    after=after and after["value"],
                    status=after and after["status"],
                )
        self.stored["log"].append(
            self._stamp
            | {"revision": self.revision, "operation": operation, "reason": reason}
            | {"effects": self._effects, "changes": changes}
        )
        self._originals, self._effects = {}, []
