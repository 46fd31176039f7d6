"""A person's corrections of who is who: two entities that are one, and one that is two.

Rows are changed by copying, so that fields which these operations do not know stay with them.
"""

from typing import Literal

from pydantic import NonNegativeInt

from ..draft import Draft
from ..errors import InputError
from ..scene import Link
from .base import BaseOperation, require_frame, require_live_entity
from .decisions import Reject
from .structure import confirm

UNCHECKED = {"status": "unverified", "belief": 0.5, "locked": False, "due": 0, "candidates": []}


class Merge(BaseOperation):
    """Make one entity of two. Where they differ, in label, attribute or box, `into` is right.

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
        Reject(claim=gone.id, reason=f"merged into {self.into}").apply(draft)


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
                _copy_claim(draft, claim.id, fields)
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
            key, row = draft.new_id("r", draft.relations), draft.stored["relations"][link.id]
            draft.put("relations", key, row | ends | {"id": key, "start": self.frame})
            draft.update("relations", link.id, end=self.frame - 1)
            claim = draft.claim_of("rel", link.id)
            _copy_claim(draft, claim.id, {"about": key, "start": self.frame})


def _ends(link: Link, old: str, new: str) -> dict[str, str]:
    return {end: new for end in ("subject", "object") if getattr(link, end) == old}


def _copy_claim(draft: Draft, claim: str, fields: dict[str, object]) -> None:
    key = draft.new_id("c", draft.claims)
    draft.put("claims", key, draft.stored["claims"][claim] | fields | {"id": key})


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
