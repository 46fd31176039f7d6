"""COCO, for a picture or for a video's frames. Boxes are x, y, width, height."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field

from ..memory.errors import InputError
from ..memory.footage import Footage
from ..memory.geometry import area, size
from ..memory.record import Json
from ..memory.scene import Entity, FrameBox
from .exchange import (
    Foreign,
    Frame,
    Incoming,
    Outgoing,
    has_keys,
    json_bytes,
    overlaid,
    tidy,
    xywh_to_xyxy,
)

TITLE = "COCO"
SUFFIX = ".coco.json"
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


class _File(Foreign):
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


def _frames(file: _File, footage: Footage) -> dict[str, int]:
    if len(file.images) == 1 and (footage.frames == 1 or file.images[0].frame is None):
        return {file.images[0].id: 0}
    if unplaced := [image.id for image in file.images if image.frame is None]:
        raise InputError(f"image {unplaced[0]} has no frame_id")
    return {image.id: image.frame or 0 for image in file.images}


def _places(file: _File, footage: Footage) -> list[tuple[str, int] | None]:
    """For each annotation, its entity and its frame."""
    frames, tracks = _frames(file, footage), {a.track for a in file.annotations}
    return [
        ((a.track or (f"a{a.id}" if a.id in tracks else a.id)).strip(), frames[a.image_id])
        if a.image_id in frames
        else None
        for a in file.annotations
    ]


def to_graph(document: Json, job: Incoming) -> Json:
    file = _File.model_validate(document)
    labels = {category.id: category.name for category in file.categories}
    job.labels += labels.values()
    entities: dict[str, Json] = {}
    places, mixed = _places(file, job.footage), []
    for record, place in zip(file.annotations, places, strict=True):
        if place is None:
            continue
        if (label := labels.get(record.category_id)) is None:
            raise InputError(
                f"annotation {record.id} has the unlisted category {record.category_id}"
            )
        if place[0] in entities and not record.track:
            raise InputError(f"the annotation id {record.id} is used twice")
        fresh = {"id": place[0], "label": label, "score": record.score, "boxes": []}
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


def _after(records: list[Json]) -> Iterator[int]:
    return count(max((r["id"] for r in records if isinstance(r["id"], int)), default=0) + 1)


def _blank(job: Outgoing) -> Json:
    blank: Json = {"info": {}, "licenses": [], "images": [], "annotations": [], "categories": []}
    if job.footage.frames > 1:
        return blank | {"videos": [{"id": 1, "name": job.video.name}]}
    picture = {
        "file_name": job.video.name,
        "width": job.footage.width,
        "height": job.footage.height,
    }
    return blank | {"images": [{"id": 1} | picture]}


def write(job: Outgoing) -> bytes:
    old, footage = job.original or _blank(job), job.footage
    file = _File.model_validate(old)
    images = dict(zip(_frames(file, footage).values(), old["images"], strict=False))
    categories = {category["name"].strip(): category for category in old["categories"]}
    records = {
        place or ("", -at - 1): record
        for at, (place, record) in enumerate(
            zip(_places(file, footage), old["annotations"], strict=True)
        )
    }
    image_ids, category_ids = _after(old["images"]), _after(old["categories"])
    before = {entity.id: entity for entity in job.before.entities}
    own = (int(key) if key.isdecimal() else key for key in before)
    numbers = job.numbers(own, reserved=(record["id"] for record in old["annotations"]))
    record_ids = _after([*old["annotations"], *({"id": number} for number in numbers.values())])
    if footage.frames > 1 and not job.original:
        record_ids = count(1)
    new_images, new_categories = [], []
    annotations: dict[tuple[str, int], Json] = {place: {} for place in records if place[1] < 0}
    for entity in (entity for entity in job.graph.entities if entity.boxes):
        if entity.label not in categories:
            categories[entity.label] = {"id": next(category_ids), "name": entity.label}
            new_categories.append(categories[entity.label])
        was = before.get(entity.id)
        grew = was is None or len(entity.boxes) > len(was.boxes)
        for seen in entity.boxes:
            if seen.frame not in images:
                images[seen.frame] = _frame_image(next(image_ids), seen.frame, footage, old)
                new_images.append(images[seen.frame])
            record = annotations[entity.id, seen.frame] = {}
            if (entity.id, seen.frame) not in records:
                key = numbers[entity.id] if footage.frames == 1 else next(record_ids)
                record |= {"id": key, "image_id": images[seen.frame]["id"], "iscrowd": 0}
                record |= {} if entity.score is None else {"score": entity.score}
            if record or was is None or was.label != entity.label:
                record["category_id"] = categories[entity.label]["id"]
            if footage.frames > 1 and (grew or "id" in record):
                record["track_id"] = numbers[entity.id]
            record |= _geometry(seen, was, records.get((entity.id, seen.frame), {}))
    job.omit_boxless()
    job.omit_attributes()
    job.omit_relations()
    return json_bytes(
        old
        | {
            "images": old["images"] + sorted(new_images, key=lambda image: image["frame_id"]),
            "annotations": overlaid(records, annotations),
            "categories": old["categories"] + new_categories,
        }
    )


def _frame_image(key: int, frame: int, footage: Footage, old: Json) -> Json:
    image = {
        "id": key,
        "file_name": f"{frame}.jpg",
        "width": footage.width,
        "height": footage.height,
    }
    return (
        image
        | {"frame_id": frame}
        | ({"video_id": old["videos"][0]["id"]} if old.get("videos") else {})
    )


def _geometry(seen: FrameBox, was: Entity | None, old: Json) -> Json:
    if was and was.box_at(seen.frame) == seen.box:
        return {}
    bbox = {"bbox": [tidy(value) for value in (*seen.box[:2], *size(seen.box))]}
    # Where there is an outline, the area is the outline's.
    return bbox if old.get("segmentation") else bbox | {"area": tidy(area(seen.box))}
