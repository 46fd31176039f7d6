"""VidOR and ImageNet-VidVRD. `end_fid` is exclusive; `trajectories` may stop before the video."""

from typing import Any

from pydantic import Field

from ..memory.errors import InputError
from ..memory.record import Json
from .exchange import (
    Foreign,
    Frame,
    Incoming,
    Outgoing,
    by_id,
    has_keys,
    json_bytes,
    overlaid,
    tidy,
)

TITLE = "VidOR"
SUFFIX = ".vidor.json"
OBJECTS = "subject/objects"
CORNERS = ("xmin", "ymin", "xmax", "ymax")


class _Object(Foreign):
    tid: str
    category: str


class _Corners(Foreign):
    xmin: float
    ymin: float
    xmax: float
    ymax: float


class _Box(Foreign):
    tid: str
    bbox: _Corners


class _Relation(Foreign):
    subject_tid: str
    object_tid: str
    predicate: str
    begin_fid: Frame
    end_fid: Frame


class _File(Foreign):
    width: int | None = None
    height: int | None = None
    frame_count: int | None = None
    objects: list[_Object] = Field(alias="subject/objects")
    trajectories: list[list[_Box]] = []
    relation_instances: list[_Relation] = []


def recognises(document: Any) -> bool:
    return has_keys(document, OBJECTS)


def videos(document: Json) -> list[list[str]]:
    return [[str(document[key]) for key in ("video_id", "video_path") if document.get(key)]]


def only(document: Json, index: int) -> Json:
    return document


def to_graph(document: Json, job: Incoming) -> Json:
    file = _File.model_validate(document)
    entities = by_id({"id": o.tid, "label": o.category, "boxes": []} for o in file.objects)
    for frame, boxes in enumerate(file.trajectories):
        for box in boxes:
            if box.tid not in entities:
                raise InputError(f"frame {frame} has a box for {box.tid!r}, which is no entity")
            corners = [getattr(box.bbox, corner) for corner in CORNERS]
            entities[box.tid]["boxes"].append({"frame": frame, "box": corners})
    return {
        "video": {"width": file.width, "height": file.height, "frames": file.frame_count},
        "entities": list(entities.values()),
        "relations": [
            {
                "id": f"r{number}",
                "subject": relation.subject_tid,
                "predicate": relation.predicate,
                "object": relation.object_tid,
                "start": relation.begin_fid,
                "end": relation.end_fid - 1,
            }
            for number, relation in enumerate(file.relation_instances, 1)
        ],
    }


def write(job: Outgoing) -> bytes:
    footage, graph = job.footage, job.graph
    old = job.original or {
        "version": "VERSION 1.0",
        "video_id": job.video.stem,
        "video_path": job.video.name,
        "frame_count": footage.frames,
        "fps": tidy(round(footage.rate, 3)),
        "width": footage.width,
        "height": footage.height,
        OBJECTS: [],
        "trajectories": [[]] * footage.frames,
    }
    tids = job.numbers(record["tid"] for record in old[OBJECTS])
    objects = {e.id: {"tid": tids[e.id], "category": e.label} for e in graph.entities}
    relations = {
        r.id: {
            "subject_tid": tids[r.subject],
            "object_tid": tids[r.object],
            "predicate": r.predicate,
            "begin_fid": r.start,
            "end_fid": r.end + 1,
        }
        for r in graph.relations
    }
    old_relations = {f"r{n}": r for n, r in enumerate(old.get("relation_instances", []), 1)}
    job.omit_attributes()
    job.omit_scores()
    job.omit_relation_details()
    return json_bytes(
        old
        | {
            OBJECTS: overlaid(_by_tid(old[OBJECTS]), objects),
            "trajectories": _trajectories(job, tids, old.get("trajectories", [])),
            "relation_instances": overlaid(old_relations, relations),
        }
    )


def _by_tid(records: list[Json]) -> dict[str, Json]:
    return {str(record["tid"]).strip(): record for record in records}


def _trajectories(job: Outgoing, tids: Json, old: list[list[Json]]) -> list[list[Json]]:
    before = {entity.id: entity for entity in job.before.entities}
    records = [_by_tid(boxes) for boxes in old]
    # VidVRD's files, which have no version, do not say which tracker drew a box.
    vidvrd = job.original is not None and "version" not in job.original
    by_hand = {"generated": 0} if vidvrd else {"generated": 0, "tracker": "none"}
    frames: dict[int, dict[str, Json]] = {}
    for entity in job.graph.entities:
        for seen in entity.boxes:
            origin = job.origin(entity.id, seen)
            if origin and before[origin].box_at(seen.frame) == seen.box:
                record = records[seen.frame][origin] | {"tid": tids[entity.id]}
            else:
                corners = dict(zip(CORNERS, map(tidy, seen.box), strict=True))
                record = {"tid": tids[entity.id], "bbox": corners} | by_hand
            frames.setdefault(seen.frame, {})[entity.id] = record
    return [
        overlaid(records[frame] if frame < len(old) else {}, frames.get(frame, {}))
        for frame in range(max(len(old), max(frames, default=-1) + 1))
    ]
