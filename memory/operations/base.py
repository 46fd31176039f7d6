"""What every operation is."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Self

from pydantic import ConfigDict, Field

from ..blobs import Blobs
from ..claims import Claim
from ..draft import Draft
from ..errors import InputError
from ..kinds import kind_of
from ..masks import Mask
from ..record import Record
from ..state import Memory


class BaseOperation(Record):
    """Stored operations are replayed by later releases, so `apply` must never change its effect."""

    model_config = ConfigDict(extra="forbid")

    op: str
    reason: str = Field(default="", max_length=2000)

    @abstractmethod
    def apply(self, draft: Draft) -> None:
        """Change the draft, or raise InputError."""

    def by_reference(self, blobs: Blobs) -> Self:
        """The same, as it is stored: with whatever is large in it among the blobs."""
        return self


def live_claim(memory: Memory, key: str) -> Claim:
    claim = memory.claims.named(key)
    if kind_of(claim).falls_with_subjects:
        for entity in memory.subjects_of(claim):
            require_live_entity(memory, entity)
    return claim


def require_live_entity(memory: Memory, entity: str) -> None:
    memory.entities.require(entity)
    if (existence := memory.claim_of("exist", entity)).status == "rejected":
        raise InputError(f"entity {entity} is rejected: accept its claim {existence.id} first")


def require_frame(memory: Memory, frame: int) -> None:
    if frame >= memory.footage.frames:
        raise InputError(f"frame {frame} is past the last, {memory.footage.frames - 1}")


def require_picture_size(memory: Memory, masks: Iterable[Mask | None]) -> None:
    width, height = memory.footage.width, memory.footage.height
    if any(mask and mask.size != (height, width) for mask in masks):
        raise InputError(f"a mask is not of the {width}x{height} picture")


def require_span(memory: Memory, start: int, end: int) -> None:
    require_frame(memory, max(start, end))
    if start > end:
        raise InputError(f"the span ends at frame {end}, before its start at {start}")


def admit_value(draft: Draft, claim: Claim, value: str, new: bool) -> None:
    """Hold a value to the ontology, unless a person means to extend that."""
    if value in draft.allowed_values(claim):
        return
    if not (new and draft.by_human):
        raise InputError(f"{value!r} is not in the ontology")
    wider = kind_of(claim).ontology_with(draft.ontology, claim, value)
    draft.update("header", "session", ontology=wider.to_json())
