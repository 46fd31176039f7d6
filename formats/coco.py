"""COCO, for a picture or for a video's frames. Boxes are x, y, width, height."""

import re
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field

from ..memory.errors import InputError
from ..memory.footage import Footage
from ..memory.record import Json
from .exchange import (
    Foreign,
    Frame,
    Incoming,
    has_keys,
    xywh_to_xyxy,
)

TITLE = "COCO"
# As CVAT names frames, and as our keyframes are named. COCO's own names have leading zeros.
FRAME_NAME = re.compile(r"frame_?([0-9]{1,7})|(0|[1-9][0-9]{0,6})")


class _Image(Foreign):
    id: str
    file_name: str = ""
    width: int | None = None
    height: int | None = None
    video_id: str | None = None
    frame_id: Frame | None = None
    frame_index: Frame | None = None

    @property
    def frame(self) -> int | None:
        named = FRAME_NAME.fullmatch(PurePosixPath(self.file_name).stem)
        known = (self.frame_index, self.frame_id, int(named[1] or named[2]) if named else None)
        return next((frame for frame in known if frame is not None), None)


class _Video(Foreign):
    id: str
    name: str = ""
    file_name: str = ""


class _Tracking(Foreign):
    track_id: str | None = None


class _Annotation(_Tracking):
    id: str
    image_id: str
    category_id: str
    bbox: tuple[float, float, float, float]
    score: float | None = None
    instance_id: str | None = None
    attributes: _Tracking | list[Any] | None = None

    @property
    def track(self) -> str | None:
        """Trackers' data sets, COCO-VID and CVAT each have their own place for it."""
        inner = self.attributes.track_id if isinstance(self.attributes, _Tracking) else None
        return self.track_id or self.instance_id or inner


class _Category(Foreign):
    id: str
    name: str


class _Index(Foreign):
    images: list[_Image] = Field(min_length=1)
    videos: list[_Video] | None = None
    annotations: list[Any]


class File(Foreign):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def recognises(document: Any) -> bool:
    return has_keys(document, "images", "annotations")


def videos(document: Json) -> list[list[str]]:
    """Its videos, or else its pictures and, if they are numbered as frames, all of them as one."""
    file = _Index.model_validate(document)
    if file.videos:
        return [[name for name in (v.file_name, v.name) if name] for v in file.videos]
    names = [[image.file_name or image.id] for image in file.images]
    return [*names, []] if all(image.frame is not None for image in file.images) else names


def only(document: Json, index: int) -> Json:
    images, part = document["images"], {}
    if document.get("videos"):
        part["videos"] = [video := document["videos"][index]]
        alone = len(document["videos"]) == 1
        images = [
            image for image in images if alone or str(image.get("video_id")) == str(video["id"])
        ]
    elif index < len(images):
        images = [images[index]]
    all_ids, ids = ({str(image["id"]) for image in some} for some in (document["images"], images))
    annotations = []
    for at, record in enumerate(document["annotations"]):
        if not has_keys(record, "image_id"):
            raise InputError(f"annotations.{at} has no image_id")
        # One that belongs to no image stays, so that reading names it.
        if (key := str(record["image_id"])) in ids or key not in all_ids:
            annotations.append(record)
    return document | part | {"images": images, "annotations": annotations}


def frames_of(file: File, footage: Footage) -> dict[str, int]:
    if len(file.images) == 1 and (footage.frames == 1 or file.images[0].frame is None):
        return {file.images[0].id: 0}
    if unplaced := [image.id for image in file.images if image.frame is None]:
        raise InputError(f"image {unplaced[0]} has no frame_id")
    return {image.id: image.frame or 0 for image in file.images}


def places_of(file: File, footage: Footage) -> list[tuple[str, int] | None]:
    """For each annotation, its entity and its frame."""
    frames, tracks = frames_of(file, footage), {a.track for a in file.annotations}
    return [
        ((a.track or (f"a{a.id}" if a.id in tracks else a.id)).strip(), frames[a.image_id])
        if a.image_id in frames
        else None
        for a in file.annotations
    ]


def to_graph(document: Json, job: Incoming) -> Json:
    file = File.model_validate(document)
    labels = {category.id: category.name for category in file.categories}
    job.labels += labels.values()
    entities: dict[str, Json] = {}
    places, mixed = places_of(file, job.footage), []
    for record, place in zip(file.annotations, places, strict=True):
        if place is None:
            continue
        if (label := labels.get(record.category_id)) is None:
            raise InputError(
                f"annotation {record.id} has the unlisted category {record.category_id}"
            )
        if place[0] in entities and not record.track:
            raise InputError(f"the annotation id {record.id} is used twice")
        fresh: Json = {"id": place[0], "label": label, "score": record.score, "boxes": []}
        entity = entities.setdefault(place[0], fresh)
        entity["boxes"].append({"frame": place[1], "box": xywh_to_xyxy(*record.bbox)})
        mixed += [place[0]] * (label != entity["label"])
    job.warn("the first category is taken for tracks that change it", mixed)
    lost = (a.id for a, place in zip(file.annotations, places, strict=True) if place is None)
    job.warn("annotations for an image that is not listed are not read", lost)
    sizes = {(image.width, image.height) for image in file.images}
    width, height = max(
        sizes, key=lambda s: s != (job.footage.width, job.footage.height), default=(0, 0)
    )
    return {"video": {"width": width, "height": height}, "entities": list(entities.values())}
