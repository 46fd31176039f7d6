"""That a track's boxes fit its object over some frames. The sighting is the worst of them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..claims import Claim
from .track_doubts import TrackDoubt

if TYPE_CHECKING:
    from ..state import Memory


class BoxKind(TrackDoubt):
    name = "box"

    def wording(self, memory: "Memory", claim: Claim, nouns: Sequence[str]) -> tuple[str, str]:
        return f"the box of {nouns[0]}", f"right{self.on_frames(memory, claim)}"
