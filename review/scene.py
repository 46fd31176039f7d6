"""The whole memory, in the shape in which the page draws it."""

from ..memory.claims import ClaimType, Status
from ..memory.footage import Segment
from ..memory.ontology import Ontology
from ..memory.questions import statement
from ..memory.record import Record
from ..memory.scene import Link
from ..memory.state import Memory


class Film(Record):
    """The working copy, whose frames are the only ones that can be shown."""

    width: int
    height: int
    frames: int
    samples: tuple[int, ...]
    times: tuple[float, ...]
    """The seconds of each sample."""
    segments: tuple[Segment, ...]
    keyframes: tuple[int, ...]


class ClaimRow(Record):
    id: str
    type: ClaimType
    about: str
    name: str | None
    value: str
    statement: str
    status: Status
    locked: bool
    checking: bool


class EntityRow(Record):
    id: str
    label: str
    boxes: list[tuple[int, float, float, float, float]]
    """frame, x1, y1, x2, y2"""


class Scene(Record):
    """What was rejected is here too, so that it can be brought back."""

    revision: int
    entities: tuple[EntityRow, ...]
    relations: tuple[Link, ...]
    claims: tuple[ClaimRow, ...]


class Setting(Record):
    """What the page needs before it can show anything."""

    film: Film
    ontology: Ontology
    formats: tuple[str, ...]


def film_of(memory: Memory) -> Film:
    footage = memory.footage
    return Film(**dict(footage), times=tuple(map(footage.time_of, footage.samples)))


def scene_of(memory: Memory) -> Scene:
    return Scene(
        revision=memory.revision,
        entities=tuple(
            EntityRow(
                id=key,
                label=memory.label_of(key),
                boxes=[(seen.frame, *seen.box) for seen in track.boxes],
            )
            for key, track in memory.entities.items()
        ),
        relations=tuple(memory.relations.values()),
        claims=tuple(
            ClaimRow.model_validate(
                dict(claim)
                | {
                    "statement": statement(memory, claim),
                    "status": memory.status_of(claim),
                    "checking": claim.due > 0 and not memory.is_retired(claim),
                }
            )
            for claim in memory.claims.values()
        ),
    )
