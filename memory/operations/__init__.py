"""The typed operations: the only way in which a memory changes."""

from typing import Annotated

from pydantic import Field

from .building import Configure, Initialise, Open, Warn
from .decisions import Accept, Decision, Escalate, Lock, Reject, Rewrite, Schedule, Unlock
from .flags import AddEvidence, Propose
from .history import Rollback, Undo
from .identity import Merge, Split
from .structure import AddAttribute, AddEntity, AddRelation, RemoveBox, Reverse, SetBox, SetSpan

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
    | Rollback
    | Undo,
    Field(discriminator="op"),
]

__all__ = [
    "Accept",
    "AddAttribute",
    "AddEntity",
    "AddEvidence",
    "AddRelation",
    "Configure",
    "Decision",
    "Escalate",
    "Initialise",
    "Lock",
    "Merge",
    "Open",
    "Operation",
    "Propose",
    "Reject",
    "RemoveBox",
    "Reverse",
    "Rewrite",
    "Rollback",
    "Schedule",
    "SetBox",
    "SetSpan",
    "Split",
    "Undo",
    "Unlock",
    "Warn",
]
