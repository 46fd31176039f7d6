"""A person's corrections of who is who: two entities that are one, and one that is two.

Rows are changed by copying, so that fields which these operations do not know stay with them.
"""

from typing import Literal

from pydantic import NonNegativeInt

from ..draft import Draft
from ..errors import InputError
from ..provenance import Entry
from ..scene import Link
from ..state import MERGED
from .base import BaseOperation, require_frame, require_live_entity
from .decisions import Reject
from .merge_decisions import carry_decisions, honour_refusals
from .structure import confirm

LOST = "lost in the merge: "
UNCHECKED = {"status": "unverified", "belief": 0.5, "locked": False, "due": 0, "candidates": []}


class Merge(BaseOperation):
    """Make one entity of two. Where they differ, a person's decision is right, or else `into`.

    `entity` is rejected, and keeps whatever would be said twice.
    """

    op: Literal["merge"] = "merge"
    entity: str
    into: str

    def apply(self, draft: Draft) -> None:
        for entity in (self.entity, self.into):
            require_live_entity(draft, entity)
        if self.entity == self.into:
            raise InputError("a merge needs two different entities")
        if draft.rules < 2:
            return self._unite(draft)
        lost = carry_decisions(draft, self.entity, self.into)
        self._unite(draft)
        draft.update("entities", self.entity, merged_into=self.into)
        for loss in lost + honour_refusals(draft, self.into):
            draft.note(claim=draft.claim_of("exist", self.into).id, reason=LOST + loss)
        return None

    def _unite(self, draft: Draft) -> None:
        boxes = draft.entities[self.into].boxes.over(draft.entities[self.entity].boxes)
        draft.put_boxes(self.into, boxes)
        named = {c.name for c in draft.claims_of("attr", self.into) if c.status != "rejected"}
        for claim in draft.claims_of("attr", self.entity):
            if claim.name not in named and claim.status != "rejected":
                draft.update("claims", claim.id, about=self.into)
        for link in draft.relations_of(self.entity):
            moved = link.model_copy(update=_ends(link, self.entity, self.into))
            if moved.subject != moved.object and not _joined_to_its_twin(draft, moved):
                draft.update("relations", link.id, subject=moved.subject, object=moved.object)
        kept, gone = (draft.claim_of("exist", key) for key in (self.into, self.entity))
        for claim in (kept, gone):
            draft.note(claim=claim.id, before=self.entity, after=self.into)
        confirm(draft, kept, self.reason)
        Reject(claim=gone.id, reason=MERGED + self.into).apply(draft)


class Split(BaseOperation):
    """From `frame` on, an entity is another object. What was said of it is said of both."""

    op: Literal["split"] = "split"
    entity: str
    frame: NonNegativeInt

    def apply(self, draft: Draft) -> None:
        require_live_entity(draft, self.entity)
        require_frame(draft, self.frame)
        row, boxes = draft.stored["entities"][self.entity], draft.entities[self.entity].boxes
        earlier, later = boxes.without(self.frame), boxes.between(self.frame)
        if not earlier or not later:
            side = "from" if earlier else "before"
            raise InputError(f"{self.entity} has no box {side} frame {self.frame} to split off")
        second = draft.new_id("e", draft.entities)
        draft.put_boxes(self.entity, earlier)
        draft.put("entities", second, row | {"id": second, "runs": later.stored()})
        for claim in draft.claims_on(self.entity):
            if claim.type in ("exist", "label") or (
                claim.type == "attr" and claim.status != "rejected"
            ):
                reason = f"split from {self.entity}"
                fields = UNCHECKED | {"about": second, "start": later[0].frame, "reason": reason}
                draft.copy_claim(claim.id, **fields)
        for link in draft.relations_of(self.entity):
            self._divide(draft, link, second)
        for key in (self.entity, second):
            existence = draft.claim_of("exist", key)
            draft.note(claim=existence.id, before=self.entity, after=[self.entity, second])
            confirm(draft, existence, self.reason)

    def _divide(self, draft: Draft, link: Link, second: str) -> None:
        ends = _ends(link, self.entity, second)
        if link.start >= self.frame:
            draft.update("relations", link.id, **ends)
        elif link.end >= self.frame:
            draft.copy_relation(link.id, self.frame, **ends)
            draft.update("relations", link.id, end=self.frame - 1)


def losses_in(entry: Entry) -> list[str]:
    """What the merge that this entry tells of dropped, in words."""
    reasons = (effect.get("reason", "") for effect in entry["effects"])
    return [reason.removeprefix(LOST) for reason in reasons if reason.startswith(LOST)]


def _ends(link: Link, old: str, new: str) -> dict[str, str]:
    return {end: new for end in ("subject", "object") if getattr(link, end) == old}


def _joined_to_its_twin(draft: Draft, link: Link) -> bool:
    """Widen a relation that says the same, then or next to it.

    A lock never spreads over unchecked time.
    """
    claim = draft.claim_of("rel", link.id)
    for twin in draft.relations_of(link.subject):
        said = draft.claim_of("rel", twin.id)
        if (
            (twin.subject, twin.object, said.value) != (link.subject, link.object, claim.value)
            or "rejected" in (said.status, claim.status)
            or max(twin.start, link.start) > min(twin.end, link.end) + 1
        ):
            continue
        start, end = min(twin.start, link.start), max(twin.end, link.end)
        if said.locked == claim.locked or (said.locked and (start, end) == (twin.start, twin.end)):
            draft.update("relations", twin.id, start=start, end=end)
            return True
    return False
