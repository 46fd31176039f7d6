"""That the first sighting and the second are one object. Further ones are other candidates."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..claims import Claim
from .track_doubts import TrackDoubt

if TYPE_CHECKING:
    from ..state import Memory


class IdentityKind(TrackDoubt):
    name = "identity"

    def wording(self, memory: "Memory", claim: Claim, nouns: Sequence[str]) -> tuple[str, str]:
        seen = self._sightings(memory, claim, nouns)
        chosen = int(claim.value) if claim.value in claim.candidates else 1
        return seen[0], f"the same object as {seen[chosen]}"

    def question(self, memory: "Memory", claim: Claim, nouns: Sequence[str], frame: int) -> str:
        others = enumerate(self._sightings(memory, claim, nouns)[2:], 2)
        more = "; ".join(f"{number} for {seen}" for number, seen in others)
        return f"Is {' '.join(self.wording(memory, claim, nouns))}?" + f" Or {more}." * bool(more)

    def _sightings(self, memory: "Memory", claim: Claim, nouns: Sequence[str]) -> list[str]:
        named = dict(zip(self.subjects(memory, claim), nouns, strict=True))
        return [f"{named[s.entity or '']} on frame {s.frame}" for s in claim.sightings]
