"""Writing COCO. A video's frames become images with a `frame_id`, and its entities `track_id`s."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from ..memory.geometry import Box, area, size
from ..memory.record import Json
from .coco import File, frames_of, places_of
from .exchange import Outgoing, json_bytes, tidy

SUFFIX = ".coco.json"


def write(job: Outgoing) -> bytes:
    old = job.original or _blank(job)
    file = File.model_validate(old)
    places = places_of(file, job.footage)
    records = dict(zip(places, old["annotations"], strict=True))
    before = {entity.id: entity for entity in job.before.entities}
    own = (int(key) if key.isdecimal() else key for key in before)
    numbers = job.numbers(own, reserved=(record["id"] for record in old["annotations"]))
    entities = [entity for entity in job.graph.entities if entity.boxes]
    tracked = job.footage.frames > 1 or any(entity.boxes[-1].frame for entity in entities)
    ids = _after([*(r["id"] for r in old["annotations"]), *(numbers.values() if before else ())])
    images, categories = _images(job, old, file), _categories(job, old)
    edited: dict[tuple[str, int], Json] = {}
    added = []
    for entity in entities:
        origins = [job.origin(entity.id, seen) for seen in entity.boxes]
        for seen, origin in zip(entity.boxes, origins, strict=True):
            if origin is None:
                key = next(ids) if tracked else numbers[entity.id]
                record = {"id": key, "image_id": images[seen.frame], "iscrowd": 0}
                record |= {} if entity.score is None else {"score": entity.score}
                added.append(record)
            else:
                record = edited[origin, seen.frame] = dict(records[origin, seen.frame])
            if origin != entity.id or before[entity.id].label != entity.label:
                record["category_id"] = categories[entity.label]
            if origin is None or before[origin].box_at(seen.frame) != seen.box:
                _set_box(record, seen.box)
        if tracked and set(origins) != {entity.id}:
            fresh = added[len(added) - origins.count(None) :]
            kept = [edited[o, s.frame] for s, o in zip(entity.boxes, origins, strict=True) if o]
            for record in fresh + kept:
                record["track_id"] = numbers[entity.id]
    annotations = [
        edited[place] if place else record
        for place, record in zip(places, old["annotations"], strict=True)
        if place is None or place in edited
    ]
    job.omit_boxless()
    job.omit_attributes()
    job.omit_relations()
    return json_bytes(old | {"annotations": annotations + added})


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
    """The id of each frame's image. Those that are missing are added, named as keyframes are."""
    frames, images = frames_of(file, job.footage), document["images"]
    ids = {
        frames[parsed.id]: image["id"] for parsed, image in zip(file.images, images, strict=True)
    }
    missing = {seen.frame for entity in job.graph.entities for seen in entity.boxes} - ids.keys()
    if missing and len(images) == 1:
        images[0]["frame_id"] = next(iter(ids))
    video = {"video_id": document["videos"][0]["id"]} if document.get("videos") else {}
    for frame, key in zip(sorted(missing), _after(frames), strict=False):
        images.append(_picture(job, key, f"{frame}.jpg") | {"frame_id": frame} | video)
        ids[frame] = key
    return ids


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
    record["bbox"] = [tidy(value) for value in (*box[:2], *size(box))]
    if not record.get("segmentation"):  # Where there is an outline, the area is the outline's.
        record["area"] = tidy(area(box))
