"""CVAT for video 1.1. Frames are the video's own; `outside` marks the first without the object."""

import math
import re
from copy import deepcopy
from typing import Any
from xml.etree.ElementTree import Element, tostring

from ..memory.errors import InputError
from ..memory.geometry import Box, centre
from ..memory.ontology import LONGEST_NAME
from ..memory.record import Json
from .exchange import Incoming, around, around_turned, xywh_to_xyxy
from .xml_files import parse_xml

TITLE = "CVAT"
UNSET = ("", "__undefined__")
IDENTIFIER = re.compile(r"(.*[_ ])?id", re.IGNORECASE)


def recognises(document: Any) -> bool:
    return isinstance(document, Element) and document.tag == "annotations"


def videos(document: Element) -> list[list[str]]:
    if document.find("image") is not None:
        raise InputError('it is "CVAT for images": export it as "CVAT for video 1.1"')
    if tasks := document.findall("meta/project/tasks/task"):
        return [_texts(task, "source", "name") for task in tasks]
    sources = _texts(document, "meta/source", "meta/task/source")
    return [sources + _texts(document, "meta/task/name") if sources else []]


def _texts(element: Element, *paths: str) -> list[str]:
    return [text for path in paths if (text := (element.findtext(path) or "").strip())]


def only(document: Element, index: int) -> str:
    if tasks := document.findall("meta/project/tasks/task"):
        document = _task_of_project(document, tasks, index)
    return tostring(document, "unicode")


def _task_of_project(project: Element, tasks: list[Element], index: int) -> Element:
    """In a project, the frames of each task count on from the one before it in its subset."""
    task, offset = deepcopy(tasks[index]), 0
    for earlier in reversed(tasks[:index]):
        if earlier.findtext("subset") != task.findtext("subset"):
            break
        start, size = (int(earlier.findtext(name) or 0) for name in ("start_frame", "size"))
        offset += start + step_of(earlier) * size
    task.extend(project.findall("meta/project/labels"))
    root, meta = Element("annotations"), Element("meta")
    meta.append(task)
    root.extend([*project.findall("version"), meta])
    for shared in project.findall("track"):
        if shared.get("task_id") == task.findtext("id"):
            track = deepcopy(shared)  # The project may be asked for this task again.
            track.attrib.pop("task_id", None)
            for shape in shapes_of(track):
                shape.set("frame", str(frame_of(shape) - offset))
            root.append(track)
    return root


def step_of(element: Element) -> int:
    step = re.search(r"step\s*=\s*([1-9][0-9]*)", element.findtext(".//frame_filter") or "")
    return int(step[1]) if step else 1


def tracks_of(root: Element) -> dict[str, Element]:
    """By id. Older files have none, and there a track is known by its place."""
    tracks: dict[str, Element] = {}
    for place, track in enumerate(root.findall("track")):
        key = track.get("id", str(place)).strip()
        if tracks.setdefault(key, track) is not track:
            raise InputError(f"the track id {key!r} is used twice")
    return tracks


def shapes_of(track: Element) -> list[Element]:
    return [child for child in track if child.tag != "attribute"]


def is_outside(shape: Element) -> bool:
    return shape.get("outside") == "1"


def _number(shape: Element, name: str, text: str | None = None) -> float:
    text = shape.get(name) if text is None else text
    try:
        if math.isfinite(number := float(text or "")):
            return number
    except ValueError:
        pass
    where = f" on frame {shape.get('frame')}" if name != "frame" else ""
    raise InputError(f"the {name} of a {shape.tag}{where} is {text!r}, which is not a number")


def frame_of(shape: Element) -> int:
    return int(_number(shape, "frame"))


def _box(shape: Element) -> Box | None:
    """The upright box around a shape of any kind."""

    def numbers(*names: str) -> list[float]:
        return [_number(shape, name) for name in names]

    box: Box
    if shape.tag == "box":
        x1, y1, x2, y2 = numbers("xtl", "ytl", "xbr", "ybr")
        box = x1, y1, x2, y2
    elif shape.tag == "ellipse":
        x, y, rx, ry = numbers("cx", "cy", "rx", "ry")
        box = xywh_to_xyxy(x - rx, y - ry, 2 * rx, 2 * ry)
    elif shape.tag == "mask":
        box = xywh_to_xyxy(*numbers("left", "top", "width", "height"))
    else:  # A cuboid's corners, or the points of an outline, a line or a skeleton.
        corners = [name[1:] for name in shape.attrib if re.fullmatch(r"x[tb][lr][12]", name)]
        points = [(_number(shape, f"x{c}"), _number(shape, f"y{c}")) for c in corners] + [
            (_number(shape, "points", x), _number(shape, "points", y))
            for part in shape.iter()
            if "points" in part.attrib and not is_outside(part)
            for x, _, y in (pair.partition(",") for pair in part.attrib["points"].split(";"))
        ]
        return around(points) if points else None
    return around_turned(box, _number(shape, "rotation", shape.get("rotation", "0")), centre(box))


def to_graph(document: str, job: Incoming) -> Json:
    root = parse_xml(document.encode())
    job.labels += [label.text for label in root.iterfind("meta//labels/label/name") if label.text]
    numeric = {
        declared.findtext("name")
        for declared in root.iterfind("meta//attribute")
        if declared.findtext("input_type") == "number"
    }
    entities, changing, not_boxes = [], [], []
    for key, track in tracks_of(root).items():
        shapes = [shape for shape in shapes_of(track) if not is_outside(shape)]
        values: dict[str, set[str]] = {}
        for attribute in (a for holder in (track, *shapes) for a in holder.findall("attribute")):
            name = attribute.get("name", "").strip()
            if name and name not in numeric and not IDENTIFIER.fullmatch(name):
                values.setdefault(name, set()).add((attribute.text or "").strip())
        changing += [name for name, seen in values.items() if len(seen) > 1]
        not_boxes += [key for s in shapes if s.tag != "box" or float(s.get("rotation", 0))]
        steady = {name: seen.pop() for name, seen in values.items() if len(seen) == 1}
        entities.append(
            {
                "id": key,
                "label": track.get("label"),
                "boxes": [{"frame": frame_of(s), "box": box} for s in shapes if (box := _box(s))],
                "attributes": [
                    {"name": name, "value": value}
                    for name, value in steady.items()
                    if value not in UNSET and len(value) <= LONGEST_NAME
                ],
            }
        )
    job.warn("attributes that change along a track are kept, but not checked", changing)
    job.warn("other shapes are kept, and checked by the upright box around them", not_boxes)
    size = {
        side: root.findtext(f"meta//original_size/{side}") or None for side in ("width", "height")
    }
    return {"video": size, "entities": entities}
