"""That an entity is really there. Rejecting it retires all that is said of the entity."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..claims import Claim
from .base import EntityKind

if TYPE_CHECKING:
    from ..state import Memory


class ExistenceKind(EntityKind):
    name = "exist"
    depth = 0
    falls_with_subjects = False

    def premises(self, memory: "Memory", claim: Claim) -> list[Claim]:
        return []

    def wording(self, memory: "Memory", claim: Claim, nouns: Sequence[str]) -> tuple[str, str]:
        return nouns[0], "really there"

    def question(self, memory: "Memory", claim: Claim, nouns: Sequence[str], frame: int) -> str:
        """It is shown on one frame, and a "no" reaches all of them. So it asks about all."""
        one = super().question(memory, claim, nouns, frame)
        if (count := len(memory.entities[claim.about].boxes)) < 2:
            return one
        start, end = map(memory.footage.time_of, self.frames(memory, claim))
        whole = f"or at any other time from {start:.1f} to {end:.1f} s"
        return f"{one.removesuffix('?')}, {whole}? No removes all {count} of its boxes."
