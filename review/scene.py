"""The whole memory, in the shape in which the page draws it."""

from itertools import takewhile

from ..memory.claims import Claim, Sighted, Status
from ..memory.footage import Segment
from ..memory.kinds import SightedKind, kind_of
from ..memory.ontology import Ontology
from ..memory.questions import statement
from ..memory.record import Record
from ..memory.sampling import Sampling, Span, sampling_of
from ..memory.scene import FrameBox, Link
from ..memory.state import Memory
from .cards import corrected_through

DRAWN_TABLES = "entities", "relations", "claims"
DOUBT_FIRST: tuple[Status, ...] = ("escalated", "unverified", "accepted", "rejected")


class Film(Record):
    width: int
    height: int
    frames: int
    clock: tuple[tuple[int, float], ...]
    """[frame, seconds] wherever the frame rate changes. Time is linear in between."""
    samples: tuple[int, ...]
    """The frames that the working copy holds, which is what plays."""
    times: tuple[float, ...]
    """The seconds of each sample."""
    segments: tuple[Segment, ...]
    keyframes: tuple[int, ...]
    why_not_exact: str | None
    """Set if only the samples can be shown."""


class ClaimRow(Record):
    id: str
    type: str
    about: str
    name: str | None
    value: str
    statement: str
    status: Status
    locked: bool
    checking: bool
    subjects: tuple[str, ...]
    corrects: str | None
    """The claim that gets another value when this one is corrected."""
    frames: Span | None
    """For a claim about only some frames of its subjects' tracks."""
    sightings: tuple[Sighted, ...]


class EntityRow(Record):
    id: str
    label: str
    boxes: list[tuple[int, float, float, float, float]]
    """frame, x1, y1, x2, y2"""
    runs: list[Span]
    """The frames on which an export holds a box of it, given or filled in."""
    portrait: FrameBox | None
    status: Status
    """Of its existence or its label, whichever is more in doubt."""
    existence: str
    """The id of that claim."""


class Scene(Record):
    """What was rejected is here too, so that it can be brought back."""

    revision: int
    entities: tuple[EntityRow, ...]
    relations: tuple[Link, ...]
    claims: tuple[ClaimRow, ...]
    gone: dict[str, list[str]]
    """With `since`, the ids that are no longer among the entities, relations or claims."""


class Setting(Record):
    """What the page needs before it can show anything."""

    film: Film
    ontology: Ontology
    formats: tuple[str, ...]


def film_of(memory: Memory, why_not_exact: str | None) -> Film:
    footage = memory.footage
    times = tuple(map(footage.time_of, footage.samples))
    return Film(**dict(footage), times=times, why_not_exact=why_not_exact)


def scene_of(memory: Memory, with_boxes: bool = True, since: int = 0) -> Scene:
    """With `since`, only the rows that may differ from those of that revision."""
    changed, sampling = _changed_keys(memory, since), sampling_of(memory)
    claims = [claim for key, claim in memory.claims.items() if key in changed["claims"]]
    # An entity's row tells of its claims, and theirs tell of its label and existence.
    entities = changed["entities"].union(*map(memory.subjects_of, claims))
    return Scene(
        revision=memory.revision,
        entities=tuple(
            _entity_row(memory, key, sampling, with_boxes)
            for key in memory.entities
            if key in entities
        ),
        relations=tuple(
            link for key, link in memory.relations.items() if key in changed["relations"]
        ),
        claims=tuple(
            _claim_row(memory, claim)
            for claim in memory.claims.values()
            if claim.id in changed["claims"]
            or claim.about in changed["relations"]
            or not entities.isdisjoint(memory.subjects_of(claim))
        ),
        gone={table: sorted(keys - memory.stored[table].keys()) for table, keys in changed.items()},
    )


def _changed_keys(memory: Memory, since: int) -> dict[str, set[str]]:
    changed: dict[str, set[str]] = {t: set(() if since else memory.stored[t]) for t in DRAWN_TABLES}
    for entry in takewhile(lambda entry: 0 < since < entry["revision"], reversed(memory.entries)):
        for table, key, _, _ in entry["changes"]:
            changed.get(table, set()).add(key)
    return changed


def _entity_row(memory: Memory, key: str, sampling: Sampling, with_boxes: bool) -> EntityRow:
    boxes = memory.entities[key].boxes
    return EntityRow(
        id=key,
        label=memory.label_of(key),
        boxes=boxes.rows.tolist() if with_boxes else [],
        runs=sampling.held_spans(boxes.frames),
        portrait=boxes[len(boxes) // 2] if boxes else None,
        status=_status_of(memory, key),
        existence=memory.claim_of("exist", key).id,
    )


def _status_of(memory: Memory, entity: str) -> Status:
    existence, label = (memory.claim_of(kind, entity).status for kind in ("exist", "label"))
    return existence if existence == "rejected" else min(existence, label, key=DOUBT_FIRST.index)


def _claim_row(memory: Memory, claim: Claim) -> ClaimRow:
    return ClaimRow(
        id=claim.id,
        type=claim.type,
        about=claim.about,
        name=claim.name,
        value=claim.value,
        statement=statement(memory, claim),
        status=memory.status_of(claim),
        locked=claim.locked,
        checking=claim.due > 0 and not memory.is_retired(claim),
        subjects=memory.subjects_of(claim),
        corrects=corrected_through(memory, claim),
        frames=memory.frames_of(claim) if isinstance(kind_of(claim), SightedKind) else None,
        sightings=claim.sightings,
    )
