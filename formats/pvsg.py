"""PVSG. One file holds many videos; spans are inclusive, at its own rate; boxes are in masks."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from ..memory.errors import InputError
from ..memory.footage import Footage
from ..memory.masks import Mask
from ..memory.record import Json
from ..memory.sampling import Sampling
from ..memory.scene import Relation
from .clips import DataSet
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
from .format import Format, Part
from .joining import require_distinct, union
from .pvsg_masks import HIGHEST_ID, is_folder_name, mask_folder, objects_in, save_png
from .saving import File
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
    if job.path and (folder := mask_folder(Path(job.footage.source), video.video_id, job.path)):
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


def _read_masks(
    folder: Path, entities: dict[str, Json], fps: float | None, size: tuple[int, int], job: Incoming
) -> None:
    footage, strangers = job.footage, []
    files = sorted((int(f.stem), f) for f in folder.glob("*.png") if f.stem.isdecimal())
    by_frame = {_frames(footage, (index, index), fps)[0]: file for index, file in reversed(files)}
    job.sampling = Sampling.on(by_frame)
    for frame, file in sorted(by_frame.items()):
        for number, seen in objects_in(file, size):
            if str(number) in entities:
                entities[str(number)]["boxes"].append({"frame": frame} | seen)
            else:
                strangers.append(number)
    job.warn("the masks show objects that the file does not list", strangers)


def write(job: Outgoing) -> bytes:
    job.omit("the masks, which --pictures writes, of", (entity for entity, _ in job.masks))
    return json_bytes(_document(job)[0])


def write_set(data: DataSet) -> Iterator[File]:
    """The file for all videos, and their masks where `mask_folder` finds them."""
    documents = []
    for clip in data.clips():
        document, ids = _document(clip.job)
        (video,) = document["data"]
        if clip.job.original is None:
            video["video_id"] = clip.name
        documents.append(document)
        yield from _mask_files(clip.job, video, ids)
    if not documents:
        raise InputError("none of the sessions has anything to export yet")
    yield "pvsg.json", _joined(documents)


def _mask_files(job: Outgoing, video: Json, ids: Json) -> Iterator[File]:
    footage, fps = job.footage, _own_rate(job.footage, video.get("meta", {}))
    if not is_folder_name(name := str(video["video_id"])):
        raise InputError(f"the video id {name!r} cannot be the name of a folder of masks")
    frames: dict[int, dict[int, Mask]] = defaultdict(dict)
    between, unnumbered = [], []
    for (entity, frame), mask in job.masks.items():
        index = round(footage.time_of(frame) * fps) if fps else frame
        if _frames(footage, (index, index), fps)[0] != frame:
            between.append(entity)
        elif not _is_a_pixel(ids[entity]):
            unnumbered.append(entity)
        else:
            frames[index][int(ids[entity])] = mask
    job.omit(f"the masks between the file's frames ({fps or 0:g} a second) of", between)
    job.omit(f"the masks of these, whose ids are not from 1 to {HIGHEST_ID}", unnumbered)
    job.left_out += ["masks: the session has none"] * (not job.masks)
    for index, masks in sorted(frames.items()):
        size = footage.width, footage.height
        yield f"masks/{name}/{index:04}.png", partial(save_png, masks, size)


def _is_a_pixel(id: object) -> bool:
    return str(id).isdecimal() and 0 < int(str(id)) <= HIGHEST_ID


def _ids(job: Outgoing, video: Json) -> Json:
    """In a mask, 0 is no object."""
    if job.options.pictures and job.original is None:
        entities = [entity.id for entity in job.graph.entities]
        if not all(_is_a_pixel(key.removeprefix("e")) for key in entities):
            job.omit("the ids", (f"{key} is {at}" for at, key in enumerate(entities, 1)))
            return {key: at for at, key in enumerate(entities, 1)}
    return job.numbers(record["object_id"] for record in video["objects"])


def _document(job: Outgoing) -> tuple[Json, Json]:
    """With the id that each entity has in it."""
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
    ids = _ids(job, video)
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
    return old | {"objects": classes, "relations": list(predicates), "data": [video]}, ids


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
    return _joined([json.loads(part.content) for part in parts])


def _joined(documents: list[Json]) -> bytes:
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
    write_set=write_set,
    set_keeps_original=True,
    holds_masks=True,
    join=join,
)
