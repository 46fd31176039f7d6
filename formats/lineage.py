"""Which record of the user's file each box continues, after edits, merges, splits and swaps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..memory.geometry import Box
from ..memory.scene import Entity, FrameBox, SceneGraph


@dataclass(frozen=True)
class Traced:
    frame: int
    box: Box
    origin: str | None
    """Whose record on this frame it continues. No two boxes continue the same one."""
    intact: bool
    """Whether that record has this very box."""
    at_seam: bool
    """Whether it or a neighbour is not as in the file. A tool that fills in needs a key here."""


class Lineage:
    def __init__(self, before: SceneGraph, now: SceneGraph) -> None:
        self.before = {entity.id: entity for entity in before.entities}
        current = {entity.id: entity for entity in now.entities}
        given_up: dict[FrameBox, list[str]] = {}
        for was in before.entities:
            for seen in _not_in(was, current.get(was.id)):
                given_up.setdefault(seen, []).append(was.id)
        self._came_from = {
            (entity.id, seen.frame): owners.pop()
            for entity in now.entities
            for seen in _not_in(entity, self.before.get(entity.id))
            if (owners := given_up.get(seen))
        }
        self._handed_on = {(owner, frame) for (_, frame), owner in self._came_from.items()}

    def trace(self, entity: Entity) -> list[Traced]:
        was = self.before.get(entity.id)
        if was and was.boxes == entity.boxes:
            return [Traced(seen.frame, seen.box, entity.id, True, False) for seen in entity.boxes]
        drawn = {seen.frame: seen.box for seen in was.boxes} if was else {}
        origins, places = [], []
        for seen in entity.boxes:
            other = self._came_from.get((entity.id, seen.frame))
            own = seen.frame in drawn and (entity.id, seen.frame) not in self._handed_on
            origins.append(origin := other or (entity.id if own else None))
            intact = origin and (other or drawn[seen.frame] == seen.box)
            places.append((origin if origin and intact else "", seen.frame))
        links = {
            link
            for origin in set(origins)
            if origin
            for link in pairwise(
                [None, *((origin, s.frame) for s in self.before[origin].boxes), None]
            )
        }
        as_before = [link in links for link in pairwise([None, *places, None])]
        return [
            Traced(seen.frame, seen.box, origin, bool(place[0]), not all(sides))
            for seen, origin, place, sides in zip(
                entity.boxes, origins, places, pairwise(as_before), strict=False
            )
        ]


def _not_in(entity: Entity, other: Entity | None) -> Iterator[FrameBox]:
    if other is None or other.boxes != entity.boxes:
        held = set(other.boxes if other else ())
        yield from (seen for seen in entity.boxes if seen not in held)
