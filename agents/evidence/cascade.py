"""The second tier: a hosted model's look at the claims that the first tier leaves in doubt."""

from collections.abc import Sequence
from typing import Final

from ...backends.asker import Asker
from ...memory.claims import Claim, Evidence
from ...memory.sightings import sightings
from ...memory.state import Memory
from ...video.pictures import View
from .gathering import from_model
from .recording import evidence
from .registry import check_of

ROLE: Final = "local_grounding"


def second_opinions(memory: Memory, asker: Asker, claims: Sequence[Claim]) -> list[Evidence]:
    """One frame for each claim, and no other picture is sent."""
    inquiries = {c.id: check_of(c).inquiry(memory, c, (_view(memory, c),)) for c in claims}
    asked = [inquiry for inquiry in inquiries.values() if inquiry]
    found = [item for _, item in from_model(ROLE, asker, asked, "Asking the hosted model")]
    found += (evidence(ROLE, c, None, "no picture can tell") for c in claims if not inquiries[c.id])
    return [item.model_copy(update={"source": "hosted"}) for item in found]


def _view(memory: Memory, claim: Claim) -> View:
    clearest = sightings(memory, claim, most=1)[0]
    return View(clearest.frame, clearest.boxes)
