"""PVSG. One file holds many videos; spans are inclusive, at its own rate; boxes are in masks."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydantic import Field
from scipy.ndimage import find_objects

from ..memory import limits
from ..memory.errors import InputError
from ..memory.footage import Footage
from ..memory.record import Json
from ..memory.sampling import Sampling
from ..memory.scene import Relation
from .exchange import (
    Foreign,
    Frame,
    Incoming,
    Outgoing,
    by_id,
    has_keys,
    json_bytes,
    overlaid,
)
from .files import blaming
from .format import Format, Part
from .joining import require_distinct, union
from .shapes import tidy

SLACK = 0.1
"""Frames. Containers round their stamps, so a frame can be a little early for its time."""
STUFF = (
    "ceiling",
    "floor",
    "grass",
    "ground",
    "rock",
    "sand",
    "sky",
    "snow",
    "tree",
    "wall",
    "water",
)


class _Meta(Foreign):
    width: int | None = None
    height: int | None = None
    fps: float = Field(5, ge=0.001, le=10_000)


class _Object(Foreign):
    object_id: str
    category: str


class _Video(Foreign):
    video_id: str
    meta: _Meta = _Meta()
    objects: list[_Object]
    relations: list[tuple[str, str, str, list[tuple[Frame, Frame]]]] = []


class _Named(Foreign):
    video_id: str


class _Index(Foreign):
    data: list[_Named]
    split: dict[str, dict[str, list[str]]] = {}


class _File(Foreign):
    objects: dict[str, list[str]] = {}
    relations: list[str] = []
    data: tuple[_Video]


def recognises(document: Any) -> bool:
    entries = document["data"] if has_keys(document, "data") else None
    return isinstance(entries, list) and any(has_keys(entry, "video_id") for entry in entries)


def videos(document: Json) -> list[list[str]]:
    return [[video.video_id] for video in _Index.model_validate(document).data]


def only(document: Json, index: int) -> Json:
    video = document["data"][index]
    split = {
        source: {
            part: [key for key in ids if key == video["video_id"]] for part, ids in parts.items()
        }
        for source, parts in document.get("split", {}).items()
    }
    return document | {"data": [video]} | ({"split": split} if split else {})


def _first_frame(footage: Footage, index: int, fps: float) -> int:
    return max(math.ceil(footage.position_at(index / fps) - SLACK), 0)


def _frames(footage: Footage, span: tuple[int, int], fps: float | None) -> tuple[int, int]:
    """A PVSG frame stands for all of the video's until the next one."""
    if fps is None:
        return span
    start, last, after = (_first_frame(footage, i, fps) for i in (span[0], span[1], span[1] + 1))
    return start, max(min(after, footage.frames) - 1, last)


def _own_rate(footage: Footage, meta: Json) -> float | None:
    """The file's rate, or None if it counts the video's own frames."""
    fps = _Meta.model_validate(meta).fps
    same = meta.get("num_frames") == footage.frames and abs(fps - footage.rate) < 0.01 * fps
    return None if same or footage.frames == 1 else fps


def to_graph(document: Json, job: Incoming) -> Json:
    file = _File.model_validate(document)
    (video,) = file.data
    fps = _own_rate(job.footage, document["data"][0].get("meta", {}))
    job.labels += [label for labels in file.objects.values() for label in labels]
    job.predicates += file.relations
    entities = by_id({"id": o.object_id, "label": o.category, "boxes": []} for o in video.objects)
    if job.path and (folder := _mask_folder(job, video.video_id, job.path)):
        size = video.meta.width or job.footage.width, video.meta.height or job.footage.height
        _read_masks(folder, entities, fps, size, job)
    relations: list[Json] = []
    for subject, object_, predicate, spans in video.relations:
        for span in spans:
            start, end = _frames(job.footage, span, fps)
            ends = {"subject": subject, "predicate": predicate, "object": object_}
            relations.append({"id": f"r{len(relations) + 1}", "start": start, "end": end} | ends)
    return {
        "video": {"width": video.meta.width, "height": video.meta.height},
        "entities": list(entities.values()),
        "relations": relations,
    }


def _mask_folder(job: Incoming, video_id: str, path: Path) -> Path | None:
    """As published, masks are in SOURCE/masks/VIDEO_ID, beside SOURCE/videos and below the file."""
    if Path(video_id).name != video_id or video_id == "..":
        return None
    video = Path(job.footage.source)
    places = [video.parent.parent / "masks", path.parent / "masks", *path.parent.glob("*/masks")]
    return next((place / video_id for place in places if (place / video_id).is_dir()), None)


