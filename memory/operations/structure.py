"""A person's changes to the shape of the graph: what was missed, and where and when things are.

Rows are changed by copying, so that fields which these operations do not know stay with them.
"""

from typing import ClassVar, Literal

from pydantic import Field, NonNegativeInt

from ..boxes import Boxes
from ..claims import Claim
from ..draft import Draft
from ..errors import InputError
from ..geometry import Box, area, intersection, rounded
from ..masks import Mask
from ..ontology import Name
from ..provenance import Effect
from ..record import Json
from ..scene import Entity, FrameBox, Relation
from ..state import Memory
from .base import (
    BaseOperation,
    admit_value,
    require_frame,
    require_live_entity,
    require_picture_size,
    require_span,
)
from .decisions import Accept

NEW = Field(default=False, description="Add the value to the ontology if it is missing.")


class AddEntity(BaseOperation):
    """Add an object that was missed."""

    op: Literal["add_entity"] = "add_entity"
    label: Name
    boxes: tuple[FrameBox, ...] = ()
    new: bool = NEW

    def apply(self, draft: Draft) -> None:
        key = draft.new_id("e", draft.entities)
        boxes = {s.frame: in_picture(draft, s.frame, s.box, s.mask) for s in self.boxes}
        if len(boxes) < len(self.boxes):
            raise InputError("a frame has two boxes")
        entity = Entity(id=key, label=self.label, boxes=tuple(boxes.values()))
        for claim in draft.add_entity(entity):
            _add_claim(draft, claim, self.new)


class AddAttribute(BaseOperation):
    """Say something more of an entity, such as its colour."""

    op: Literal["add_attribute"] = "add_attribute"
    entity: str
    name: Name
    value: Name
    new: bool = NEW

    def apply(self, draft: Draft) -> None:
        require_live_entity(draft, self.entity)
        start = draft.claim_of("exist", self.entity).start
        claim = {"type_": "attr", "about": self.entity, "name": self.name, "value": self.value}
        _add_claim(draft, claim | {"start": start}, self.new)


class AddRelation(BaseOperation):
    """Add a relation that was missed."""

    op: Literal["add_relation"] = "add_relation"
    subject: str
    predicate: Name
    object: str
    start: NonNegativeInt | None = Field(None, description="Default: when both have appeared.")
    end: NonNegativeInt | None = Field(None, description="Default: when one is last seen.")
    new: bool = NEW

    def span(self, memory: Memory) -> tuple[int, int]:
        extents = [memory.entities.named(key).extent for key in (self.subject, self.object)]
        first = max((extent[0] for extent in extents if extent), default=0)
        last = min((e[1] for e in extents if e), default=memory.footage.frames - 1)
        if first > last and (self.start is None or self.end is None):
            raise InputError(
                f"{self.subject} and {self.object} are never seen together: give a start and an end"
            )
        return first if self.start is None else self.start, last if self.end is None else self.end

    def apply(self, draft: Draft) -> None:
        for entity in (self.subject, self.object):
            require_live_entity(draft, entity)
        if self.subject == self.object:
            raise InputError("a relation needs two different entities")
        start, end = self.span(draft)
        require_span(draft, start, end)
        relation = Relation(
            id=draft.new_id("r", draft.relations),
            subject=self.subject,
            predicate=self.predicate,
            object=self.object,
            start=start,
            end=end,
        )
        _add_claim(draft, draft.add_relation(relation), self.new)


class SetBox(BaseOperation):
    """Put an entity's box on one frame. That also confirms that the entity is there."""

    op: Literal["set_box"] = "set_box"
    entity: str
    frame: NonNegativeInt
    box: Box

    def apply(self, draft: Draft) -> None:
        require_live_entity(draft, self.entity)
        drawn = Boxes.of([in_picture(draft, self.frame, self.box)], draft.blobs)
        _put_boxes(draft, self.entity, drawn.over(draft.entities[self.entity].boxes), self.frame)
        confirm(draft, draft.claim_of("exist", self.entity), self.reason)


class RemoveBox(BaseOperation):
    """Take an entity's box off one frame."""

    op: Literal["remove_box"] = "remove_box"
    entity: str
    frame: NonNegativeInt

    def apply(self, draft: Draft) -> None:
        require_live_entity(draft, self.entity)
        track = draft.entities[self.entity]
        if not track.box_at(self.frame):
            raise InputError(f"{self.entity} has no box on frame {self.frame}")
        _put_boxes(draft, self.entity, track.boxes.without(self.frame, self.frame), self.frame)


class SetSpan(BaseOperation):
    """Say from which frame to which, inclusive, a relation holds. That also confirms it."""

    op: Literal["set_span"] = "set_span"
    relation: str
    start: NonNegativeInt
    end: NonNegativeInt
    confirms: bool = Field(True, description="False only moves it, and leaves it to be judged.")

    SUGGESTED: ClassVar[str] = "moved to the suggested span"

    def apply(self, draft: Draft) -> None:
        link, claim = draft.relations.named(self.relation), draft.claim_of("rel", self.relation)
        require_span(draft, self.start, self.end)
        moved = Effect(claim=claim.id, before=[link.start, link.end], after=[self.start, self.end])
        draft.note(**moved if self.confirms else moved | Effect(reason=self.SUGGESTED))
        draft.update("relations", link.id, start=self.start, end=self.end)
        draft.update("claims", claim.id, start=self.start)
        if self.confirms:
            confirm(draft, claim, self.reason)


class Reverse(BaseOperation):
    """Exchange a relation's subject and object. That also confirms it."""

    op: Literal["reverse"] = "reverse"
    relation: str

    def apply(self, draft: Draft) -> None:
        link, claim = draft.relations.named(self.relation), draft.claim_of("rel", self.relation)
        ends = [link.subject, link.object]
        draft.note(claim=claim.id, before=ends, after=ends[::-1])
        draft.update("relations", link.id, subject=link.object, object=link.subject)
        confirm(draft, claim, self.reason)


def confirm(draft: Draft, claim: Claim, reason: str) -> None:
    if not (claim.locked and claim.status == "accepted") or draft.is_retired(claim):
        Accept(claim=claim.id, reason=reason).apply(draft)


def _add_claim(draft: Draft, claim: Json, new: bool) -> None:
    if claim["type_"] != "exist":
        said = Claim(id="", type=claim["type_"], about="", name=claim.get("name"), value="")
        admit_value(draft, said, claim["value"], new)
    draft.add_claim(**claim)


def in_picture(memory: Memory, frame: int, box: Box, mask: Mask | None = None) -> FrameBox:
    require_frame(memory, frame)
    require_picture_size(memory, [mask])
    if box[0] >= box[2] or box[1] >= box[3]:
        raise InputError(f"{list(box)} is not x1, y1, x2, y2 (is it x, y, width, height?)")
    width, height = memory.footage.width, memory.footage.height
    inside = rounded(intersection(box, (0, 0, width, height)))
    if area(inside) < 1:
        raise InputError(f"{list(box)} covers no pixel of the {width}x{height} picture")
    return FrameBox(frame=frame, box=inside, mask=mask)


def _put_boxes(draft: Draft, entity: str, boxes: Boxes, frame: int) -> None:
    def there() -> Json:
        box = draft.entities[entity].box_at(frame)
        return {"frame": frame, "box": box and list(box)}

    before, lost = there(), draft.entities[entity].boxes.masks_lost_in(boxes, frame, frame)
    draft.put_boxes(entity, boxes)
    draft.note(claim=draft.claim_of("exist", entity).id, before=before, after=there() | lost)
