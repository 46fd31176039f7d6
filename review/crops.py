"""A claim's subjects from close by, as a tile of the grid: still, or along their whole track."""

from io import BytesIO
from typing import Literal

import cv2
import numpy as np
from PIL import Image

from ..memory.claims import Claim
from ..memory.geometry import centre, hull, size
from ..memory.sightings import Sighting, shown_sighting, sightings
from ..memory.state import Memory
from ..video.reader import Pixels
from ..video.working_copy import WorkingCopy
from .loops import COLOURS

TILE, WHOLE = (320, 240), (640, 640)
MARGIN = 1.25
SMALLEST_REGION = 48
"""Pixels. A tiny object is known by what lies around it."""
STEPS, STEP_MS = 12, 250


def crop_of(
    memory: Memory, copy: WorkingCopy, claim: Claim, look: Literal["still", "moving", "whole"]
) -> bytes:
    shown = [shown_sighting(memory, claim)]
    if look == "moving":
        # Spread over the track, since a decision reaches all of it.
        every = sorted(sightings(memory, claim), key=lambda seen: seen.frame)
        shown = [every[at] for at in np.unique(np.linspace(0, len(every) - 1, STEPS, dtype=int))]
    pictures = copy.frames([seen.frame for seen in shown])
    first, *others = (
        Image.fromarray(_drawn(picture, seen, whole=look == "whole"))
        for picture, seen in zip(pictures, shown, strict=True)
    )
    options = {"save_all": True, "append_images": others, "duration": STEP_MS} if others else {}
    first.save(file := BytesIO(), "WEBP", method=0, quality=85, **options)
    return file.getvalue()


def _drawn(picture: Pixels, seen: Sighting, whole: bool) -> Pixels:
    height, width = picture.shape[:2]
    region = hull(seen.boxes) if seen.boxes and not whole else (0, 0, width, height)
    room = np.maximum(np.multiply(size(region), 1 if whole else MARGIN), SMALLEST_REGION)
    scale = float(np.divide(WHOLE if whole else TILE, room).min())
    scaled = max(round(width * scale), 1), max(round(height * scale), 1)
    shape = scaled if whole else TILE
    shift = np.divide(shape, 2) - np.multiply(centre(region), scale)
    if scale < 1:  # A warp alone would skip pixels.
        picture = np.asarray(cv2.resize(picture, scaled, interpolation=cv2.INTER_AREA))
    placing = np.column_stack([np.eye(2) * max(scale, 1), shift])
    drawn = cv2.warpAffine(picture, placing, shape, flags=cv2.INTER_CUBIC)
    for place, box in enumerate(seen.boxes):
        corners = (np.reshape(box, (2, 2)) * scale + shift).round().astype(int).tolist()
        cv2.rectangle(drawn, corners[0], corners[1], COLOURS[min(place, 1)], 2)
    return np.asarray(drawn, np.uint8)
