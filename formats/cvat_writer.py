"""Writing CVAT for video 1.1. On import CVAT keeps only keyframes, and fills in between them."""

import re
from copy import deepcopy
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..memory.geometry import Box
from ..memory.scene import Entity
from .cvat import frame_of, is_outside, shapes_of, step_of, tracks_of
from .exchange import Outgoing, tidy
from .xml_files import parse_xml

SUFFIX = ".cvat.xml"
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(job: Outgoing) -> bytes:
    root = parse_xml(job.original.encode()) if job.original else _blank(job)
    tracks = tracks_of(root)
    before = {entity.id: entity for entity in job.before.entities}
    numbers = job.numbers(tracks)
    standing = {e.id: e for e in job.graph.entities if e.boxes or e.id in tracks}
    shapes = {key: {frame_of(s): s for s in shapes_of(track)} for key, track in tracks.items()}
    gone = {track for key, track in tracks.items() if key not in standing}
    root[:] = [child for child in root if child not in gone]
    # Without ids a track is known by its place, which a removal would change.
    for key, track in tracks.items() if gone else ():
        track.set("id", key)
    for key, entity in standing.items():
        if key not in tracks:
            tracks[key] = SubElement(root, "track", id=str(numbers[key]), label="", source="manual")
        was = before.get(key)
        if was is None or was.boxes != entity.boxes:
            _set_boxes(tracks[key], entity, was, root, shapes, job)
        if was != entity:
            tracks[key].set("label", entity.label)
            _set_attributes(tracks[key], entity, was)
        if was is None or (was.label, was.attributes) != (entity.label, entity.attributes):
            _declare(root, entity)
    job.omit("entities with no box", (e.id for e in job.graph.entities if e.id not in standing))
    redrawn = (
        key
        for key, own in shapes.items()
        if key in standing
        and before[key].boxes != standing[key].boxes
        and any(shape.tag != "box" for shape in own.values())
    )
    job.omit("the outlines (a track with an edited box is all boxes) of", redrawn)
    twice = (
        e.id for e in standing.values() if len({a.name for a in e.attributes}) < len(e.attributes)
    )
    job.omit("all but the last value of an attribute of", twice)
    job.omit_relations()
    job.omit_scores()
    indent(root)
    text, replaced = NOT_IN_XML.subn("\ufffd", tostring(root, "unicode"))
    if replaced:
        job.left_out.append("control characters in names, which XML cannot hold")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()


def _add(parent: Element, tag: str, **children: object) -> Element:
    element = SubElement(parent, tag)
    for name, text in children.items():
        SubElement(element, name).text = str(text)
    return element


def _blank(job: Outgoing) -> Element:
    root, footage = Element("annotations"), job.footage
    SubElement(root, "version").text = "1.1"
    task = _add(
        SubElement(root, "meta"),
        "task",
        name=job.video.stem,
        size=footage.frames,
        mode="interpolation",
        start_frame=0,
        stop_frame=footage.frames - 1,
        frame_filter="",
        labels="",
        source=job.video.name,
    )
    _add(task, "original_size", width=footage.width, height=footage.height)
    return root


def _declare(root: Element, entity: Entity) -> None:
    """List the label and its attributes in the header, from which a task can be set up."""
    if (labels := root.find("meta//labels")) is None:
        return
    label = _named(labels, entity.label)
    if label is None:
        label = _add(labels, "label", name=entity.label, type="any", attributes="")
    attributes = label.find("attributes")
    # The oldest files declare an attribute in one line of text.
    if attributes is None or any(len(declared) == 0 for declared in attributes):
        return
    for attribute in entity.attributes:
        declared = _named(attributes, attribute.name)
        if declared is None:
            kind = {"mutable": False, "input_type": "select", "default_value": attribute.value}
            declared = _add(attributes, "attribute", name=attribute.name, **kind, values="")
        values = declared.find("values")
        if values is not None and declared.findtext("input_type") in ("select", "radio"):
            values.text = "\n".join(
                dict.fromkeys([*(values.text or "").splitlines(), attribute.value])
            )


def _named(parent: Element, name: str) -> Element | None:
    return next((child for child in parent if (child.findtext("name") or "").strip() == name), None)


def _set_attributes(track: Element, entity: Entity, was: Entity | None) -> None:
    old = {attribute.name: attribute.value for attribute in was.attributes} if was else {}
    new = {attribute.name: attribute.value for attribute in entity.attributes}
    on_track = {attribute.get("name") for attribute in track.findall("attribute")}
    for name in old | new:
        for holder in [track] if name in on_track else shapes_of(track):
            if is_outside(holder) and old.get(name) == new.get(name):
                continue
            found = [a for a in holder.findall("attribute") if a.get("name", "").strip() == name]
            if name in new:
                (found[0] if found else SubElement(holder, "attribute", name=name)).text = new[name]
            else:
                holder[:] = [child for child in holder if child not in found]


def _set_boxes(
    track: Element,
    entity: Entity,
    was: Entity | None,
    root: Element,
    originals: dict[str, dict[int, Element]],
    job: Outgoing,
) -> None:
    """Shapes that did not move stay as they were, unless the track is not one of boxes."""
    old = originals.get(entity.id, {})
    boxes = {seen.frame: seen.box for seen in entity.boxes}
    before = {seen.frame: seen.box for seen in was.boxes} if was else {}
    touched = {frame for frame in boxes | before if boxes.get(frame) != before.get(frame)}
    step = step_of(root)
    end = int(root.findtext("meta//stop_frame") or job.footage.frames - 1)
    shapes = {
        frame: shape
        for frame, shape in old.items()
        if is_outside(shape) and frame not in boxes and shape.tag == "box"
    }
    model = next(iter(old.values()), None)
    for seen in entity.boxes:
        frame, box = seen.frame, seen.box
        if origin := job.origin(entity.id, seen):
            model = originals[origin][frame]
        kept = frame not in touched and old[frame].tag == "box"
        shape = shapes[frame] = old[frame] if kept else _box(frame, box, model)
        # Pinned, or CVAT would fill in other boxes on the way to the edited one.
        if touched & {frame - step, frame + step}:
            shape.set("keyframe", "1")
        after = frame + step
        closes = after <= end and not any(f in boxes for f in (frame + 1, after))
        if closes and after not in shapes and (not kept or after in touched):
            shapes[after] = _box(after, box, model)
            shapes[after].set("outside", "1")
    track[:] = [*track.findall("attribute"), *(shapes[frame] for frame in sorted(shapes))]


def _box(frame: int, box: Box, model: Element | None) -> Element:
    """With the attributes of `model`, the shape that it replaces or one near it."""
    known = model.attrib if model is not None else {}
    shape = Element("box", frame=str(frame), keyframe="1", outside="0")
    shape.set("occluded", known.get("occluded", "0"))
    for name, value in zip(("xtl", "ytl", "xbr", "ybr"), box, strict=True):
        shape.set(name, f"{value:.2f}" if round(value, 2) == value else str(tidy(value)))
    if model is None or "z_order" in known:
        shape.set("z_order", known.get("z_order", "0"))
    shape.extend(deepcopy(model.findall("attribute")) if model is not None else [])
    return shape
