"""The typed operations: the only way in which a memory changes."""

from typing import Annotated

from pydantic import Field

from .building import Configure, Initialise, Open, Warn
from .classes import AddClass, RenameClass
from .decisions import (
    Accept,
    Decision,
    Escalate,
    LeaveUnnamed,
    Lock,
    Reject,
    Rewrite,
    Schedule,
    Unlock,
)
from .doubts import Cover, EndSweep, ProposeClaim, ScheduleSweep, Withdraw
from .flags import AddEvidence, Propose
from .history import Rollback, Undo
from .identity import Merge, Split
from .ranges import Fill, RemoveBoxes, SetBoxes, Swap, Trim
from .repairs import ApplyRepair
from .segmenting import Follow, RemoveMasks, SetMasks
from .structure import AddAttribute, AddEntity, AddRelation, RemoveBox, Reverse, SetBox, SetSpan
from .take_back import TakeBack

Operation = Annotated[
    Open
    | Initialise
    | Configure
    | Warn
    | AddEvidence
    | Propose
    | Accept
    | Reject
    | Rewrite
    | Escalate
    | Schedule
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
    | ApplyRepair
    | Cover
    | EndSweep
    | Fill
    | Follow
    | RemoveMasks
    | SetMasks
    | LeaveUnnamed
    | ProposeClaim
    | RemoveBoxes
    | ScheduleSweep
    | SetBoxes
    | Swap
    | Trim
    | Withdraw
    | AddClass
    | RenameClass
    | Rollback
    | TakeBack
    | Undo,
    Field(discriminator="op"),
]

__all__ = [
    "Accept",
    "AddAttribute",
    "AddClass",
    "AddEntity",
    "AddEvidence",
    "AddRelation",
    "ApplyRepair",
    "Configure",
    "Cover",
    "Decision",
    "EndSweep",
    "Escalate",
    "Fill",
    "Follow",
    "Initialise",
    "LeaveUnnamed",
    "Lock",
    "Merge",
    "Open",
    "Operation",
    "Propose",
    "ProposeClaim",
    "Reject",
    "RemoveBox",
    "RemoveBoxes",
    "RemoveMasks",
    "RenameClass",
    "Reverse",
    "Rewrite",
    "Rollback",
    "Schedule",
    "ScheduleSweep",
    "SetBox",
    "SetBoxes",
    "SetMasks",
    "SetSpan",
    "Split",
    "Swap",
    "TakeBack",
    "Trim",
    "Undo",
    "Unlock",
    "Warn",
    "Withdraw",
]
