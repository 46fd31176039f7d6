"""Is the entity really there?"""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from ...backends.protocols import Probe
from ...contracts.authority import Verifier, vouched_for
from ...memory import lexicon
from ...memory.claims import Claim, Evidence
from ...memory.geometry import area
from ...memory.questions import noun
from ...memory.sightings import sightings
from ...memory.state import Memory
from ...prompts import prompt
from ...video.pictures import View
from ..common.toolkit import Toolkit
from ..fusion.belief import Fused
from .check import Chances, Check, Inquiry
from .sources import Source, detector

SMALL = 1500
"""Square pixels. Both witnesses miss many smaller objects, and their weights are of larger ones."""


class ExistenceCheck(Check):
    sources: ClassVar[Mapping[Verifier, Sequence[Source]]] = {
        "local_grounding": [detector.on_existence],
        "global_audit": [detector.on_another_keyframe],
    }

    def inquiry(self, memory: Memory, claim: Claim, views: tuple[View, ...]) -> Inquiry:
        thing = self.sight(memory, claim)
        probe = Probe(views, prompt("existence"), (thing,), "each")
        return Inquiry(claim, probe, {thing: claim.value})

    def needs_look(self, role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> bool:
        return not detector.spares_look(role, memory, kit, claim)

    def sight(self, memory: Memory, claim: Claim) -> str:
        return lexicon.with_article(noun(memory, claim.about))

    def reason(self, inquiry: Inquiry, support: float, rivals: Chances) -> str:
        return f"{inquiry.probe.options[0]}: {support:.0%}"

    def table(self, memory: Memory, claim: Claim) -> str:
        """A detector errs by misplacing real things, and other makers by inventing them."""
        if not memory.entities[claim.about].boxes:
            return "exist_without_box"
        return "exist_unscored" if claim.prior is None else "exist"

    def asked_under(self, memory: Memory, claim: Claim) -> Sequence[Claim]:
        return [memory.claim_of("label", claim.about)]

    def may_reject(self, memory: Memory, claim: Claim, labels: Sequence[Fused]) -> bool:
        misnamed = any(max(label.corrections.values(), default=0) > 0.5 for label in labels)
        if misnamed or vouched_for(memory, claim.about) or _is_given_and_small(memory, claim):
            return False
        evidence = memory.evidence_for(claim.id)
        witnessed = any(item.source == "detector" for item in evidence)
        if not witnessed and self.table(memory, claim) != "exist_unscored":
            return True
        # The detector misses much, and about half of its weak finds are right: a second witness
        # must say no too.
        return any(
            e.verdict == -1 and e.source != "detector" and not _is_audit(e) for e in evidence
        )


def _is_given_and_small(memory: Memory, claim: Claim) -> bool:
    return memory.header.imported and any(
        area(box) < SMALL for box in sightings(memory, claim, most=1)[0].boxes
    )


def _is_audit(item: Evidence) -> bool:
    """The audit looks at the whole scene, and not at the box."""
    return item.role == "global_audit" and item.source == "model"
