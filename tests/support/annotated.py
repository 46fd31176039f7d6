"""Small annotation files of every format for the street, and memories made with no video."""

import json
from functools import reduce
from pathlib import Path
from xml.etree import ElementTree

from impact_cycle.contracts.reducer import commit
from impact_cycle.contracts.writes import Write
from impact_cycle.formats.annotations import AnnotationFile
from impact_cycle.formats.exchange import EDITION, Incoming
from impact_cycle.formats.fit import check_fit
from impact_cycle.formats.ontology_file import choose_ontology
from impact_cycle.graph_flow.edit_operations import tried
from impact_cycle.memory.footage import Footage, Segment
from impact_cycle.memory.operations import Initialise, Open
from impact_cycle.memory.projection import scene_graph
from impact_cycle.memory.state import Memory
from impact_cycle.workspace.export import export


def footage(name="street.mp4", width=320, height=180, frames=50, rate=25, clock=None):
    return Footage(
        source=f"/videos/{name}",
        width=width,
        height=height,
        frames=frames,
        clock=clock or sorted({(0, 0), (frames - 1, (frames - 1) / rate)}),
        samples=(0,),
        segments=[Segment(start=0, end=frames - 1, shot=0, dynamic=False)],
        keyframes=(0,),
    )


STREET = footage()


def imported(path, video=STREET, edition=EDITION):
    """What opening a session does, short of reading the video."""
    annotations, job = (
        AnnotationFile(path).about(Path(video.source)),
        Incoming(video, path, edition=edition),
    )
    graph = annotations.read(job)
    check_fit(graph, job)
    opening = Open(
        footage=video.model_copy(update={"sampling": job.sampling}),
        ontology=choose_ontology(None, graph, job.labels, job.predicates),
        settings={},
        imported=True,
        original=annotations.packed(job),
        warnings=job.warnings,
    )
    operations = opening, Initialise(graph=graph, keyframes=video.keyframes)
    write = Write(role="memory_constructor", actor="", time="", base=0, operations=operations)
    return commit(Memory(), write)


def exported(memory, format):
    (content,) = export(memory, Path(), format).files.values()
    return content


def saved(path, document):
    if not isinstance(document, bytes):
        document = (document if isinstance(document, str) else json.dumps(document)).encode()
    path.write_bytes(document)
    return path


def parsed(content):
    """JSON, or XML in a form that can be compared."""

    def unfolded(element):
        children = [unfolded(child) for child in element]
        return {"tag": element.tag, "text": (element.text or "").strip(), "in": children} | {
            f"@{name}": value for name, value in element.attrib.items()
        }

    xml = content.lstrip().startswith(b"<")
    return unfolded(ElementTree.fromstring(content)) if xml else json.loads(content)


def differences(a, b, place=()):
    """The places at which two documents differ."""
    if isinstance(a, dict) and isinstance(b, dict):
        return [d for key in a | b for d in differences(a.get(key), b.get(key), (*place, key))]
    if isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        return [d for at in range(len(a)) for d in differences(a[at], b[at], (*place, at))]
    return [] if a == b else [place]


def vidor():
    def box(tid, x, generated):
        corners = {"xmin": x, "ymin": 40, "xmax": x + 40, "ymax": 104}
        tracker = "kcf" if generated else "none"
        return {"tid": tid, "bbox": corners, "generated": generated, "tracker": tracker}

    return {
        "version": "VERSION 1.0",
        "video_id": "street",
        "video_path": "0001/street.mp4",
        "frame_count": 50,
        "fps": 25,
        "width": 320,
        "height": 180,
        "subject/objects": [{"tid": 0, "category": "adult"}, {"tid": 7, "category": "bicycle"}],
        "trajectories": [[box(7, 100 + f, f % 2), box(0, 30 + 2 * f, f % 2)] for f in range(12)],
        "relation_instances": [
            {"subject_tid": 0, "object_tid": 7, "predicate": p, "begin_fid": 2, "end_fid": 10}
            for p in ("ride", "above")
        ],
    }


def pvsg(*others):
    def video(name):
        return {
            "video_id": name,
            "meta": {"height": 180, "width": 320, "fps": 5, "duration": 2.0, "num_frames": 10},
            "objects": [
                {"object_id": 1, "category": "adult", "is_thing": True, "status": []},
                {"object_id": 7, "category": "bike", "is_thing": True, "status": []},
            ],
            "relations": [[1, 7, "riding", [[0, 2], [6, 9]]], [7, 1, "next to", [[3, 3]]]],
            "captions": [{"time": "0000-0009", "description": "Someone (1) rides."}],
        }

    return {
        "objects": {"thing": ["adult", "bike", "car"], "stuff": ["ground"]},
        "relations": ["riding", "next to", "holding"],
        "data": [video(name) for name in (*others, "0001_street")],
    }


