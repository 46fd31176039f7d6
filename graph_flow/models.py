"""From settings to the models that an agent uses. Nothing here falls back to another backend."""

import threading
from functools import partial
from weakref import WeakValueDictionary

from ..backends.cache import DiskCache
from ..backends.gate import BudgetedDetector, BudgetedModel, Gate, Traffic
from ..backends.hosted.client import Endpoint, HostedClient
from ..backends.hosted.detector import HostedDetector
from ..backends.hosted.providers import PROVIDERS
from ..backends.hosted.vision import HostedVisionModel
from ..backends.local.detector import DEFAULT_DETECTOR, LocalDetector
from ..backends.local.runtime import require_local_extra
from ..backends.local.vision import LocalVisionModel
from ..backends.protocols import Detector, VisionModel
from ..memory.errors import InputError
from ..storage.store import Store
from .settings import LOCAL_MODEL, Settings

KEPT_ENCODINGS = 4000
"""About 500 MB with the default model."""

# One process at a time runs a session's agents, so what its threads share is all there is.
_traffic: WeakValueDictionary[tuple[str, int], Traffic] = WeakValueDictionary()
_traffic_lock = threading.Lock()


def check_usable(settings: Settings) -> None:
    """Refuse what cannot work before any time is spent on the video."""
    if settings.backend == "none":
        return
    for role in ("memory_constructor", *settings.method.verifiers):
        endpoint = _endpoint(settings, role)
        if endpoint is None or settings.detector:
            require_local_extra()
        if endpoint and (problem := endpoint.key_problem()):
            raise InputError(problem)


def models_for(
    settings: Settings, role: str, store: Store, session: str
) -> tuple[VisionModel, Detector] | None:
    if (choice := settings.choice_for(role)) is None:
        return None
    gate, budgeted = _gate(settings, role, store, session), settings.max_calls is not None
    model: VisionModel
    if endpoint := _endpoint(settings, role):
        client = HostedClient(endpoint, settings.retries, gate)
        model = HostedVisionModel(client, settings.questions_per_request)
        if not settings.detector:
            return model, HostedDetector(client)
    else:
        encodings = DiskCache(store.cache / "encodings.sqlite", KEPT_ENCODINGS)
        model = LocalVisionModel(choice.model or LOCAL_MODEL, encodings, settings.coarse_crops)
        model = BudgetedModel(model, gate) if budgeted else model
    detector = LocalDetector(settings.detector or DEFAULT_DETECTOR)
    return model, BudgetedDetector(detector, gate) if budgeted else detector


def _endpoint(settings: Settings, role: str) -> Endpoint | None:
    choice = settings.choice_for(role)
    if choice is None or choice.backend not in PROVIDERS:
        return None
    limits = settings.timeout, settings.max_reply_tokens
    return Endpoint(str(choice.backend), str(choice.model), str(choice.base_url), *limits)


def _gate(settings: Settings, role: str, store: Store, session: str) -> Gate:
    def spent() -> int:
        return settings.spent(store.usage(session))

    with _traffic_lock:
        key = session, settings.concurrency
        traffic = _traffic.setdefault(key, Traffic(settings.concurrency))
    return Gate(traffic, settings.budget, spent, partial(store.add_usage, session, role))
