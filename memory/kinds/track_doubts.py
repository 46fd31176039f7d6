"""What the doubts about tracks have in common."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..claims import Claim
from .base import SightedKind

if TYPE_CHECKING:
    from ..state import Memory


class TrackDoubt(SightedKind):
    """An open one is withdrawn when its tracks change, and an answered one is history."""

    falls_with_subjects = False

    def premises(self, memory: "Memory", claim: Claim) -> list[Claim]:
        return []

    def question(self, memory: "Memory", claim: Claim, nouns: Sequence[str], frame: int) -> str:
        """Their wording names the frames itself."""
        return f"Is {' '.join(self.wording(memory, claim, nouns))}?"

    def on_frames(self, memory: "Memory", claim: Claim) -> str:
        start, end = self.frames(memory, claim)
        if memory.footage.frames == 1:
            return ""
        return f" on frame {start}" if start == end else f" on frames {start} to {end}"
