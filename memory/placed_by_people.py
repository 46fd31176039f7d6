"""Which boxes a person set. A box is known by its frame and corners, so it may change tracks."""

from collections.abc import Iterable

from .geometry import Box
from .past import Past, standing_entries
from .scene import FrameBox
from .state import Memory


def boxes_set_by_people(memory: Memory) -> set[tuple[int, Box]]:
    """Not those that came with a file, or that a model suggested and a person let pass."""
    found: set[tuple[int, Box]] = set()
    past = Past(memory)
    for entry in reversed(standing_entries(memory)):
        if entry["role"] != "human_supervisor" or entry["reason"].startswith("repair of"):
            continue
        if entry["operation"] in ("set_box", "follow", "set_masks"):
            if "box" in (after := entry["effects"][0]["after"]):
                found.add((after["frame"], tuple(after["box"])))
        elif entry["operation"] in ("add_entity", "set_boxes"):
            for key in (key for table, key, *_ in entry["changes"] if table == "entities"):
                now, was = (past.at(entry["revision"] - n).entities.get(key) for n in (0, 1))
                found |= _pairs(now.boxes if now else ()) - _pairs(was.boxes if was else ())
    return found


def _pairs(boxes: Iterable[FrameBox]) -> set[tuple[int, Box]]:
    return {(seen.frame, seen.box) for seen in boxes}
