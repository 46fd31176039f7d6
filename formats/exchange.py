"""What every format is, and what its reader and its writer are given.

A session keeps its video's part of the user's file. A writer of the same format lays the graph
over that, so whatever the graph has no place for comes back, and only edits differ.
"""

import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from ..memory import limits
from ..memory.errors import InputError, listed
from ..memory.footage import Footage
from ..memory.geometry import Box, hull
from ..memory.record import Json
from ..memory.scene import FrameBox, SceneGraph

K = TypeVar("K")

Frame = Annotated[int, Field(ge=0, le=limits.FRAMES)]
Point = tuple[float, float]


class Foreign(BaseModel):
    """The part of another tool's record that we read."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


@dataclass
class Incoming:
    footage: Footage
    path: Path | None = None
    """Where the file is. None when a session's own copy is read again."""
    warnings: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    predicates: list[str] = field(default_factory=list)
    """The vocabulary that the file declares, used or not."""

    def warn(self, what: str, names: Iterable[object]) -> None:
        if named := listed(names):
            self.warnings.append(f"{what}: {named}")


@dataclass
class Outgoing:
    graph: SceneGraph
    footage: Footage
    original: Any = None
    """The document that the session began with, if it was in this format."""
    before: SceneGraph = field(default_factory=lambda: SceneGraph(entities=()))
    """What was read from it."""
    left_out: list[str] = field(default_factory=list)

    @property
    def video(self) -> Path:
        return Path(self.footage.source)

    @cached_property
    def _drawn(self) -> set[tuple[str, int]]:
        return {(e.id, seen.frame) for e in self.before.entities for seen in e.boxes}

    @cached_property
    def _given_up(self) -> dict[FrameBox, list[str]]:
        now = {(e.id, seen.frame) for e in self.graph.entities for seen in e.boxes}
        found: dict[FrameBox, list[str]] = {}
        for entity in self.before.entities:
            for seen in entity.boxes:
                if (entity.id, seen.frame) not in now:
                    found.setdefault(seen, []).append(entity.id)
        return found

    def origin(self, entity: str, seen: FrameBox) -> str | None:
        """Whose record in the original this box continues: another's after a merge or a split.

        Each record is handed out once.
        """
        if (entity, seen.frame) in self._drawn:
            return entity
        others = self._given_up.get(seen)
        return others.pop() if others else None

    def omit(self, what: str, names: Iterable[object]) -> None:
        if named := listed(names):
            self.left_out.append(f"{what}: {named}")

    def omit_attributes(self) -> None:
        self.omit("the attributes of", (e.id for e in self.graph.entities if e.attributes))

    def omit_relations(self) -> None:
        self.omit("the relations", (relation.id for relation in self.graph.relations))

    def omit_scores(self) -> None:
        scored = (e.id for e in self.graph.entities if e.score is not None)
        self.omit("the scores of", scored)

    def omit_relation_details(self) -> None:
        """For formats in which a relation has neither an id nor a score."""
        relations = self.graph.relations
        self.omit("the scores of", (r.id for r in relations if r.score is not None))
        if self.original is None:
            renamed = (r.id for at, r in enumerate(relations, 1) if r.id != f"r{at}")
            self.omit("the ids of the relations", renamed)

    def omit_boxless(self) -> None:
        self.omit("entities with no box", (e.id for e in self.graph.entities if not e.boxes))

    def numbers(self, own: Iterable[Any] = (), reserved: Iterable[Any] = ()) -> dict[str, Any]:
        """An integer id for each entity. The original's `own` ids stay just as they were."""
        ids = [entity.id for entity in self.graph.entities]
        numbers = {key: int(key) for key in ids if re.fullmatch(r"0|[1-9][0-9]{0,17}", key)}
        numbers |= {str(key).strip(): key for key in own}
        # A rejected entity's number is not given to another.
        taken = {*numbers, *map(str, reserved), *(claim.about for claim in self.graph.claims)}
        free = (number for number in count(1) if str(number) not in taken)
        renamed = [key for key in ids if key not in numbers]
        for key in renamed:
            if (ours := re.fullmatch(r"e(0|[1-9][0-9]{0,8})", key)) and ours[1] not in taken:
                numbers[key] = int(ours[1])
                taken.add(ours[1])
        numbers |= {key: next(free) for key in renamed if key not in numbers}
        self.omit("ids that are not numbers", (f"{key} is {numbers[key]}" for key in renamed))
        return numbers


class Reader(Protocol):
    """A format is a module with these names."""

    TITLE: str

    def recognises(self, document: Any) -> bool: ...

    def videos(self, document: Any) -> list[list[str]]:
        """For each video that it holds, the names that it goes by, if any."""

    def only(self, document: Any, index: int) -> Any:
        """The document for that one video, as plain JSON."""

    def to_graph(self, document: Any, job: Incoming) -> Json:
        """In the shape of our graph file."""


def overlaid(old: Mapping[K, Json], new: Mapping[K, Json]) -> list[Json]:
    """The new records, each with the place and the other fields of the old one, if any."""
    kept = [record | new[key] for key, record in old.items() if key in new]
    return kept + [record for key, record in new.items() if key not in old]


def by_id(entities: Iterable[Json]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for entity in entities:
        key = entity["id"] = entity["id"].strip()
        if found.setdefault(key, entity) is not entity:
            raise InputError(f"the entity id {key!r} is used twice")
    return found


def tidy(number: float) -> float:
    """Without the noise of arithmetic, and an integer if it is whole."""
    return int(number) if (number := round(float(number), 6)).is_integer() else number


def xywh_to_xyxy(x: float, y: float, width: float, height: float) -> Box:
    return x, y, tidy(x + width), tidy(y + height)


def around(points: Iterable[Point]) -> Box:
    return hull((x, y, x, y) for x, y in points)


def around_turned(box: Box, degrees: float, pivot: Point) -> Box:
    """The upright box around one that is turned clockwise."""
    if not degrees % 360:
        return box
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = [(x - pivot[0], y - pivot[1]) for x in box[::2] for y in box[1::2]]
    return around(
        (tidy(pivot[0] + x * cos - y * sin), tidy(pivot[1] + x * sin + y * cos)) for x, y in offsets
    )


def has_keys(document: Any, *keys: str) -> bool:
    return isinstance(document, dict) and all(key in document for key in keys)


def json_bytes(document: Any) -> bytes:
    # In ASCII, because the data sets' own loaders open files in the system's encoding.
    return json.dumps(document).encode()
