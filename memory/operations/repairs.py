"""The arbiter's one way to change a track: a repair that a verifier has proposed."""

from typing import Literal

from pydantic import TypeAdapter

from ..draft import Draft
from ..errors import InputError
from ..kinds import kind_of
from ..state import Memory
from .base import BaseOperation
from .doubts import Repair, Withdraw

REPAIR: TypeAdapter[Repair] = TypeAdapter(Repair)


class ApplyRepair(BaseOperation):
    """Do what follows from one answer to a doubt. Nobody has answered, so nothing is locked."""

    op: Literal["apply_repair"] = "apply_repair"
    claim: str
    answer: str

    def steps(self, memory: Memory) -> list[Repair]:
        doubt = memory.claims.named(self.claim)
        if not (
            steps := kind_of(doubt).repair(memory, doubt, self.answer) if doubt.repairs else ()
        ):
            raise InputError(f"{doubt.id} proposes no repair for the answer {self.answer!r}")
        return [REPAIR.validate_python(step | {"reason": self.reason}) for step in steps]

    def entities(self, memory: Memory) -> set[str]:
        """Those that it shows or would change."""
        found = set(memory.subjects_of(memory.claims.named(self.claim)))
        for step in map(dict, self.steps(memory)):
            found.update(step[key] for key in ("entity", "into", "other") if key in step)
            if "claim" in step:
                found.update(memory.subjects_of(memory.claims.named(step["claim"])))
        return found

    def apply(self, draft: Draft) -> None:
        for step in self.steps(draft):
            step.apply(draft)
        Withdraw(claims=(self.claim,)).apply(draft)
