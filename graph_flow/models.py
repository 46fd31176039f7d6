"""From settings to the models that an agent uses. Nothing here falls back to another backend."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from ..agents.common.toolkit import Toolkit
from ..agents.fusion.fitted import method_for
from ..agents.method import Method
from ..backends.asker import Asker
from ..backends.cache import DiskCache
from ..backends.call_limits import BudgetedDetector, BudgetedModel, CallLimits, SharedTraffic
from ..backends.hosted.client import HostedClient
from ..backends.hosted.detector import HostedDetector
from ..backends.hosted.endpoint import Endpoint
from ..backends.hosted.prices import Price, listed_price
from ..backends.hosted.providers import PROVIDERS
from ..backends.hosted.vision import HostedVisionModel
from ..backends.local.detector import LocalDetector
from ..backends.local.runtime import require_local_extra
from ..backends.local.vision import DEFAULT_MODEL, LocalVisionModel
from ..backends.profiles import Profile, profile_of
from ..backends.protocols import Detector, Models, VisionModel
from ..contracts.authority import VERIFIERS
from ..memory.errors import InputError
from ..storage.store import Store
from .account import StoredAccount
from .settings import CASCADE, Settings

KEPT_ENCODINGS = 4000
"""About 500 MB with the default model."""

# One process at a time runs a session's agents, so what its threads share is all there is.
_traffic: WeakValueDictionary[tuple[str, int], SharedTraffic] = WeakValueDictionary()
_traffic_lock = threading.Lock()

M = TypeVar("M", VisionModel, Detector)
OWN = "own:"
"""Marks the name of a model that was passed in, so that no other ever takes its place unasked."""
_defaults = [Models()]


@contextmanager
def use_models(models: Models) -> Iterator[None]:
    """Meanwhile, these are the models of everything in this process that was given none."""
    _defaults.append(models)
    try:
        yield
    finally:
        _defaults.remove(models)


def models_or_default(models: Models | None) -> Models:
    return models or _defaults[-1]


def with_own_models(settings: Settings, models: Models | None = None) -> Settings:
    """The settings, with the names of the models that were passed in."""
    models, given, values = models or _defaults[-1], settings.to_json(), settings.to_json()
    if models.detector and settings.backend != "none":
        values["detector"] = OWN + models.detector.name
    for role in ("memory_constructor", *VERIFIERS):
        name = settings.local_model(role) or ""
        if models.vision and (name == DEFAULT_MODEL or name.startswith(OWN)):
            apart = role in VERIFIERS and (settings.backend != "local" or given[role]["model"])
            (values[role] if apart else values)["model"] = OWN + models.vision.name
    if values == given:
        return settings
    return Settings.checked(values | {"method": settings.departures()})


def check_usable(settings: Settings, models: Models | None = None) -> None:
    """Refuse what cannot work before any time is spent on the video."""
    models = models or _defaults[-1]
    settings = with_own_models(settings, models)
    for role in ("memory_constructor", *settings.method.verifiers, CASCADE):
        vision, detector = settings.local_model(role), settings.local_detector(role)
        if vision and not _own(vision, models.vision):
            require_local_extra()
        if detector and not _own(detector, models.detector):
            require_local_extra()
        if (endpoint := _endpoint(settings, role)) and (problem := endpoint.problem()):
            raise InputError(problem)
        if endpoint and settings.max_cost is not None:
            _require_price(settings, role, endpoint)


def models_for(
    settings: Settings, role: str, store: Store, session: str, models: Models | None = None
) -> tuple[VisionModel, Detector] | None:
    if settings.choice_for(role) is None:
        return None
    models = models or _defaults[-1]
    settings = with_own_models(settings, models)
    limits, budgeted = _limits(settings, role, store, session), settings.max_calls is not None
    model: VisionModel
    if endpoint := _endpoint(settings, role):
        if settings.max_cost is not None:
            _require_price(settings, role, endpoint)
        price = price_for(settings, role)
        account = StoredAccount(store, session, endpoint.name, price, settings.max_cost)
        client = HostedClient(endpoint, settings.retries, replace(limits, account=account))
        model = HostedVisionModel(
            client, settings.questions_per_request, settings.pictures_per_request
        )
        if not settings.detector:
            return model, HostedDetector(client, settings.pixel_boxes)
    else:
        name = str(settings.local_model(role))
        model = _own(name, models.vision) or LocalVisionModel(
            name, DiskCache(store.cache / "encodings.sqlite", KEPT_ENCODINGS), settings.coarse_crops
        )
        model = BudgetedModel(model, limits) if budgeted else model
    name = str(settings.local_detector(role))
    detector = _own(name, models.detector) or LocalDetector(name)
    return model, BudgetedDetector(detector, limits) if budgeted else detector


def profile_named(name: str, models: Models | None = None) -> Profile | None:
    """Of a local model that the settings name, be it one that was passed in."""
    models = models or _defaults[-1]
    if not name.startswith(OWN):
        return profile_of(name)
    own = {OWN + model.name: model for model in (models.vision, models.detector) if model}
    profile: Profile | None = getattr(own.get(name), "profile", None)
    return profile


def in_force(settings: Settings, models: Models | None = None) -> Settings:
    """Stored settings cannot know the profile of a model that is passed in. These do."""
    settings = with_own_models(settings, models)
    profiles = settings.profiles(partial(profile_named, models=models))
    method = method_for(settings.preset, profiles, settings.departures())
    return settings.model_copy(update={"method": Method(**method)})


def toolkit_for(
    settings: Settings, role: str, asker: Asker | None, models: Models | None = None
) -> Toolkit:
    settings = in_force(settings, models)
    detector = settings.local_detector(role)
    return Toolkit(settings.method, asker, profile_named(detector, models) if detector else None)


def _own(name: str, given: M | None) -> M | None:
    """The model that was passed in, if that is what the name stands for."""
    if not name.startswith(OWN):
        return None
    if given is None or name != OWN + given.name:
        raise InputError(
            f"the session uses a model of your own, {name.removeprefix(OWN)!r}: pass it again as "
            "`models=`, or resume with another --model or --detector"
        )
    return given


def price_for(settings: Settings, role: str) -> Price | None:
    """Of an agent's model. None if that is local, or its price is not known."""
    endpoint = _endpoint(settings, role)
    return (settings.price_given(role) or listed_price(endpoint)) if endpoint else None


def _require_price(settings: Settings, role: str, endpoint: Endpoint) -> None:
    if price_for(settings, role) is None:
        raise InputError(
            f"max_cost cannot be kept, since no price is known for {endpoint.name}: add --set "
            "input_price=N --set output_price=N, in US dollars for a million tokens"
        )


def _endpoint(settings: Settings, role: str) -> Endpoint | None:
    choice = settings.choice_for(role)
    if choice is None or choice.backend not in PROVIDERS:
        return None
    options = settings.timeout, settings.max_reply_tokens, settings.reasoning_effort
    return Endpoint(str(choice.backend), str(choice.model), str(choice.base_url), *options)


def _limits(settings: Settings, role: str, store: Store, session: str) -> CallLimits:
    def spent() -> int:
        return settings.spent(store.usage(session))

    with _traffic_lock:
        key = session, settings.concurrency
        traffic = _traffic.setdefault(key, SharedTraffic(settings.concurrency))
    return CallLimits(traffic, settings.budget, spent, partial(store.add_usage, session, role))
