"""CVAT for video 1.1. Frames are the video's own; `outside` marks the first without the object."""

import re
from copy import deepcopy
from typing import Any
from xml.etree.ElementTree import Element, tostring

from ...memory.errors import InputError
from ...memory.masks import Mask
from ...memory.ontology import LONGEST_NAME
from ...memory.record import Json
from ...memory.scene import VideoSize
from ..exchange import WITH_MASKS, Incoming, Place
from ..outlines import UNREADABLE
from ..xml_files import parse_xml
from .masks import OUTLINES, mask_of
from .shapes import box_of, frame_of, is_outside, rotation_of, shapes_of
from .task import Task, step_of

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


def attribute_values(track: Element) -> dict[str, set[str]]:
    """The values that each attribute takes while the track is shown."""
    values: dict[str, set[str]] = {}
    for holder in (track, *(shape for shape in shapes_of(track) if not is_outside(shape))):
        for attribute in holder.findall("attribute"):
            name, value = attribute.get("name", "").strip(), (attribute.text or "").strip()
            values.setdefault(name, set()).add(value)
    return values


def _masks(task: Task, size: VideoSize, job: Incoming) -> dict[Place, Mask | None]:
    holders = [*task.tracks.items(), *((key, lone) for (key, _), lone in task.masks.items())]
    width, height = size.width or job.footage.width, size.height or job.footage.height
    masks = {
        (key, frame_of(shape)): mask_of(shape, width, height)
        for key, track in holders
        for shape in track
        if shape.tag in OUTLINES and not is_outside(shape)
    }
    job.warn(UNREADABLE, (key for (key, _), mask in masks.items() if mask is None))
    return masks


def to_graph(document: str, job: Incoming) -> Json:
    root = parse_xml(document.encode())
    job.labels += [label.text for label in root.iterfind("meta//labels/label/name") if label.text]
    numeric = {
        declared.findtext("name")
        for declared in root.iterfind("meta//attribute")
        if declared.findtext("input_type") == "number"
    }
    task = Task(root, job.edition)
    size = {
        side: root.findtext(f"meta//original_size/{side}") or None for side in ("width", "height")
    }
    masks = _masks(task, VideoSize.model_validate(size), job) if job.edition >= WITH_MASKS else {}
    entities, changing, not_boxes = [], [], []
    for key, track in task.tracks.items():
        shapes = [shape for shape in shapes_of(track) if not is_outside(shape)]
        values = {
            name: seen
            for name, seen in attribute_values(track).items()
            if name and name not in numeric and not IDENTIFIER.fullmatch(name)
        }
        changing += [name for name, seen in values.items() if len(seen) > 1]
        not_boxes += [key for s in shapes if s.tag != "box" or rotation_of(s)]
        steady = {name: seen.pop() for name, seen in values.items() if len(seen) == 1}
        given: list[Json] = [
            {"frame": frame_of(s), "box": box} for s in shapes if (box := box_of(s))
        ]
        filled: list[Json] = [
            {"frame": f, "box": box_of(s)} for f, s in task.filled_in[key].items()
        ]
        job.filled.update((key, frame) for frame in task.filled_in[key])
        entities.append(
            {
                "id": key,
                "label": track.get("label"),
                "boxes": [b | {"mask": masks.get((key, b["frame"]))} for b in given + filled],
                "attributes": [
                    {"name": name, "value": value}
                    for name, value in steady.items()
                    if value not in UNSET and len(value) <= LONGEST_NAME
                ],
            }
        )
    job.warn("attributes that change along a track are kept, but not checked", changing)
    job.warn("other shapes are kept, and checked by the upright box around them", not_boxes)
    job.sampling = task.sampling(job.footage.frames)
    return {"video": size | {"frames": task.video_frames(job.footage.frames)}, "entities": entities}
