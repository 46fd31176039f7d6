"""From settings to the segmenter. It runs on this machine, whatever the session's backend is."""

from ..backends.cache import DiskCache
from ..backends.local.runtime import require_local_extra
from ..backends.local.segmenter import DEFAULT_SEGMENTER, LocalSegmenter
from ..backends.protocols import Models
from ..backends.segmenting import Segmenter
from ..storage.store import Store
from .models import models_or_default
from .settings import Settings

CACHE_BYTES = 1_000_000_000
BYTES_A_PIXEL = 8
"""Of an encoding, by the model's own square."""


def segmenter_for(settings: Settings, store: Store, models: Models | None) -> Segmenter:
    if own := models_or_default(models).segmenter:
        return own
    require_local_extra("following an object and making masks", otherwise="")
    size = settings.segmenter_size
    capacity = CACHE_BYTES // (BYTES_A_PIXEL * size**2)
    encodings = DiskCache(store.cache / f"segmenter-{size}.sqlite", capacity)
    return LocalSegmenter(settings.segmenter or DEFAULT_SEGMENTER, size, encodings)
