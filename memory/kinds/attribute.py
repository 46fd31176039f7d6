"""Something more of an entity, such as its colour. The claim's `name` says which attribute."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import lexicon
from ..claims import Claim
from ..ontology import Ontology
from .base import EntityKind

if TYPE_CHECKING:
    from ..state import Memory


class AttributeKind(EntityKind):
    name = "attr"
    single_valued = True

    def premises(self, memory: "Memory", claim: Claim) -> list[Claim]:
        return [memory.claim_of("label", claim.about)]

    def wording(self, memory: "Memory", claim: Claim, nouns: Sequence[str]) -> tuple[str, str]:
        return nouns[0], lexicon.spoken(claim.value)

    def values(self, memory: "Memory", claim: Claim) -> tuple[str, ...]:
        return memory.ontology.attributes.get(claim.name or "", ())

    def values_name(self, claim: Claim) -> str:
        return f"{claim.name} values"

    def ontology_with(self, ontology: Ontology, claim: Claim, value: str) -> Ontology:
        return ontology.including(labels=[], predicates=[], values=[(claim.name or "", value)])
