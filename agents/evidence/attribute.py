"""Has the entity that colour, or posture? The value has to win against the attribute's others."""

from ...contracts.authority import Verifier
from ...memory import lexicon
from ...memory.claims import Claim
from ...memory.questions import noun
from ...memory.state import Memory
from ...video.pictures import View
from ..common.toolkit import Toolkit
from .check import ChoiceCheck, Inquiry
from .probes import attribute_probe
from .sources import detector


class AttributeCheck(ChoiceCheck):
    stakes = 0.5

    def inquiry(self, memory: Memory, claim: Claim, views: tuple[View, ...]) -> Inquiry:
        allowed = memory.allowed_values(claim)
        probe = attribute_probe(views, claim.name or "", noun(memory, claim.about), allowed)
        return Inquiry(claim, probe, {lexicon.plain(v): v for v in (*allowed, claim.value)})

    def needs_look(self, role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> bool:
        """The detector knows no attributes, so it spares only the dialogue about their entity."""
        return role != "temporal_consistency" or not detector.spares_look(role, memory, kit, claim)

    def sight(self, memory: Memory, claim: Claim) -> str:
        return lexicon.with_article(f"{lexicon.spoken(claim.value)} {noun(memory, claim.about)}")
