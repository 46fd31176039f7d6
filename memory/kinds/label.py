"""What an entity is."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import lexicon
from ..claims import Claim
from ..ontology import Ontology
from .base import EntityKind

if TYPE_CHECKING:
    from ..state import Memory


class LabelKind(EntityKind):
    name = "label"
    depth = 1
    single_valued = True

    def premises(self, memory: "Memory", claim: Claim) -> list[Claim]:
        return [memory.claim_of("exist", claim.about)]

    def wording(self, memory: "Memory", claim: Claim, nouns: Sequence[str]) -> tuple[str, str]:
        # Other tools number their tracks, and "is 1 a dog?" is no question.
        return "object " * claim.about.isdigit() + claim.about, lexicon.with_article(claim.value)

    def values(self, memory: "Memory", claim: Claim) -> tuple[str, ...]:
        return memory.ontology.labels

    def values_name(self, claim: Claim) -> str:
        return "labels"

    def easily_confused(self, memory: "Memory", claim: Claim) -> Sequence[str]:
        return memory.ontology.group_of(claim.value)

    def ontology_with(self, ontology: Ontology, claim: Claim, value: str) -> Ontology:
        return ontology.including(labels=[value], predicates=[], values=[])