def cvat():
    def box(frame, x, keyframe, outside=0):
        return (
            f'<box frame="{frame}" keyframe="{keyframe}" outside="{outside}" occluded="{frame % 2}"'
            f' xtl="{x}.25" ytl="40.00" xbr="{x + 40}.00" ybr="104.00" z_order="1">'
            f'<attribute name="color">red</attribute>'
            f'<attribute name="moving">{"yes" if frame > 4 else "no"}</attribute></box>'
        )

    def track(key, label, x):
        boxes = "".join(box(f, x + 2 * f, int(f in (2, 9))) for f in range(2, 10))
        return (
            f'<track id="{key}" label="{label}" source="manual">{boxes}{box(10, x, 1, 1)}</track>'
        )

    labels = "".join(f"<label><name>{n}</name></label>" for n in ("person", "bicycle", "car"))
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<annotations><version>1.1</version><meta><task>'
        f"<name>a task</name><size>50</size><labels>{labels}</labels><source>street.mp4</source>"
        "<original_size><width>320</width><height>180</height></original_size></task></meta>"
        f"{track(0, 'person', 30)}{track(7, 'bicycle', 100)}</annotations>"
    )


def label_studio(rate=25):
    def region(key, label, x):
        keys = [
            {"frame": n, "time": n / rate, "enabled": n < 11, "rotation": 0}
            | {"x": x + n, "y": 25, "width": 12.5, "height": 50}
            for n in (1, 11)
        ]
        value = {"framesCount": 2 * rate, "duration": 2, "sequence": keys, "labels": [label]}
        names = {"from_name": "box", "to_name": "video", "origin": "manual"}
        return {"id": key, "type": "videorectangle", "value": value} | names

    ends = {"from_id": "aB3", "to_id": "7", "direction": "right", "labels": ["ride", "above"]}
    colour = {"id": "7", "type": "choices", "from_name": "color", "value": {"choices": ["green"]}}
    results = [region("aB3", "person", 9), region("7", "bicycle", 29), colour]
    work = {"id": 5, "result": [*results, {"type": "relation"} | ends]}
    return [
        {"id": 1, "data": {"video": "/data/upload/3/0a1b2c3d-street.mp4"}, "annotations": [work]}
    ]


def coco():
    size = {"width": 320, "height": 180}
    return {
        "info": {"year": 2017},
        "videos": [{"id": 3, "name": "street"}],
        "images": [
            {"id": 100 + f, "file_name": f"street/{f:06}.jpg", "video_id": 3, "frame_id": f} | size
            for f in range(3, 8)
        ],
        "annotations": [
            {"id": 10 * f + track, "image_id": 100 + f, "track_id": track, "category_id": category}
            | {"bbox": [30.1 + f, 40.2, 40.3, 64], "area": 2000.5, "iscrowd": 0}
            | {"segmentation": [[31, 41, 70, 41, 50, 104]]}
            for f in range(3, 8)
            for track, category in ((0, 1), (7, 13))
        ],
        "categories": [
            {"id": key, "name": name} for key, name in ((1, "person"), (13, "bicycle"), (90, "car"))
        ],
    }


def bundle():
    def graph(frame, relation):
        nodes = [
            {
                "entity_id": f"{frame}a",
                "track_id": "t1",
                "label": "man",
                "canonical_label": "person",
            }
            | {"bbox": [30 + frame, 40, 40, 64], "score": 0.9, "attributes": []},
            {"entity_id": "b", "label": "bicycle", "bbox": [20, 100, 60, 60], "score": 0.5}
            | {"attributes": [{"slot": "color", "value": "green"}, {"slot": "size", "value": ""}]},
        ]
        edges = [{"edge_id": "x", "src_id": f"{frame}a", "dst_id": "b", "relation": relation}]
        return {"frame_idx": frame, "time_sec": frame / 25, "nodes": nodes, "edges": edges}

    graphs = [graph(3, "ride"), graph(13, "ride"), graph(23, "hold")]
    return {"type": "scene_graph_sequence", "source_fps": 25, "graphs": graphs}


SAMPLES = {"vidor": vidor, "pvsg": pvsg, "cvat": cvat, "label-studio": label_studio, "coco": coco}

CASES = Path(__file__).parent.parent / "formats" / "cases"
CLIP = footage("clip.mp4", 160, 96)


def case(name, video=CLIP):
    return imported(CASES / name, video)


def edited(memory, *edits):
    return reduce(tried, edits, memory)


def tracks(memory):
    return {e.id: {seen.frame: seen.box for seen in e.boxes} for e in scene_graph(memory).entities}


def warnings(memory):
    return "\n".join(memory.header.warnings)


def left_out(memory, format):
    return "\n".join(export(memory, Path(), format).left_out)
