"""Evidence that needs no vision model: from the detector, from geometry and from the lexicon."""

from typing import Protocol

from ....contracts.authority import Verifier
from ....memory.claims import Claim, Evidence
from ....memory.state import Memory
from ...common.toolkit import Toolkit


class Source(Protocol):
    def __call__(
        self, role: Verifier, memory: Memory, kit: Toolkit, claim: Claim
    ) -> Evidence | None:
        """None if it has nothing to say of this claim, or nothing new."""
