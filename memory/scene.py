"""The scene graph G as one value. It is also the graph file, and what every format converts to."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import ConfigDict, Field, NonNegativeInt, field_validator, model_validator

from .claims import Sighted, Status, is_empty
from .geometry import Box, rounded
from .masks import Mask
from .ontology import Name
from .record import Record

Chance = Annotated[float, Field(ge=0, le=1)]


class _Part(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class FrameBox(_Part):
    frame: NonNegativeInt
    box: Box
    mask: Mask | None = Field(None, exclude_if=is_empty)

    @field_validator("box")
    @classmethod
    def _corners_in_order(cls, box: Box) -> Box:
        if box[0] > box[2] or box[1] > box[3]:
            raise ValueError(f"{list(box)} is not x1, y1, x2, y2 (is it x, y, width, height?)")
        return box


class Placed:
    """What follows from boxes that are in the order of their frames."""

    if TYPE_CHECKING:

        @property
        def boxes(self) -> Sequence[FrameBox]: ...

    @property
    def extent(self) -> tuple[int, int] | None:
        """The first and the last frame with a box."""
        return (self.boxes[0].frame, self.boxes[-1].frame) if self.boxes else None

    def count_before(self, frame: int) -> int:
        return bisect_left(self.boxes, frame, key=lambda seen: seen.frame)

    def boxes_between(self, start: int, end: int) -> Sequence[FrameBox]:
        return self.boxes[self.count_before(start) : self.count_before(end + 1)]

    def box_at(self, frame: int) -> Box | None:
        """The box given for exactly this frame."""
        return next((seen.box for seen in self.boxes_between(frame, frame)), None)

    def box_near(self, frame: int) -> Box:
        """A guess between the given boxes, held still beyond them. Needs at least one."""
        at = self.count_before(frame)
        before, after = self.boxes[max(at - 1, 0)], self.boxes[min(at, len(self.boxes) - 1)]
        share = (frame - before.frame) / (after.frame - before.frame) if after != before else 0
        return rounded(a + (b - a) * share for a, b in zip(before.box, after.box, strict=True))


class Track(_Part, Placed):
    """Where an entity is. What it is, is said by its claims."""

    id: Name
    score: Chance | None = None
    boxes: tuple[FrameBox, ...] = ()

    @field_validator("boxes")
    @classmethod
    def _one_box_a_frame(cls, boxes: tuple[FrameBox, ...]) -> tuple[FrameBox, ...]:
        if twice := _repeated([seen.frame for seen in boxes]):
            raise ValueError(f"frame {twice[0]} has two boxes")
        return tuple(sorted(boxes, key=lambda seen: seen.frame))


class Attribute(_Part):
    name: Name
    value: Name


class Entity(Track):
    label: Name
    attributes: tuple[Attribute, ...] = ()


class Link(_Part):
    """Between whom and when a relation holds. Which relation, is said by its claim."""

    id: Name
    subject: Name
    object: Name
    start: NonNegativeInt
    end: NonNegativeInt

    @model_validator(mode="after")
    def _start_before_end(self) -> Self:
        if self.start > self.end:
            raise ValueError(f"relation {self.id} ends at frame {self.end}, before its start")
        return self

    def overlaps(self, other: "Link") -> bool:
        return self.start <= other.end and other.start <= self.end


class Relation(Link):
    predicate: Name
    score: Chance | None = None


class VideoSize(_Part):
    width: int | None = None
    height: int | None = None
    frames: int | None = None


class Keyframe(_Part):
    frame: NonNegativeInt
    time: float | None = None


class ClaimSummary(_Part):
    id: Name
    type: Name
    about: Name
    name: Name | None = None
    value: Name
    status: Status = "unverified"
    belief: Chance = 0.5
    locked: bool = False
    own_status: Status | None = Field(None, exclude_if=is_empty)
    """What `status` would be, if it is `rejected` only because its entity is."""
    start: int | None = Field(None, exclude_if=is_empty)
    end: int | None = Field(None, exclude_if=is_empty)
    sightings: tuple[Sighted, ...] = Field((), exclude_if=is_empty)
    candidates: tuple[str, ...] = Field((), exclude_if=is_empty)
    """These four are a doubt's."""
    left_unnamed: bool = Field(False, exclude_if=is_empty)


class Rejected(_Part):
    """No part of the graph. It is kept so that the decisions outlast an export."""

    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()


class SceneGraph(_Part):
    format: Literal["impact-cycle/graph"] = "impact-cycle/graph"
    version: Literal[1] = 1
    video: VideoSize = VideoSize()
    keyframes: tuple[Keyframe, ...] = ()
    entities: tuple[Entity, ...]
    relations: tuple[Relation, ...] = ()
    claims: tuple[ClaimSummary, ...] = ()
    rejected: Rejected | None = Field(None, exclude_if=is_empty)

    @model_validator(mode="after")
    def _ids_are_sound(self) -> Self:
        for what, ids in (
            ("entity", [entity.id for entity in self.entities]),
            ("relation", [relation.id for relation in self.relations]),
            ("claim", [claim.id for claim in self.claims]),
        ):
            if twice := _repeated(ids):
                raise ValueError(f"the {what} id {twice[0]!r} is used twice")
        known = {entity.id for entity in self.entities}
        for relation in self.relations:
            if missing := [end for end in (relation.subject, relation.object) if end not in known]:
                raise ValueError(f"relation {relation.id} names {missing[0]!r}, which is no entity")
        return self

    def at(self, frame: int) -> "SceneGraph":
        """The slice G_t of Eq. 2: what has a box on this frame, and the relations among it."""
        entities = {
            entity.id: entity.model_copy(update={"boxes": tuple(there)})
            for entity in self.entities
            if (there := entity.boxes_between(frame, frame))
        }
        relations = tuple(
            relation
            for relation in self.relations
            if relation.start <= frame <= relation.end
            and {relation.subject, relation.object} <= entities.keys()
        )
        return SceneGraph(video=self.video, entities=tuple(entities.values()), relations=relations)


def _repeated(values: list[int] | list[str]) -> list[object]:
    return [value for value, count in Counter(values).items() if count > 1]
