"""What a format's reader and its writer are given.

A session keeps its video's part of the user's file. A writer of the same format lays the graph
over that, so whatever the graph has no place for comes back, and only edits differ.
"""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from ..memory import limits
from ..memory.errors import InputError, listed
from ..memory.footage import Footage
from ..memory.masks import Mask
from ..memory.record import Json
from ..memory.sampling import Sampling
from ..memory.scene import Entity, FrameBox, SceneGraph
from .archives import read_beside
from .files import as_text
from .keys import Thinning
from .lineage import Lineage
from .options import ExportOptions

K = TypeVar("K")
Place = tuple[str, int]
"""An entity and a frame."""

Frame = Annotated[int, Field(ge=0, le=limits.FRAMES)]

EDITION = 3
"""Of the readers' rules. An export reads a session's file again, and by the rules of its day."""
WITH_MASKS = 3
"""The first edition that reads outlines as masks."""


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
    sampling: Sampling | None = None
    """Which frames the file speaks for. If the reader does not say, the boxes' steps tell."""
    filled: set[tuple[str, int]] = field(default_factory=set)
    """The entity and frame of each box that the file implies but does not list."""
    edition: int = EDITION

    def text_beside(self, name: str) -> str | None:
        """A file of this name in the same folder or archive."""
        content = read_beside(self.path, name) if self.path else None
        return as_text(content) if content else None

    def warn(self, what: str, names: Iterable[object]) -> None:
        if named := listed(names):
            self.warnings.append(f"{what}: {named}")


@dataclass
class Outgoing:
    graph: SceneGraph
    footage: Footage
    sampling: Sampling
    original: Any = None
    """The document that the session began with, if it was in this format."""
    before: SceneGraph = field(default_factory=lambda: SceneGraph(entities=()))
    """What was read from it."""
    edition: int = EDITION
    """By which it was read."""
    left_out: list[str] = field(default_factory=list)
    options: ExportOptions = field(default_factory=ExportOptions)
    masks: dict[Place, Mask] = field(default_factory=dict)
    masks_before: dict[Place, Mask] = field(default_factory=dict)
    """Both stand apart from their graphs, so that a new mask makes no box look edited."""
    thinning: Thinning = field(default_factory=Thinning)

    @property
    def video(self) -> Path:
        return Path(self.footage.source)

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.before, self.graph)

    def keeps_mask(self, place: Place, origin: Place) -> bool:
        """Whether the mask here, or the lack of one, is what the file has at `origin`."""
        now, was = self.masks.get(place), self.masks_before.get(origin)
        return now == (was.resized(*now.size[::-1]) if now and was else was)

    def filled_in(self, entity: Entity) -> Entity:
        """With a box on every frame on which it is present, for formats where gaps are holes."""
        spans = self.sampling.held_spans([seen.frame for seen in entity.boxes])
        if sum(last - first + 1 for first, last in spans) == len(entity.boxes):
            return entity
        note = "which boxes were given: those between the frames of a sparse track are filled in"
        self.left_out += [note] * (note not in self.left_out)
        boxes = tuple(
            FrameBox(frame=frame, box=entity.box_at(frame) or entity.box_near(frame))
            for first, last in spans
            for frame in range(first, last + 1)
        )
        return entity.model_copy(update={"boxes": boxes})

    def spare_frames(self, entity: Entity, keys: Iterable[int] = ()) -> set[int]:
        """Those that need no key, for a tool that fills in. The file's own boxes keep theirs."""
        own = (seen.frame for seen in self.lineage.trace(entity) if seen.origin)
        return self.thinning.spare_frames(entity, {*own, *keys})

    def omit_exact_boxes(self) -> None:
        loosened = self.thinning.loosened
        most = max(loosened.values(), default=0)
        self.omit(f"the exact boxes between keys (an edge may be {most:g}% off) of", loosened)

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
        becoming = (f"{key} becomes {numbers[key]}" for key in renamed)
        self.omit("only the names of ids, since this format numbers its objects", becoming)
        return numbers


def masks_apart(graph: SceneGraph) -> tuple[SceneGraph, dict[Place, Mask]]:
    masks = {(e.id, s.frame): s.mask for e in graph.entities for s in e.boxes if s.mask}
    masked = {entity for entity, _ in masks}
    entities = tuple(
        e.model_copy(update={"boxes": tuple(FrameBox(frame=s.frame, box=s.box) for s in e.boxes)})
        if e.id in masked
        else e
        for e in graph.entities
    )
    return graph.model_copy(update={"entities": entities}), masks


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


def has_keys(document: Any, *keys: str) -> bool:
    return isinstance(document, dict) and all(key in document for key in keys)


def json_bytes(document: Any) -> bytes:
    # In ASCII, because the data sets' own loaders open files in the system's encoding.
    return json.dumps(document).encode()
