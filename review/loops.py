"""A sighting in motion. Two people in the same coat are told apart by where they go."""

from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from ..memory.claims import Claim, Sighted
from ..memory.errors import InputError
from ..memory.geometry import Box, centre, size
from ..memory.sampling import sampling_of
from ..memory.state import Memory
from ..video.reader import Pixels
from ..video.working_copy import WorkingCopy

SECONDS = 1.4
LONGEST_SIDE = 400
MARGIN = 0.25
"""Around the largest box, as a share of its longer side."""
STEP_MS, PAUSE_MS = 200, 600
COLOURS = (63, 220, 255), (255, 122, 217)
"""The page's, for the object and for a candidate."""


def loop_of(memory: Memory, copy: WorkingCopy, claim: Claim, place: int) -> bytes:
    """An animated WebP that follows the track of one of a claim's sightings."""
    if place >= len(claim.sightings):
        raise InputError(f"{claim.id} has {len(claim.sightings)} sightings")
    boxes = loop_boxes(memory, claim, place)
    largest = np.max([size(box) for box in boxes.values()], axis=0).clip(1)
    region = largest + MARGIN * largest.max()
    scale = LONGEST_SIDE / region.max()
    width, height = (region * scale).round().astype(int).tolist()
    first, *others = (
        Image.fromarray(_close_up(picture, box, scale, (width, height), COLOURS[min(place, 1)]))
        for picture, box in zip(copy.frames(list(boxes)), boxes.values(), strict=True)
    )
    timing = [*[STEP_MS] * len(others), PAUSE_MS]
    first.save(
        file := BytesIO(), "WEBP", save_all=True, append_images=others, duration=timing, method=0
    )
    return file.getvalue()


def loop_boxes(memory: Memory, claim: Claim, place: int) -> dict[int, Box]:
    """By frame of the working copy. Never empty.

    It leads away from the sighting that it is set against: between the two, the track is in doubt.
    """
    seen, footage = claim.sightings[place], memory.footage
    other = claim.sightings[0 if place else min(1, len(claim.sightings) - 1)]
    reach = round(SECONDS * footage.rate)
    start = seen.frame - int(reach * (1 + np.sign(other.frame - seen.frame)) / 2)
    found = _held_boxes(memory, seen, footage.samples_between(start, start + reach))
    return found or {footage.nearest_sample(seen.frame): seen.box}


def _held_boxes(memory: Memory, seen: Sighted, frames: tuple[int, ...]) -> dict[int, Box]:
    if not (track := memory.entities.get(seen.entity or "")):
        return {}
    spans = sampling_of(memory).held_spans(track.boxes.frames)
    return {f: track.box_near(f) for f in frames if any(a <= f <= b for a, b in spans)}


def _close_up(
    picture: Pixels, box: Box, scale: float, shape: tuple[int, int], colour: tuple[int, int, int]
) -> Pixels:
    shift = np.divide(shape, 2) - np.multiply(centre(box), scale)
    placing = np.column_stack([np.eye(2) * scale, shift])
    close_up = cv2.warpAffine(picture, placing, shape)
    corners = (np.reshape(box, (2, 2)) * scale + shift).round().astype(int).tolist()
    return np.asarray(cv2.rectangle(close_up, corners[0], corners[1], colour, 2), np.uint8)
