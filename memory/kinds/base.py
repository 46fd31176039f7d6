"""What every kind of claim must say about itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from ..claims import Claim
from ..ontology import Ontology
from ..record import Json

if TYPE_CHECKING:
    from ..state import Memory


class Kind(ABC):
    """It knows the memory and no model. A check in `agents/evidence/` gathers its evidence."""

    name: ClassVar[str]
    """The `type` of its claims, and the `kind` of its questions."""
    depth: ClassVar[int] = 2
    """How many premises lie in a row beneath it. The arbiter rules on premises first."""
    falls_with_subjects: ClassVar[bool] = True
    """Whether rejecting one of its subjects retires it."""
    single_valued: ClassVar[bool] = False
    """Whether exactly one of its values is right."""

    @abstractmethod
    def subjects(self, memory: "Memory", claim: Claim) -> tuple[str, ...]:
        """The entities that it speaks of."""

    @abstractmethod
    def frames(self, memory: "Memory", claim: Claim) -> tuple[int, int]:
        """The first and the last frame on which it is said to hold."""

    @abstractmethod
    def premises(self, memory: "Memory", claim: Claim) -> list[Claim]:
        """When one of these changes, it is verified again: the edges of D in Eq. 1."""

    @abstractmethod
    def wording(self, memory: "Memory", claim: Claim, nouns: Sequence[str]) -> tuple[str, str]:
        """The words before and after "is". `nouns` are its subjects, as in "the dog e1"."""

    def question(self, memory: "Memory", claim: Claim, nouns: Sequence[str], frame: int) -> str:
        """What a person is asked while they are shown `frame`."""
        footage = memory.footage
        when = f" at {footage.time_of(frame):.1f} s" if footage.frames > 1 else ""
        return f"Is {' '.join(self.wording(memory, claim, nouns))}{when}?"

    def values(self, memory: "Memory", claim: Claim) -> tuple[str, ...]:
        """O(c) of Eq. 11: what it may be rewritten to. With none, it is only true or false."""
        return ()

    def values_name(self, claim: Claim) -> str:
        """What the ontology calls them, for messages."""
        return f"{self.name} values"

    def easily_confused(self, memory: "Memory", claim: Claim) -> Sequence[str]:
        """The values to offer a person when the evidence suggests none."""
        return self.values(memory, claim)

    def ontology_with(self, ontology: Ontology, claim: Claim, value: str) -> Ontology:
        """The ontology, with a value of a person's own added."""
        return ontology

    def repair(self, memory: "Memory", claim: Claim, answer: str) -> Sequence[Json]:
        """The operations that follow from a person's answer, besides the decision itself."""
        return ()


class EntityKind(Kind):
    """Said of one entity, for as long as that is there."""

    def subjects(self, memory: "Memory", claim: Claim) -> tuple[str, ...]:
        return (claim.about,)

    def frames(self, memory: "Memory", claim: Claim) -> tuple[int, int]:
        return memory.entities[claim.about].extent or (0, memory.footage.frames - 1)


class SightedKind(Kind):
    """Said of some sightings and a range of frames, which the claim itself lists.

    A verifier proposes such a claim, together with the repair that each answer leads to.
    """

    def subjects(self, memory: "Memory", claim: Claim) -> tuple[str, ...]:
        return tuple(dict.fromkeys(seen.entity for seen in claim.sightings if seen.entity))

    def frames(self, memory: "Memory", claim: Claim) -> tuple[int, int]:
        return claim.start, claim.start if claim.end is None else claim.end

    def premises(self, memory: "Memory", claim: Claim) -> list[Claim]:
        return [memory.claim_of("exist", entity) for entity in self.subjects(memory, claim)]

    def values(self, memory: "Memory", claim: Claim) -> tuple[str, ...]:
        return claim.candidates

    def repair(self, memory: "Memory", claim: Claim, answer: str) -> Sequence[Json]:
        return memory.repairs_of(claim).get(answer, ())
