"""Writing COCO. A video's frames become images with a `frame_id`, and its entities `track_id`s."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import count
from typing import Any

from ...memory.geometry import Box, area
from ...memory.masks import Mask
from ...memory.record import Json
from ..exchange import Outgoing, json_bytes
from ..shapes import tidy, xyxy_to_xywh
from .reader import File, first_frame_of, frames_of, places_of

TRACK_KEYS = ("track_id", "instance_id")
OF_ONE_FRAME = ("occluded", "keyframe", "rotation", "outside", "track_id")
"""Of CVAT's `attributes`. The others may hold for a whole track."""


def write(job: Outgoing) -> bytes:
    old = job.original or _blank(job)
    file = File.model_validate(old)
    places = places_of(file, job.footage, job.edition)
    records = dict(zip(places, old["annotations"], strict=True))
    before = job.lineage.before
    own = (int(key) if key.isdecimal() else key for key in before)
    crowds = (a.track(job.edition) for a in file.annotations)
    numbers = job.numbers(own, reserved=[*(r["id"] for r in old["annotations"]), *crowds])
    entities = [entity for entity in job.graph.entities if entity.boxes]
    tracked = job.footage.frames > 1 or any(entity.boxes[-1].frame for entity in entities)
    ids = _after([*(r["id"] for r in old["annotations"]), *(numbers.values() if before else ())])
    images, categories = _images(job, old, file), _categories(job, old)
    edited: dict[tuple[str, int], Json] = {}
    added, unmasked = [], []
    for entity in entities:
        traced, track = job.lineage.trace(entity), []
        changed = before.get(entity.id) != entity
        for seen in traced:
            if seen.origin is None:
                key = next(ids) if tracked else numbers[entity.id]
                record = {"id": key, "image_id": images[seen.frame], "iscrowd": 0}
                record |= {} if entity.score is None else {"score": entity.score}
                added.append(record)
            else:
                record = records[seen.origin, seen.frame]
                record = edited[seen.origin, seen.frame] = (
                    deepcopy(record) if changed else dict(record)
                )
            if seen.origin != entity.id or before[entity.id].label != entity.label:
                record["category_id"] = categories[entity.label]
            if not seen.intact:
                _set_box(record, seen.box)
            if not job.keeps_mask(
                place := (entity.id, seen.frame), (seen.origin or "", seen.frame)
            ):
                if mask := job.masks.get(place):
                    record |= segmentation(mask.resized(job.footage.width, job.footage.height))
                elif seen.intact:  # A person took it away. With an edited box, the file's stays.
                    record |= {"segmentation": [], "area": tidy(area(seen.box))}
                    unmasked.append(entity.id)
            track.append(record)
        if tracked and {seen.origin for seen in traced} != {entity.id}:
            first = (
                [records[entity.id, s.frame] for s in before[entity.id].boxes]
                if entity.id in before
                else []
            )
            _make_one_track(track, numbers[entity.id], first, old["annotations"][:1])
    annotations = [
        edited[place] if place else record
        for place, record in zip(places, old["annotations"], strict=True)
        if place is None or place in edited
    ]
    job.omit("the outlines that were taken from", unmasked)
    job.omit_boxless()
    job.omit_attributes()
    job.omit_relations()
    return json_bytes(old | {"annotations": annotations + added})


def segmentation(mask: Mask) -> Json:
    return {"segmentation": mask.encoded, "area": mask.area}


def _make_one_track(track: list[Json], number: Any, own: list[Json], others: list[Json]) -> None:
    """The id goes wherever the file keeps it. What held along its `own` records stays."""
    models = [*own, *track, *others]
    keys = [key for key in TRACK_KEYS if any(key in record for record in models)]
    nested = any("track_id" in _attributes(record) for record in models)
    steady = {
        name: value
        for name, value in _attributes((own or track)[0]).items()
        if name not in OF_ONE_FRAME and all(_attributes(r).get(name) == value for r in own or track)
    }
    for record in track:
        record |= dict.fromkeys(keys or ([] if nested else ["track_id"]), number)
        if nested or steady:
            # CVAT drops the shapes of a track that are no keyframes, and fills in others.
            in_cvat = {"track_id": number, "keyframe": True} if nested else {}
            record["attributes"] = _attributes(record) | steady | in_cvat


def _attributes(record: Json) -> Json:
    attributes = record.get("attributes")
    return attributes if isinstance(attributes, dict) else {}


def _after(ids: Iterable[Any]) -> Iterator[int]:
    return count(max((int(key) for key in map(str, ids) if key.isdecimal()), default=0) + 1)


def _picture(job: Outgoing, key: int, name: str) -> Json:
    return {"id": key, "file_name": name, "width": job.footage.width, "height": job.footage.height}


def _blank(job: Outgoing) -> Json:
    blank: Json = {"info": {}, "licenses": [], "images": [], "annotations": [], "categories": []}
    if job.footage.frames > 1:
        return blank | {"videos": [{"id": 1, "name": job.video.name}]}
    return blank | {"images": [_picture(job, 1, job.video.name)]}


def _images(job: Outgoing, document: Json, file: File) -> dict[int, Any]:
    """The id of each frame's image. Those that are missing are added, named as the others are."""
    frames, images = frames_of(file, job.footage, job.edition), document["images"]
    ids = {
        frames[parsed.id]: image["id"] for parsed, image in zip(file.images, images, strict=True)
    }
    missing = {seen.frame for entity in job.graph.entities for seen in entity.boxes} - ids.keys()
    first, model = first_frame_of(file, job.footage, job.edition), dict(*images[:1])
    if missing and len(images) == 1:
        images[0]["frame_id"] = next(iter(ids)) + first
    listed = document.get("videos") or [{"id": model.get("video_id")}]
    video = {} if listed[0]["id"] is None else {"video_id": listed[0]["id"]}
    known = file.images[0].frame if file.images else None
    for frame, key in zip(sorted(missing), _after(frames), strict=False):
        name = _named_like(str(model.get("file_name", "")), known, frame + first)
        images.append(_picture(job, key, name) | {"frame_id": frame + first} | video)
        ids[frame] = key
    return ids


def _named_like(model: str, models_frame: int | None, frame: int) -> str:
    """Or else as keyframes are named."""
    number = re.fullmatch(r"(.*?)([0-9]{1,8})(\.\w+)", model)
    if number is None or models_frame is None or abs(int(number[2]) - models_frame) > 1:
        return f"{frame}.jpg"
    digits = len(number[2]) if number[2].startswith("0") else 1
    return f"{number[1]}{frame + int(number[2]) - models_frame:0{digits}}{number[3]}"


def _categories(job: Outgoing, document: Json) -> dict[str, Any]:
    """The id of each label. Those that are missing are added."""
    categories = document["categories"]
    ids = {str(category["name"]).strip(): category["id"] for category in categories}
    free = _after(category["id"] for category in categories)
    for entity in job.graph.entities:
        if entity.boxes and entity.label not in ids:
            ids[entity.label] = next(free)
            categories.append({"id": ids[entity.label], "name": entity.label})
    return ids


def _set_box(record: Json, box: Box) -> None:
    record["bbox"] = xyxy_to_xywh(box)
    upright = {"rotation": 0.0, "keyframe": True}
    _attributes(record).update({k: v for k, v in upright.items() if k in _attributes(record)})
    if not record.get("segmentation"):  # Where there is an outline, the area is the outline's.
        record["area"] = tidy(area(box))
