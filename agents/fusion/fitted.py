"""From the profiles of a session's models to the numbers that still apply to that mixture."""

from collections.abc import Mapping
from typing import NamedTuple

from ...backends.profiles import Profile, Weights
from ...contracts.authority import VERIFIERS, Verifier
from ...memory.record import Json
from ..method import PRESETS, WEIGHTS


class Profiles(NamedTuple):
    """None for a model of which nothing is known."""

    vision: Mapping[Verifier, Profile | None]
    detector: Profile | None


def method_for(preset: str, profiles: Profiles, given: Json) -> Json:
    """The thresholds are those of the first verifier whose model has any."""
    fits = (p.presets[preset] for p in profiles.vision.values() if p and preset in p.presets)
    method: Json = PRESETS[preset] | next(fits, {})
    if method.get("fusion") != "votes":
        method["weights"] = _weights(profiles)
    if isinstance(tables := given.get("weights"), dict):
        given = given | {"weights": method.get("weights", WEIGHTS) | _without_unread(tables)}
    return method | given


def _without_unread(tables: Json) -> Json:
    """Release 1 stored a constant here for entities that now have tables of their own."""
    return {
        table: {name: weight for name, weight in row.items() if name != "unscored"}
        if table in ("exist", "exist_with_detector") and isinstance(row, dict)
        else row
        for table, row in tables.items()
    }


def _weights(profiles: Profiles) -> Weights:
    """A role's weight goes with its model, and a detector's tables with that detector.

    The other tables are those of the first verifier whose model has them.
    """
    vision, detector = profiles
    by_role = {role: _weights_beside(profile, detector) for role, profile in vision.items()}
    fits = [*([detector.weights] if detector else []), *by_role.values(), WEIGHTS]
    weights = {}
    for table in dict.fromkeys(table for fit in reversed(fits) for table in fit):
        shared = next(fit[table] for fit in fits if table in fit)
        weights[table] = {name: w for name, w in shared.items() if name not in VERIFIERS}
        for role, own in by_role.items():
            if weight := own.get(table, WEIGHTS.get(table, {})).get(role):
                weights[table][role] = weight
    return weights


def _weights_beside(vision: Profile | None, detector: Profile | None) -> Weights:
    if vision is None:
        return {}
    return vision.weights | vision.beside.get(detector.name if detector else "", {})
