"""A check of this machine, the store and the chosen models, with one tiny request to each."""

import platform
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ..backends.hosted.prices import Price
from ..backends.local.runtime import describe_device
from ..backends.protocols import NONE_OF_THESE, Detector, Probe, VisionModel
from ..graph_flow.models import check_usable, models_for, price_for
from ..graph_flow.settings import CASCADE, Settings
from ..memory.errors import BackendError, ImpactCycleError
from ..memory.money import in_dollars
from ..memory.record import Record
from ..prompts import prompt
from ..storage.store import Store
from ..video.pictures import View
from ..video.reader import Pixels
from .failures import explain

COLOURS = ("blue", "green", "red", NONE_OF_THESE)
LEAST_ROOM = 100_000_000
"""Bytes: about the working copy of one long video."""


class Finding(Record):
    subject: str
    ok: bool
    detail: str


def examine(settings: Settings, store: str | Path | None = None) -> Iterator[Finding]:
    """Each finding as it is made. One that fails does not stop the others."""
    yield _tried("python", lambda: f"{platform.python_version()} on {platform.platform()}")
    yield _tried("store", partial(_store, store))
    roles = ("memory_constructor", *settings.method.verifiers, CASCADE)
    by_model = {choice: role for role in roles if (choice := settings.choice_for(role))}
    if any(settings.local_detector(role) for role in by_model.values()):
        yield _tried("device", describe_device)
    if not by_model:
        yield Finding(subject="models", ok=True, detail="none are used, so none was tried")
        return
    usable = _tried("settings", partial(_settings, settings))
    yield usable
    if not usable.ok:
        return
    # A store of its own: no cached reply can answer, and the user's may be what is broken.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch, brief = Store(folder), settings.model_copy(update={"retries": 0})
        for role in by_model.values():
            if models := models_for(brief, role, scratch, "doctor"):
                price = price_for(settings, role)
                yield _tried(models[0].name, partial(_vision, models[0], price))
        role = "memory_constructor"
        if settings.local_detector(role) and (models := models_for(brief, role, scratch, "doctor")):
            yield _tried(models[1].name, partial(_detector, models[1]))


def _tried(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject=subject, ok=True, detail=check())
    except (ImpactCycleError, OSError, sqlite3.Error) as error:
        return Finding(subject=subject, ok=False, detail=explain(error))


def _settings(settings: Settings) -> str:
    check_usable(settings)
    return "the keys and libraries that they need are here"


def _store(place: str | Path | None) -> str:
    store = Store(place)
    if store.database.read_only:
        raise ImpactCycleError(f"{store.database.name} can be read, but not written to")
    store.database.require_media()
    free = shutil.disk_usage(store.folder).free
    if free < LEAST_ROOM:
        raise ImpactCycleError(f"only {free / 1e6:.0f} MB are free in {store.folder}")
    ((sessions,),) = store.execute("SELECT count(*) FROM sessions")
    return f"{store.database.name}: {sessions} session(s), {free / 1e9:.1f} GB free"


def _red_square(frame: int = 0) -> Pixels:
    picture = np.full((256, 256, 3), 255, np.uint8)
    picture[48:208, 48:208] = 220, 20, 20
    return picture


def _vision(model: VisionModel, price: Price | None) -> str:
    probe, began = Probe((View(0),), prompt("doctor"), COLOURS), time.monotonic()
    answer = next(iter(model.answer([probe], _red_square))).answers[probe]
    if answer.failure:
        raise BackendError(f"it replied, but not in a way that can be used: {answer.failure}")
    seen = max(answer.scores, key=answer.scores.__getitem__, default="cannot tell")
    if seen != "red":
        raise BackendError(f"shown a red square, it said {seen!r}: does this model take pictures?")
    detail = f"it named the colour of a square, in {time.monotonic() - began:.1f} s"
    if price:
        detail += f"; a million tokens cost {in_dollars(price.input)} sent"
        detail += f" and {in_dollars(price.output)} received"
    return detail


def _detector(detector: Detector) -> str:
    began = time.monotonic()
    detector.detect(_red_square(), ["square"])
    return f"it searched a picture, in {time.monotonic() - began:.1f} s"
