"""What a person has a segmenter do: follow an object through the video, and outline it."""

from typing import Literal, Self

from pydantic import Field

from ..blobs import Blobs
from ..boxes import Boxes, StoredRun
from ..draft import Draft
from ..errors import InputError
from ..record import Json
from ..scene import FrameBox
from .base import BaseOperation, require_frame, require_live_entity, require_picture_size
from .ranges import RangeEdit
from .structure import NEW, AddEntity, confirm


class Segmented(BaseOperation):
    model: str | None = Field(None, description="The segmenter that made it, for the log.")


class Follow(Segmented):
    """Give an entity, or a new one with this `label`, the boxes to which it was followed."""

    op: Literal["follow"] = "follow"
    entity: str | None = None
    label: str | None = None
    new: bool = NEW
    given: FrameBox | None = Field(None, description="The box that the person set, if any.")
    boxes: tuple[FrameBox, ...] = ()
    runs: list[StoredRun] = Field([], description="They stand in for `boxes` in the store.")

    def by_reference(self, blobs: Blobs) -> Self:
        runs = Boxes.of(self.boxes, blobs).stored() or self.runs
        return self.model_copy(update={"boxes": (), "runs": runs})

    def apply(self, draft: Draft) -> None:
        given = [self.given] if self.given else []
        found = Boxes(self.by_reference(draft.blobs).runs, draft.blobs)
        if not (boxes := Boxes.of(given, draft.blobs).over(found)):
            raise InputError("there is no box to keep")
        require_frame(draft, boxes[-1].frame)
        if (entity := self.entity) is None:
            AddEntity(label=self.label or "", boxes=(boxes[0],), new=self.new).apply(draft)
            entity = list(draft.entities)[-1]
        require_live_entity(draft, entity)
        earlier = draft.entities[entity].boxes
        draft.put_boxes(entity, boxes.over(earlier))
        existence = draft.claim_of("exist", entity)
        span = {"start": boxes[0].frame, "end": boxes[-1].frame}
        dropped = earlier.masks_lost_in(draft.entities[entity].boxes, **span)
        draft.note(claim=existence.id, after=span | _set_by_hand(self.given) | dropped)
        confirm(draft, existence, self.reason)


class SetMasks(Segmented):
    """Put masks, each with its box, on some frames of some entities. That decides no claim."""

    op: Literal["set_masks"] = "set_masks"
    boxes: dict[str, tuple[FrameBox, ...]] = Field({}, description="By entity.")
    runs: dict[str, list[StoredRun]] = Field({}, description="They stand in for `boxes`.")
    clicked: bool = Field(False, description="Whether a person corrected this one mask.")

    def by_reference(self, blobs: Blobs) -> Self:
        runs = {key: Boxes.of(boxes, blobs).stored() for key, boxes in self.boxes.items()}
        return self.model_copy(update={"boxes": {}, "runs": self.runs | runs})

    def apply(self, draft: Draft) -> None:
        if not (runs := self.by_reference(draft.blobs).runs):
            raise InputError("there is no mask to keep")
        for entity, stored in runs.items():
            require_live_entity(draft, entity)
            given = Boxes(stored, draft.blobs)
            if not given or len(given.masks) < len(given):
                raise InputError(f"give {entity} at least one box, and a mask with each")
            require_picture_size(draft, given.masks.values())
            require_frame(draft, given[-1].frame)
            draft.put_boxes(entity, given.over(draft.entities[entity].boxes))
            after = {"start": given[0].frame, "end": given[-1].frame, "masks": len(given)}
            by_hand = _set_by_hand(given[0] if self.clicked else None)
            draft.note(claim=draft.claim_of("exist", entity).id, after=after | by_hand)


class RemoveMasks(RangeEdit):
    """Take an entity's masks off the frames from `start` to `end`, inclusive. Its boxes stay."""

    op: Literal["remove_masks"] = "remove_masks"

    def apply(self, draft: Draft) -> None:
        boxes = self.boxes(draft)
        if not (masks := boxes.between(self.start, self.end).masks):
            raise InputError(f"{self.entity} has no mask on frames {self.start} to {self.end}")
        draft.put_boxes(self.entity, boxes.masked(dict.fromkeys(masks)))
        after = {"start": self.start, "end": self.end, "masks": len(masks)}
        draft.note(claim=draft.claim_of("exist", self.entity).id, after=after)


def _set_by_hand(seen: FrameBox | None) -> Json:
    """As `set_box` tells it in the log."""
    return {"frame": seen.frame, "box": list(seen.box)} if seen else {}
