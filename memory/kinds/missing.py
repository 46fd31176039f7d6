"""That something is there which has no boxes: a whole object, or a piece of a track."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import lexicon
from ..claims import Claim
from .track_doubts import TrackDoubt

if TYPE_CHECKING:
    from ..state import Memory


class MissingKind(TrackDoubt):
    """The claim's value is the label. Its sighting names an entity if that one is to get it."""

    name = "missing"

    def wording(self, memory: "Memory", claim: Claim, nouns: Sequence[str]) -> tuple[str, str]:
        frames = self.on_frames(memory, claim)
        if nouns:
            return nouns[0], f"also in the suggested box{frames}"
        return lexicon.with_article(claim.value), f"in the suggested box{frames}"
