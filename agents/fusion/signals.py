"""The numbers that the calibrated fusion weighs, for one value of a claim."""

import math
from statistics import fmean

from ...memory.claims import Evidence
from .dossier import Dossier

LEAST_CHANCE = 0.001
"""No source is believed beyond this, in either direction."""


def signals(dossier: Dossier, value: str | None) -> dict[str, float]:
    """None stands for all the values that no source has named."""
    said = testimony(dossier, value)
    return said | _presumptions(dossier, value, looked="local_grounding" in said)


def testimony(dossier: Dossier, value: str | None) -> dict[str, float]:
    """What each source says. One that spoke twice counts once, on average."""
    said: dict[str, list[float]] = {}
    for item in dossier.evidence:
        if item.support is None:
            continue
        name = signal_name(item)
        chance = item.support if value == item.value else item.alternatives.get(value or "")
        if dossier.single_valued and name != "global_audit":
            # A source that compared the values finds the ones that it leaves out unlikely.
            said.setdefault(name, []).append(_log(chance or 0.0))
        elif chance is not None:
            said.setdefault(name, []).append(log_odds(chance))
    return {name: fmean(values) for name, values in said.items()}


def _presumptions(dossier: Dossier, value: str | None, looked: bool) -> dict[str, float]:
    """What holds whatever the sources say."""
    claim = dossier.claim
    if value != claim.value:
        return {"kin": 1.0} if value in dossier.kin else {}
    # A second look is itself bad news, since sure things get none; and the model leans to yes.
    found = {"bias": 1.0, "looked": float(looked)}
    if claim.prior is None:
        found["unscored"] = 1.0
    elif not claim.rewrites:
        found["prior"] = log_odds(claim.prior)
    return found


def signal_name(item: Evidence) -> str:
    return item.role if item.source == "model" else item.source


def log_odds(chance: float) -> float:
    return _log(chance) - _log(1 - chance)


def _log(chance: float) -> float:
    return math.log(max(chance, LEAST_CHANCE))