def _read_masks(
    folder: Path, entities: dict[str, Json], fps: float | None, size: tuple[int, int], job: Incoming
) -> None:
    footage, strangers = job.footage, []
    files = sorted((int(f.stem), f) for f in folder.glob("*.png") if f.stem.isdecimal())
    by_frame = {_frames(footage, (index, index), fps)[0]: file for index, file in reversed(files)}
    job.sampling = Sampling.on(by_frame)
    for frame, file in sorted(by_frame.items()):
        with blaming(file):
            mask = _mask(file, size)
        for number, found in enumerate(find_objects(mask), 1):
            if found and str(number) in entities:
                box = found[1].start, found[0].start, found[1].stop, found[0].stop
                entities[str(number)]["boxes"].append({"frame": frame, "box": box})
            elif found:
                strangers.append(number)
    job.warn("the masks show objects that the file does not list", strangers)


def _mask(file: Path, size: tuple[int, int]) -> Any:
    """Each pixel is an object's id, or 0."""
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


def write(job: Outgoing) -> bytes:
    footage, graph = job.footage, job.graph
    # The video's own rate, so that no span is rounded.
    meta = {
        "height": footage.height,
        "width": footage.width,
        "fps": tidy(round(footage.rate, 3)),
        "duration": tidy(round(footage.frames / footage.rate, 3)),
        "num_frames": footage.frames,
    }
    old = job.original or {
        "data": [{"video_id": job.video.stem, "meta": meta, "objects": [], "relations": []}]
    }
    (video,) = old["data"]
    classes = {"thing": [], "stuff": []} | old.get("objects", {})
    stuff = {*STUFF, *classes["stuff"]} - {*classes["thing"]}
    for label in dict.fromkeys(entity.label for entity in graph.entities):
        if not any(label in labels for labels in classes.values()):
            kind = "stuff" if label in stuff else "thing"
            classes[kind] = [*classes[kind], label]
    ids = job.numbers(record["object_id"] for record in video["objects"])
    before = {entity.id: entity.label for entity in job.before.entities}
    objects: dict[str, Json] = {}
    for entity in graph.entities:
        record = objects[entity.id] = {"object_id": ids[entity.id]}
        if before.get(entity.id) != entity.label:
            record |= {"category": entity.label, "is_thing": entity.label not in stuff}
        if entity.id not in before:
            record["status"] = []
    video = video | {
        "objects": overlaid({str(o["object_id"]).strip(): o for o in video["objects"]}, objects),
        "relations": _relations(job, video, ids),
    }
    predicates = dict.fromkeys([*old.get("relations", []), *(r.predicate for r in graph.relations)])
    job.omit("the boxes (PVSG has masks instead) of", (e.id for e in graph.entities if e.boxes))
    job.omit_attributes()
    job.omit_scores()
    job.omit_relation_details()
    return json_bytes(old | {"objects": classes, "relations": list(predicates), "data": [video]})


def _relations(job: Outgoing, video: Json, ids: Json) -> list[list[Any]]:
    """One row for each triple, with all its spans. Old rows keep their place."""
    fps = _own_rate(job.footage, video.get("meta", {}))
    before = {relation.id: relation for relation in job.before.relations}
    now = {relation.id: relation for relation in job.graph.relations}
    old_spans = [span for row in video.get("relations", []) for span in row[3]]
    spans = dict(zip(before, old_spans, strict=True))
    rounded = []

    def span_of(relation: Relation) -> list[int]:
        frames, old = (relation.start, relation.end), before.get(relation.id)
        if old and (old.start, old.end) == frames:
            return list(spans[relation.id])
        if fps is None:
            return list(frames)
        start, end = (math.floor((job.footage.time_of(f) + 0.002) * fps) for f in frames)
        if _frames(job.footage, (start, end), fps) != frames:
            rounded.append(relation.id)
        return [start, end]

    def triple(relation: Relation) -> list[Any]:
        return [ids[relation.subject], ids[relation.object], relation.predicate]

    rows, keys = [], iter(before)
    for row in video.get("relations", []):
        own = [next(keys) for _ in row[3]]
        staying = [key for key in own if key in now and triple(now[key]) == triple(before[key])]
        if staying or not own:
            rows.append([*row[:3], [span_of(now.pop(key)) for key in staying]])
    places = {tuple(row[:3]): row for row in rows}
    for relation in now.values():
        if (key := tuple(triple(relation))) not in places:
            rows.append(places.setdefault(key, [*key, []]))
        places[key][3].append(span_of(relation))
    job.omit(f"the exact frames (the file counts {fps or 0:g} a second) of", rounded)
    return rows


def join(parts: list[Part]) -> bytes:
    documents = [json.loads(part.content) for part in parts]
    joined = union([document | {"data": []} for document in documents])
    joined["data"] = [video for document in documents for video in document["data"]]
    require_distinct(videos(joined))
    return json_bytes(joined)


FORMAT = Format(
    name="pvsg",
    title="PVSG",
    suffix=".pvsg.json",
    recognises=recognises,
    videos=videos,
    only=only,
    read=to_graph,
    write=write,
    join=join,
)
