"""A write: the operations of one node run, stamped with who made them and on which revision.

A reducer cannot learn which node wrote, so the wrapper that makes an agent a node says it here.
The seal has no key, because stored writes must replay for ever. It tells a wrapper's write from
a hand-made or edited one; it does not stop someone who means to forge one.
"""

import hashlib
import json
from typing import Any

from pydantic import Field, ValidationError

from ..memory.draft import RULES
from ..memory.errors import ContractError, first_problem
from ..memory.operations import Operation
from ..memory.provenance import Stamp
from ..memory.record import Json
from ..memory.state import VERSION, check_version
from .authority import Role


class Write(Stamp):
    version: int = VERSION
    rules: int = RULES
    role: Role
    base: int
    """The revision that the writer saw."""
    operations: tuple[Operation, ...] = Field(min_length=1)

    def sealed(self) -> Json:
        # The store would replace a lone surrogate, and the seal would no longer fit.
        body = json.loads(json.dumps(self.to_json(), ensure_ascii=False).encode(errors="replace"))
        return {"write": body, "seal": _seal(body)}


def unseal(value: Any) -> Write:
    if not isinstance(value, dict) or value.keys() != {"write", "seal"}:
        raise ContractError("the memory changes only through a node's operations")
    if value["seal"] != _seal(value["write"]):
        raise ContractError("the write was altered after its node made it")
    # Not a refusal: reading on without this write would show a memory that never was.
    check_version(value["write"].get("version", VERSION))
    try:
        return Write.model_validate({"rules": 1} | value["write"])
    except ValidationError as error:
        raise ContractError(f"the write is malformed: {first_problem(error)}") from error


def _seal(body: Any) -> str:
    return hashlib.sha256(json.dumps(body, default=repr).encode()).hexdigest()
