"""What a session's models cannot do for it, said before any of them is asked."""

from ..backends.local.detector import class_names
from ..backends.protocols import Models
from ..memory.errors import BackendError, InputError
from ..memory.ontology import Ontology
from .models import OWN, profile_named, with_own_models
from .settings import Settings

LABELS_NAMED = 40
FITTED = {"weights", "epsilon"}
"""A session that departs in one of these has a fit of the user's own."""


def unfitted_models(settings: Settings, models: Models | None = None) -> list[str]:
    settings = with_own_models(settings, models)
    if settings.backend == "none" or FITTED & settings.departures().keys():
        return []
    names = [settings.local_detector("local_grounding")] * (settings.method.fusion != "votes")
    unknown = [name for name in names if name and not profile_named(name, models)]
    for role in settings.method.verifiers:
        local, choice = settings.local_model(role), settings.choice_for(role)
        if choice and not (local and profile_named(local, models)):
            unknown.append(str(local or choice.model))
    if not unknown:
        return []
    listed = " or ".join(dict.fromkeys(name.removeprefix(OWN) for name in unknown))
    return [
        f"no weights were fitted for {listed}, so the beliefs that rest on it are rough: "
        "`impact-cycle calibrate` fits them"
    ]


def unfindable_labels(
    settings: Settings, ontology: Ontology, models: Models | None = None
) -> list[str]:
    """For a graph that the constructor builds. Raises if it could find nothing at all."""
    detector = with_own_models(settings, models).local_detector("memory_constructor")
    try:
        words = _vocabulary(detector, models) if detector else None
    except (BackendError, InputError) as error:
        return [f"which labels the detector can find is not known: {error}"]
    if detector is None or words is None:
        return []
    findable = {label for word in words for label in ontology.labels_meant_by(word)}
    if not (missing := [label for label in ontology.labels if label not in findable]):
        return []
    more = len(missing) - LABELS_NAMED
    listed = ", ".join(missing[:LABELS_NAMED]) + f" and {more} more" * (more > 0)
    share = (
        f"{len(missing)} of the ontology's {len(ontology.labels)}"
        if findable
        else "any of the ontology's"
    )
    message = (
        f"the detector {detector.removeprefix(OWN)} cannot find {share} labels: {listed}. Use one "
        "that looks for any label (--detector google/owlv2-base-patch16-ensemble, or a hosted "
        "--backend with no --detector), bring your own boxes with --graph, or list the "
        "detector's word for a label under `synonyms` in the ontology"
    )
    if not findable:
        raise InputError(message)
    return [message]


def _vocabulary(detector: str, models: Models | None) -> tuple[str, ...] | None:
    if profile := profile_named(detector, models):
        return profile.labels
    return None if detector.startswith(OWN) else class_names(detector)
