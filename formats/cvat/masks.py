"""Masks in CVAT, which has no tracks of them: an upload keeps only such a track's first shape.

So each mask is a track of one frame, as in CVAT's own files, in a group with its object's boxes.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from xml.etree.ElementTree import Element, SubElement

from ...memory.masks import Mask
from ..exchange import Outgoing, Place
from ..outlines import mask_of_patch, mask_of_polygons, patch_of
from .shapes import frame_of, is_outside, shapes_of

PATCH = ("left", "top", "width", "height")
OUTLINES = ("mask", "polygon")


def mask_of(shape: Element, width: int, height: int) -> Mask | None:
    try:
        if shape.tag == "polygon":
            points = [pair.split(",") for pair in shape.get("points", "").split(";")]
            return mask_of_polygons([points], width, height)
        if shape.tag == "mask":
            left, top, across, down = (int(float(shape.get(name, ""))) for name in PATCH)
            counts = [int(number) for number in shape.get("rle", "").split(",")]
            return mask_of_patch(counts, (left, top, across, down), width, height)
    except (ValueError, OverflowError):
        pass
    return None


def grouped_masks(tracks: dict[str, Element]) -> dict[Place, str]:
    """The lone masks that belong to exactly one other track, by that track and their frame."""
    grouped = {key: track for key, track in tracks.items() if track.get("group_id", "0") != "0"}
    lone: dict[str, int] = {}
    owners: dict[tuple[str | None, str | None], dict[str, list[Element]]] = defaultdict(dict)
    for key, track in grouped.items():
        shown = [shape for shape in shapes_of(track) if not is_outside(shape)]
        if [shape.tag for shape in shown] == ["mask"]:
            lone[key] = frame_of(shown[0])
        else:
            owners[_kin(track)][key] = sorted(shapes_of(track), key=frame_of)
    found: dict[Place, str] = {}
    for key, frame in lone.items():
        there = [k for k, own in owners[_kin(tracks[key])].items() if _is_shown(own, frame)]
        if len(there) == 1:
            found.setdefault((there[0], frame), key)
    return found


def _kin(track: Element) -> tuple[str | None, str | None]:
    return track.get("group_id"), track.get("label")


def _is_shown(shapes: list[Element], frame: int) -> bool:
    after = bisect_right(shapes, frame, key=frame_of)
    return after > 0 and not is_outside(shapes[after - 1])


def write_masks(
    root: Element,
    tracks: dict[str, Element],
    given: dict[Place, Element],
    frames: range,
    job: Outgoing,
) -> None:
    """`tracks` are the entities', as they will be written. `given` are the file's grouped masks.

    CVAT refuses a shape that is not on one of the task's `frames`.
    """
    ids = count(_highest(track.get("id", "") for track in root.findall("track")) + 1)
    groups = count(_highest(track.get("group_id", "") for track in root.findall("track")) + 1)
    size, gone = (job.footage.width, job.footage.height), set()
    for place, lone in given.items():
        if place[0] in tracks and job.keeps_mask(place, place):
            lone.set("label", tracks[place[0]].get("label", ""))
        else:
            gone.add(lone)
    root[:] = [child for child in root if child not in gone]
    outlines = {
        (key, frame_of(shape)): shape
        for key, track in tracks.items()
        for shape in track
        if shape.tag in OUTLINES and not is_outside(shape)
    }
    for place, mask in job.masks.items():
        owner, own = tracks.get(place[0]), outlines.get(place)
        if owner is None or place[1] not in frames or (place in given and given[place] not in gone):
            continue
        drawn = None if own is None else mask_of(own, *size)
        if drawn and drawn.resized(*mask.size[::-1]) == mask:
            continue
        if own is not None and own.tag == "mask":
            own.attrib |= _fields(mask.resized(*size))
            continue
        if owner.get("group_id", "0") == "0":
            owner.set("group_id", str(next(groups)))
        names = {name: owner.get(name, "") for name in ("label", "group_id")}
        lone = SubElement(root, "track", {"id": str(next(ids)), "source": "semi-auto"} | names)
        fields = _fields(mask.resized(*size)) | {"keyframe": "1", "occluded": "0", "z_order": "0"}
        SubElement(lone, "mask", {"frame": str(place[1]), "outside": "0"} | fields)
        if place[1] + frames.step in frames:
            SubElement(
                lone, "mask", {"frame": str(place[1] + frames.step), "outside": "1"} | fields
            )


def _fields(mask: Mask) -> dict[str, str]:
    counts, patch = patch_of(mask)
    return {"rle": ", ".join(map(str, counts))} | dict(zip(PATCH, map(str, patch), strict=True))


def _highest(numbers: Iterable[str]) -> int:
    return max((int(number) for number in numbers if number.isdecimal()), default=0)
