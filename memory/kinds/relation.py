"""What one entity does to another, or where it is, over some frames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import lexicon
from ..claims import Claim
from ..ontology import Ontology
from .base import Kind

if TYPE_CHECKING:
    from ..state import Memory


class RelationKind(Kind):
    name = "rel"

    def subjects(self, memory: "Memory", claim: Claim) -> tuple[str, ...]:
        link = memory.relations[claim.about]
        return link.subject, link.object

    def frames(self, memory: "Memory", claim: Claim) -> tuple[int, int]:
        link = memory.relations[claim.about]
        return link.start, link.end

    def premises(self, memory: "Memory", claim: Claim) -> list[Claim]:
        """The labels of its ends, and whatever else is said of that pair at the same time."""
        link = memory.relations[claim.about]
        ends = link.subject, link.object
        others = memory.relations_between(*ends) + memory.relations_between(*reversed(ends))
        return [memory.claim_of("label", entity) for entity in ends] + [
            memory.claim_of("rel", other.id)
            for other in others
            if other.id != link.id and other.overlaps(link)
        ]

    def wording(self, memory: "Memory", claim: Claim, nouns: Sequence[str]) -> tuple[str, str]:
        return nouns[0], f"{lexicon.predicate(claim.value).phrase} {nouns[1]}"

    def values(self, memory: "Memory", claim: Claim) -> tuple[str, ...]:
        return memory.ontology.predicates

    def values_name(self, claim: Claim) -> str:
        return "predicates"

    def easily_confused(self, memory: "Memory", claim: Claim) -> Sequence[str]:
        return memory.ontology.excluded_by(claim.value)

    def ontology_with(self, ontology: Ontology, claim: Claim, value: str) -> Ontology:
        return ontology.including(labels=[], predicates=[value], values=[])
