"""A person's changes to a track over a range of frames."""

from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from ..boxes import Boxes
from ..draft import Draft
from ..errors import InputError
from ..geometry import area, intersection
from ..scene import FrameBox
from .base import (
    BaseOperation,
    require_frame,
    require_live_entity,
    require_picture_size,
    require_span,
)
from .decisions import Reject
from .structure import confirm
from .swapped_relations import follow_swap


class SetBoxes(BaseOperation):
    """Put an entity's boxes on several frames. That also confirms that the entity is there."""

    op: Literal["set_boxes"] = "set_boxes"
    entity: str
    boxes: tuple[FrameBox, ...] = Field(min_length=1)

    def apply(self, draft: Draft) -> None:
        require_live_entity(draft, self.entity)
        given = Boxes.of(self.boxes, draft.blobs)
        if len(given) < len(self.boxes):
            raise InputError("a frame has two boxes")
        require_frame(draft, given[-1].frame)
        require_picture_size(draft, given.masks.values())
        # Not cut to the picture: some data sets let a box run on past its edge.
        picture = 0, 0, draft.footage.width, draft.footage.height
        if outside := [s for s in self.boxes if not area(intersection(s.box, picture))]:
            raise InputError(f"the box on frame {outside[0].frame} covers no part of the picture")
        boxes = given.over(draft.entities[self.entity].boxes)
        span = given[0].frame, given[-1].frame
        lost = draft.entities[self.entity].boxes.masks_lost_in(boxes, *span)
        _put(draft, self.entity, boxes, *span, **lost)
        confirm(draft, draft.claim_of("exist", self.entity), self.reason)


class RangeEdit(BaseOperation):
    entity: str
    start: NonNegativeInt
    end: NonNegativeInt

    def boxes(self, draft: Draft) -> Boxes:
        require_live_entity(draft, self.entity)
        require_span(draft, self.start, self.end)
        return draft.entities[self.entity].boxes

    def keep(self, draft: Draft, kept: Boxes, where: str) -> None:
        frames = f"frames {self.start} to {self.end}"
        if len(kept) == len(draft.entities[self.entity].boxes):
            raise InputError(f"{self.entity} has no box {where} {frames}")
        if not kept:
            existence = draft.claim_of("exist", self.entity).id
            raise InputError(f"that would leave {self.entity} no box: reject its claim {existence}")
        _put(draft, self.entity, kept, self.start, self.end)


class RemoveBoxes(RangeEdit):
    """Take an entity's boxes off the frames from `start` to `end`, inclusive."""

    op: Literal["remove_boxes"] = "remove_boxes"

    def apply(self, draft: Draft) -> None:
        self.keep(draft, self.boxes(draft).without(self.start, self.end), "on")


class Trim(RangeEdit):
    """Keep only an entity's boxes from `start` to `end`, inclusive."""

    op: Literal["trim"] = "trim"

    def apply(self, draft: Draft) -> None:
        self.keep(draft, self.boxes(draft).between(self.start, self.end), "outside")


class Fill(RangeEdit):
    """Give the frames from `start` to `end` that lack a box one between the boxes around them."""

    op: Literal["fill"] = "fill"

    def apply(self, draft: Draft) -> None:
        boxes, track = self.boxes(draft), draft.entities[self.entity]
        first, after = track.count_before(self.start), track.count_before(self.end + 1)
        known = boxes[max(first - 1, 0) : after + 1]
        low, high = known.extent or (0, -1)
        frames = np.arange(max(self.start, low), min(self.end, high) + 1)
        if not len(frames := np.setdiff1d(frames, known.frames)):
            raise InputError(
                f"{self.entity} has no gap between two boxes on frames {self.start} to {self.end}"
            )
        corners = [np.interp(frames, known.frames, side).round(1) for side in known.corners.T]
        filling = Boxes.of_rows(np.column_stack([frames, *corners]), draft.blobs)
        _put(draft, self.entity, boxes.over(filling), self.start, self.end)


class Swap(BaseOperation):
    """From `frame` on, each of two entities has the other's boxes, and the relations with them.

    One may have none to give.
    """

    op: Literal["swap"] = "swap"
    entity: str
    other: str
    frame: NonNegativeInt

    def apply(self, draft: Draft) -> None:
        pair = self.entity, self.other
        for key in pair:
            require_live_entity(draft, key)
        require_frame(draft, self.frame)
        if self.entity == self.other:
            raise InputError("a swap needs two different entities")
        boxes = [draft.entities[key].boxes for key in pair]
        tails = [own.between(self.frame) for own in boxes]
        if not any(tails):
            raise InputError(f"neither {' nor '.join(pair)} has a box from frame {self.frame} on")
        if draft.rules >= 3:
            follow_swap(draft, pair, self.frame)
        last = max(tail.extent[1] for tail in tails if tail.extent)
        for key, own, tail, taker in zip(pair, boxes, tails[::-1], pair[::-1], strict=True):
            _put(draft, key, new := own.without(self.frame).over(tail), self.frame, last)
            existence = draft.claim_of("exist", key)
            if new:
                confirm(draft, existence, self.reason)
            else:
                Reject(claim=existence.id, reason=f"all its boxes went to {taker}").apply(draft)


def _put(draft: Draft, entity: str, boxes: Boxes, start: int, end: int, **more: int) -> None:
    before = {"start": start, "end": end, "boxes": len(draft.entities[entity].boxes)}
    draft.put_boxes(entity, boxes)
    existence = draft.claim_of("exist", entity).id
    draft.note(claim=existence, before=before, after=before | {"boxes": len(boxes)} | more)
