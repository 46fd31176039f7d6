"""The least evidence that a decision needs, so that no constant and no prior ever makes one.

Belief says how likely a claim is. These say whether the sources alone point that way.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from ...memory.claims import Evidence
from .dossier import Dossier
from .signals import log_odds, signal_name, testimony

LEAST_MARGIN = log_odds(0.6)
"""The weighted evidence must make the outcome half again as likely as the alternative."""


@dataclass(frozen=True)
class Grounds:
    dossier: Dossier
    weights: Mapping[str, float]
    firm_score: float

    @property
    def heard(self) -> list[Evidence]:
        """Evidence of weight 0 informs nothing."""
        said = (item for item in self.dossier.evidence if item.support is not None)
        return [item for item in said if self.weights.get(signal_name(item), 0) > 0]

    def support(self) -> bool:
        return self._lead() >= LEAST_MARGIN and any(item.verdict == 1 for item in self.heard)

    def refute(self) -> bool:
        return self._lead() <= -LEAST_MARGIN

    def correct_to(self, value: str) -> bool:
        replaced = self.dossier.claim.value if self.dossier.single_valued else None
        margin = self._score(value) - self._score(replaced)
        return margin >= LEAST_MARGIN and any(item.candidate == value for item in self.heard)

    def _lead(self) -> float:
        """Of the claim over the best alternative."""
        dossier = self.dossier
        others = [*dossier.rivals, None] if dossier.single_valued else [None]
        return self._score(dossier.claim.value) - max(map(self._score, others))

    def _score(self, value: str | None) -> float:
        dossier = self.dossier
        said = testimony(dossier, value)
        if "detector" in said and dossier.claim.prior is not None and not dossier.single_valued:
            # What a detector found always has some score. Only a firm one speaks for it.
            said["detector"] -= log_odds(self.firm_score)
        return sum(max(self.weights.get(name, 0), 0) * x for name, x in said.items())
