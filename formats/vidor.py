"""VidOR and ImageNet-VidVRD. `end_fid` is exclusive; `trajectories` may stop before the video."""

from typing import Any

from pydantic import Field

from ..memory.errors import InputError
from ..memory.record import Json
from ..memory.sampling import Sampling, Span
from ..memory.scene import Entity, FrameBox, Relation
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
from .format import Format
from .shapes import tidy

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


def to_graph(document: Json, job: Incoming) -> Json:
    file, job.sampling = _File.model_validate(document), Sampling()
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
    entities = [_through_its_relations(job, job.filled_in(entity)) for entity in graph.entities]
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
        (r.id, piece): {
            "subject_tid": tids[r.subject],
            "object_tid": tids[r.object],
            "predicate": r.predicate,
            "begin_fid": start,
            "end_fid": end + 1,
        }
        for r, spans in _boxed_spans(job, entities)
        for piece, (start, end) in enumerate(spans)
    }
    old_relations = {(f"r{n}", 0): r for n, r in enumerate(old.get("relation_instances", []), 1)}
    job.omit_attributes()
    job.omit_scores()
    job.omit_relation_details()
    return json_bytes(
        old
        | {
            OBJECTS: overlaid(_by_tid(old[OBJECTS]), objects),
            "trajectories": _trajectories(job, entities, tids, old.get("trajectories", [])),
            "relation_instances": overlaid(old_relations, relations),
        }
    )


def _by_tid(records: list[Json]) -> dict[str, Json]:
    return {str(record["tid"]).strip(): record for record in records}


def _through_its_relations(job: Outgoing, entity: Entity) -> Entity:
    """A relation shows that a sparse track goes on past a box, up to a frame that was labelled."""
    if job.sampling.step == 1:
        return entity
    boxes = {seen.frame: seen for seen in entity.boxes}
    spans = [(r.start, r.end) for r in job.graph.relations if entity.id in (r.subject, r.object)]
    for run in Sampling().held_spans(list(boxes)):
        for edge, way in zip(run, (-1, 1), strict=True):
            frame = edge + way
            while job.sampling.bridges(*sorted((edge, frame + way))) and any(
                start <= min(edge, frame) and max(edge, frame) <= end for start, end in spans
            ):
                boxes.setdefault(frame, FrameBox(frame=frame, box=boxes[edge].box))
                frame += way
    return entity.model_copy(update={"boxes": tuple(boxes[frame] for frame in sorted(boxes))})


def _boxed_spans(job: Outgoing, entities: list[Entity]) -> list[tuple[Relation, list[Span]]]:
    """The data set's own reader needs a box of both ends on every frame of a relation."""
    now = {entity.id: {seen.frame for seen in entity.boxes} for entity in entities}
    before = {entity.id: {seen.frame for seen in entity.boxes} for entity in job.before.entities}
    given = {(r.id, r.subject, r.object, r.start, r.end) for r in job.before.relations}
    # A session of release 1 does not know whether its tracks are sparse, and a cut would be final.
    unsure = job.footage.sampling is None and job.original is None
    found, cut, boxless = [], [], []
    for r in job.graph.relations:
        whole, ends = [(r.start, r.end)], (r.subject, r.object)
        both = now[r.subject] & now[r.object]
        spans = Sampling().held_spans(sorted(f for f in both if r.start <= f <= r.end))
        untouched = (r.id, *ends, r.start, r.end) in given and all(
            now[e] == before[e] for e in ends
        )
        if spans != whole and (untouched or unsure or not all(now[end] for end in ends)):
            boxless.append(r.id)
            spans = whole
        cut += [r.id] * (spans != whole)
        found.append((r, spans))
    job.omit("the frames on which an end has no box, which VidOR does not allow, of", cut)
    job.omit("boxes that VidOR's own reader needs on every frame of", boxless)
    return found


def _trajectories(
    job: Outgoing, entities: list[Entity], tids: Json, old: list[list[Json]]
) -> list[list[Json]]:
    records = [_by_tid(boxes) for boxes in old]
    # VidVRD's files, which have no version, do not say which tracker drew a box.
    vidvrd = job.original is not None and "version" not in job.original
    by_hand = {"generated": 0} if vidvrd else {"generated": 0, "tracker": "none"}
    frames: dict[int, dict[str, Json]] = {}
    for entity, given in zip(entities, job.graph.entities, strict=True):
        drawn = {seen.frame for seen in given.boxes}
        for seen in job.lineage.trace(entity):
            if seen.origin and seen.intact:
                record = records[seen.frame][seen.origin] | {"tid": tids[entity.id]}
            else:
                corners = dict(zip(CORNERS, map(tidy, seen.box), strict=True))
                record = {"tid": tids[entity.id], "bbox": corners}
                record |= by_hand if seen.frame in drawn else {"generated": 1, "tracker": "linear"}
            frames.setdefault(seen.frame, {})[entity.id] = record
    return [
        overlaid(records[frame] if frame < len(old) else {}, frames.get(frame, {}))
        for frame in range(max(len(old), max(frames, default=-1) + 1))
    ]


FORMAT = Format(
    name="vidor",
    title="VidOR",
    suffix=".vidor.json",
    recognises=recognises,
    videos=videos,
    read=to_graph,
    write=write,
)
