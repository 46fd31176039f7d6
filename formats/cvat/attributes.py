"""Keeping a changed track's attributes in agreement.

CVAT takes a fixed attribute from a track's last keyframe, even from an `outside` one.
"""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement

from ...memory.scene import Entity
from .reader import IDENTIFIER, attribute_values
from .shapes import is_outside, shapes_of

NOT_OF_ONE_OBJECT = re.compile("class|categ|label|type|group|video|task|frame|cam", re.IGNORECASE)


class Attributes:
    """Made before any track is changed."""

    def __init__(self, root: Element, tracks: dict[str, Element], before: dict[str, Entity]):
        self._before = before
        self._steady = {key: _steady(track) for key, track in tracks.items()}
        self._mutable = {
            (declared.findtext("name") or "").strip()
            for declared in root.iterfind("meta//attribute")
            if (declared.findtext("mutable") or "").strip().lower() == "true"
        }
        self._used = Counter(pair for own in self._steady.values() for pair in own.items())

    def agree(self, track: Element, entity: Entity, origins: list[str]) -> None:
        """`origins` are the file's tracks that its shapes come from, the one that counts first."""
        main = origins[0] if origins else ""
        steady = self._steady.get(main, {})
        claimed = {a.name for key in origins for a in self._before[key].attributes}
        values: dict[str, str | None] = dict.fromkeys(claimed)
        for name, value in steady.items():
            if name in claimed:
                continue
            if IDENTIFIER.fullmatch(name) and not NOT_OF_ONE_OBJECT.search(name):
                split_off = main != entity.id and self._used[name, value] == 1
                values[name] = self._another(name, value, main, track) if split_off else value
            elif name not in self._mutable:
                values[name] = value
        values |= {attribute.name: attribute.value for attribute in entity.attributes}
        on_track = {attribute.get("name", "").strip() for attribute in track.findall("attribute")}
        for name, wanted in values.items():
            as_it_was = name in self._mutable and steady.get(name) == wanted
            for holder in [track] if name in on_track else shapes_of(track):
                if not (as_it_was and is_outside(holder)):
                    _set(holder, name, wanted)

    def _another(self, name: str, value: str, origin: str, track: Element) -> str:
        """An id of the file's own, for a track that was split off the one that has `value`."""
        taken, number = {v for n, v in self._used if n == name}, track.get("id", "")
        if value == origin and number not in taken:
            fresh = number
        elif value.isdecimal():
            fresh = str(max(int(v) for v in taken if v.isdecimal()) + 1)
        else:
            fresh = f"{value}_{number}"
        self._used[name, fresh] += 1
        return fresh


def _steady(track: Element) -> dict[str, str]:
    return {name: seen.pop() for name, seen in attribute_values(track).items() if len(seen) == 1}


def _set(holder: Element, name: str, value: str | None) -> None:
    found = [a for a in holder.findall("attribute") if a.get("name", "").strip() == name]
    if value is None:
        holder[:] = [child for child in holder if child not in found]
    else:
        (found[0] if found else SubElement(holder, "attribute", name=name)).text = value
