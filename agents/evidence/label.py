"""Is the entity what its label says? The label has to win against all the others."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from ...contracts.authority import Verifier
from ...memory import lexicon
from ...memory.claims import Claim
from ...memory.questions import noun
from ...memory.state import Memory
from ...video.pictures import View
from ..common.toolkit import Toolkit
from .check import ChoiceCheck, Inquiry
from .probes import label_probe, same_thing
from .sources import Source, detector


class LabelCheck(ChoiceCheck):
    sources: ClassVar[Mapping[Verifier, Sequence[Source]]] = {
        "local_grounding": [detector.on_label]
    }
    rejectable = False
    """Rejecting a label would leave a nameless box."""

    def inquiry(self, memory: Memory, claim: Claim, views: tuple[View, ...]) -> Inquiry:
        ontology, label = memory.ontology, claim.value
        values = {
            lexicon.senses(name)[0]: label if same_thing(ontology, label, name) else name
            for name in ontology.labels
        }
        return Inquiry(claim, label_probe(ontology, views, label), values)

    def needs_look(self, role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> bool:
        return not detector.spares_look(role, memory, kit, claim)

    def sight(self, memory: Memory, claim: Claim) -> str:
        return lexicon.with_article(noun(memory, claim.about))

    def kin(self, memory: Memory, claim: Claim) -> tuple[str, ...]:
        """Anything else that a source names is likelier to be another thing in the same box: the
        person who wears the tie."""
        return memory.ontology.group_of(claim.value)
