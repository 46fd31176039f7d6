"""What a box looks like, by DINOv2 or a model of its build."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from ...memory.errors import BackendError
from ...memory.geometry import Box, area
from ...video.pictures import SMALLEST_CROP
from ...video.reader import Pixels
from ..protocols import Vector
from .runtime import with_model

DEFAULT_EMBEDDER = "facebook/dinov2-small"
ANY_SIZE = ("dinov2", "dinov2_with_registers", "dinov3_vit")
CONTEXT = 0.5
"""The margin around a box, in its mean sides. A thing is known better with its surroundings."""
PATCHES = 144
NARROWEST = 4


class LocalEmbedder:
    """The mean of the patches inside the box. The class token would speak of the margin too."""

    wording = f"{CONTEXT} {PATCHES}"
    """For the cache key."""

    def __init__(self, name: str) -> None:
        self.name = name

    def embed(self, picture: Pixels, boxes: Sequence[Box]) -> list[Vector]:
        def work(model: Any, processor: Any) -> list[Vector]:
            if model.config.model_type not in ANY_SIZE:
                raise BackendError(
                    f"{self.name} is no embedder: it is a {model.config.model_type}, and not a "
                    f"DINO model such as {DEFAULT_EMBEDDER}"
                )
            return [_embed(model, processor, picture, box) for box in boxes]

        return with_model(self.name, "AutoModel", work)


def _embed(model: Any, processor: Any, picture: Pixels, box: Box) -> Vector:
    margin = CONTEXT * math.sqrt(area(box))
    top, bottom = _reach(box[1], box[3], margin, picture.shape[0])
    left, right = _reach(box[0], box[2], margin, picture.shape[1])
    aspect = min(max((right - left) / (bottom - top), 1 / NARROWEST), NARROWEST)
    columns, rows = round(math.sqrt(PATCHES * aspect)), round(math.sqrt(PATCHES / aspect))
    size = columns * model.config.patch_size, rows * model.config.patch_size
    how = cv2.INTER_AREA if right - left > size[0] else cv2.INTER_CUBIC
    inputs = processor(
        images=cv2.resize(picture[top:bottom, left:right], size, interpolation=how),
        do_resize=False,
        do_center_crop=False,
        input_data_format="channels_last",
        return_tensors="pt",
    )
    tokens = model(**inputs.to(model.device, model.dtype)).last_hidden_state[0]
    patches = tokens[-rows * columns :].float().cpu().numpy()
    inside = np.outer(
        _inside(box[1], box[3], top, bottom, rows), _inside(box[0], box[2], left, right, columns)
    )
    return np.asarray(np.average(patches, axis=0, weights=inside.ravel()), np.float32)


def _reach(start: float, end: float, margin: float, size: int) -> tuple[int, int]:
    """Never empty, even for a box that is a line or lies off the picture."""
    first = max(min(math.floor(start - margin), size - SMALLEST_CROP), 0)
    return first, min(max(math.ceil(end + margin), first + SMALLEST_CROP), size)


def _inside(start: float, end: float, first: int, last: int, patches: int) -> Vector:
    """1 for the patches whose middles lie in the box, or else for the nearest."""
    middles = first + (np.arange(patches) + 0.5) * (last - first) / patches
    away = np.abs(middles - (start + end) / 2)
    return np.asarray(away <= max((end - start) / 2, away.min()), np.float32)
