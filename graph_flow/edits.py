"""The edits that a person can make: what `Session.apply` takes."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from ..memory.operations import (
    Accept,
    AddAttribute,
    AddClass,
    AddEntity,
    AddRelation,
    Configure,
    Fill,
    Follow,
    Lock,
    Merge,
    Reject,
    RemoveBox,
    RemoveBoxes,
    RemoveMasks,
    RenameClass,
    Reverse,
    Rewrite,
    Rollback,
    SetBox,
    SetBoxes,
    SetMasks,
    SetSpan,
    Split,
    Swap,
    TakeBack,
    Trim,
    Undo,
    Unlock,
)
from ..memory.record import Record

__all__ = [
    "Accept",
    "AddAttribute",
    "AddClass",
    "AddEntity",
    "AddRelation",
    "Answer",
    "Edit",
    "Fill",
    "Lock",
    "Merge",
    "Reject",
    "RemoveBox",
    "RemoveBoxes",
    "RemoveMasks",
    "RenameClass",
    "Reverse",
    "Rewrite",
    "Rollback",
    "SetBox",
    "SetBoxes",
    "SetSpan",
    "Split",
    "SpotCheck",
    "Swap",
    "TakeBack",
    "Trim",
    "Undo",
    "Unlock",
    "Verify",
]


class Answer(Record):
    """Answer an open question with one of its options."""

    op: Literal["answer"] = "answer"
    question: str
    value: str


class Verify(Record):
    """Have the agents check claims afresh."""

    model_config = ConfigDict(extra="forbid")

    op: Literal["verify"] = "verify"
    claims: tuple[str, ...] = Field((), description="Default: all that were left unverified.")


class SpotCheck(Record):
    """Turn a random sample of what the agents accepted into questions."""

    model_config = ConfigDict(extra="forbid")

    op: Literal["spot_check"] = "spot_check"
    size: int = Field(30, ge=1, le=10_000)
    boxes: bool = Field(False, description="Sample the tracks' boxes instead.")


Correction = (
    Answer
    | Accept
    | Reject
    | Rewrite
    | Lock
    | Unlock
    | AddEntity
    | AddAttribute
    | AddRelation
    | SetBox
    | RemoveBox
    | SetSpan
    | Reverse
    | Merge
    | Split
    | Fill
    | RemoveBoxes
    | RemoveMasks
    | SetBoxes
    | Swap
    | Trim
    | AddClass
    | RenameClass
    | Verify
    | SpotCheck
    | Undo
    | TakeBack
    | Rollback
)
"""What the page may send: no change of settings, which can name files and servers, and nothing
that bears a segmenter's name."""

Edit = Annotated[Correction | Configure | Follow | SetMasks, Field(discriminator="op")]
