"""The typed operations: the only way in which a memory changes."""

from typing import Annotated

from pydantic import Field

from .building import Configure, Initialise, Open
from .decisions import Accept, Decision, Escalate, Lock, Reject, Rewrite, Schedule, Unlock
from .flags import AddEvidence, Propose
from .history import Rollback, Undo

Operation = Annotated[
    Open
    | Initialise
    | Configure
    | AddEvidence
    | Propose
    | Accept
    | Reject
    | Rewrite
    | Escalate
    | Schedule
    | Lock
    | Unlock
    | Rollback
    | Undo,
    Field(discriminator="op"),
]

__all__ = [
    "Accept",
    "AddEvidence",
    "Configure",
    "Decision",
    "Escalate",
    "Initialise",
    "Lock",
    "Open",
    "Operation",
    "Propose",
    "Reject",
    "Rewrite",
    "Rollback",
    "Schedule",
    "Undo",
    "Unlock",
]
