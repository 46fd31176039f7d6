"""From settings to the models that an agent uses."""

from pathlib import Path

from ..backends.cache import DiskCache
from ..backends.local_detector import LocalDetector
from ..backends.local_runtime import require_local_extra
from ..backends.local_vision import LocalVisionModel
from ..backends.protocols import Detector, VisionModel
from .settings import Settings

LOCAL_MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
LOCAL_DETECTOR = "facebook/detr-resnet-50"
KEPT_ENCODINGS = 4000
"""About 500 MB with the default model."""


def check_usable(settings: Settings) -> None:
    """Refuse what cannot work before any time is spent on the video."""
    if settings.backend == "local":
        require_local_extra()


def models_for(settings: Settings, role: str, cache: Path) -> tuple[VisionModel, Detector] | None:
    if settings.backend == "none":
        return None
    encodings = DiskCache(cache / "encodings.sqlite", KEPT_ENCODINGS)
    return (
        LocalVisionModel(settings.model or LOCAL_MODEL, encodings),
        LocalDetector(settings.detector or LOCAL_DETECTOR),
    )
