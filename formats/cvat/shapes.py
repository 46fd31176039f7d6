"""CVAT's shapes as boxes, and the shapes that CVAT fills in between two keyframes."""

import math
import re
from copy import deepcopy
from xml.etree.ElementTree import Element

from ...memory.errors import InputError
from ...memory.geometry import Box, centre
from ..shapes import angle_between, around, around_turned, box_between, tidy, xywh_to_xyxy

CORNERS = ("xtl", "ytl", "xbr", "ybr")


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


def box_of(shape: Element) -> Box | None:
    """The upright box around a shape of any kind."""

    def numbers(*names: str) -> list[float]:
        return [_number(shape, name) for name in names]

    box: Box
    if shape.tag == "box":
        x1, y1, x2, y2 = numbers(*CORNERS)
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
    return around_turned(box, rotation_of(shape), centre(box))


def rotation_of(shape: Element) -> float:
    return _number(shape, "rotation", shape.get("rotation", "0"))


def new_box(frame: int, box: Box, model: Element | None) -> Element:
    """With the attributes of `model`, the shape that it replaces or one near it."""
    known = model.attrib if model is not None else {}
    shape = Element("box", frame=str(frame), keyframe="1", outside="0")
    shape.set("occluded", known.get("occluded", "0"))
    for name, value in zip(CORNERS, box, strict=True):
        shape.set(name, f"{value:.2f}" if round(value, 2) == value else str(tidy(value)))
    if model is None or "z_order" in known:
        shape.set("z_order", known.get("z_order", "0"))
    shape.extend(deepcopy(model.findall("attribute")) if model is not None else [])
    return shape


def shape_between(start: Element, end: Element, frame: int) -> Element | None:
    """Outlines are filled in by the boxes around them."""
    first, last = frame_of(start), frame_of(end)
    share = (frame - first) / (last - first) if last > first else 0
    boxes = start.tag == end.tag == "box"
    one, other = (_unturned(shape) if boxes else box_of(shape) for shape in (start, end))
    if one is None:
        return None
    shape = new_box(frame, box_between(one, other or one, share, 2), start)
    if boxes and (angle := angle_between(rotation_of(start), rotation_of(end), share)):
        shape.set("rotation", str(angle))
    return shape


def _unturned(shape: Element) -> Box:
    x1, y1, x2, y2 = (_number(shape, name) for name in CORNERS)
    return x1, y1, x2, y2
