"""All that fusion needs to know of one claim, so that it needs no memory."""

from dataclasses import dataclass

from ...memory.claims import Claim, Evidence


@dataclass(frozen=True)
class Dossier:
    claim: Claim
    evidence: tuple[Evidence, ...]
    allowed: tuple[str, ...] = ()
    """The values that it may be rewritten to: O(c) of Eq. 11."""
    impact: int = 0
    """How many claims depend on it."""
    base_table: str = ""
    """Its weights while the detector is silent. By default, those named after its kind."""
    single_valued: bool = False
    kin: tuple[str, ...] = ()
    stakes: float = 1.0

    @property
    def heard_detector(self) -> bool:
        return any(item.source == "detector" for item in self.evidence)

    @property
    def table(self) -> str:
        """Beside the detector the model's word is worth less, so that case has its own weights."""
        return (self.base_table or self.claim.type) + "_with_detector" * self.heard_detector

    @property
    def rivals(self) -> list[str]:
        """The other values that some source has named."""
        named = {value for item in self.evidence for value in item.alternatives}
        return [value for value in self.allowed if value in named and value != self.claim.value]
