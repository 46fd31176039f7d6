"""PVSG's masks: a PNG for each frame, in which a pixel is an object's id, or 0."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from PIL import Image

from ..memory import limits
from ..memory.errors import InputError
from ..memory.masks import Mask
from ..memory.record import Json
from .files import blaming

HIGHEST_ID = 2**16 - 1
PALETTE = bytes(number * stride % 256 for number in range(256) for stride in (97, 151, 211))


def is_folder_name(video_id: str) -> bool:
    return Path(video_id).name == video_id and video_id not in ("", "..")


def mask_folder(video: Path, video_id: str, file: Path) -> Path | None:
    """As published, masks are in SOURCE/masks/VIDEO_ID, beside SOURCE/videos and below the file."""
    if not is_folder_name(video_id):
        return None
    places = [video.parent.parent / "masks", file.parent / "masks", *file.parent.glob("*/masks")]
    return next((place / video_id for place in places if (place / video_id).is_dir()), None)


def objects_in(file: Path, size: tuple[int, int]) -> Iterator[tuple[int, Json]]:
    """Each id, with its box and its mask."""
    with blaming(file):
        ids = _ids(file, size)
    by_columns = np.asfortranarray(ids)  # As run lengths are counted.
    for number, found in enumerate(scipy.ndimage.find_objects(ids), 1):
        if found:
            box = found[1].start, found[0].start, found[1].stop, found[0].stop
            yield number, {"box": box, "mask": Mask.of(by_columns == number)}


def _ids(file: Path, size: tuple[int, int]) -> Any:
    try:
        with Image.open(file, formats=["PNG"]) as image:
            if image.size != size:
                raise InputError(
                    f"the mask is {image.width}x{image.height}, "
                    f"but the video is {size[0]}x{size[1]}"
                )
            if image.mode not in ("P", "L", "I;16"):
                raise InputError("a mask must have one channel, of object ids")
            return np.asarray(image)
    except (Image.DecompressionBombError, SyntaxError) as error:
        raise InputError(f"the mask is damaged, or over {limits.PIXELS:,} pixels") from error


def save_png(masks: Mapping[int, Mask], size: tuple[int, int], path: Path) -> None:
    """A pixel has one id, so where masks overlap the smaller lies on top."""
    few = max(masks) < 256
    ids = np.zeros(size[::-1], np.uint8 if few else np.uint16)
    for number, mask in sorted(masks.items(), key=lambda pair: -pair[1].area):
        ids[mask.resized(*size).bitmap()] = number
    image = Image.fromarray(ids)
    if few:
        image.putpalette(PALETTE)
    image.save(path, "PNG")
