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
