"""Objects that are not there, to seed into ground truth whose labels are complete."""

from collections.abc import Iterator, Sequence
from random import Random

from ..memory.geometry import Box, covered, rounded, size
from ..memory.ontology import Ontology
from ..memory.scene import Entity, FrameBox
from .cases import Case

TWIN_RATE = 0.1
PLACES_TRIED = 30
STRANGER_SIDES = (0.1, 0.25)
"""The least and the most of the picture's width and height that a stranger's box takes."""


def twins(case: Case, random: Random) -> Iterator[Entity]:
    """For every tenth object, another like it, where nothing is."""
    if not case.takes_phantoms:
        return
    for model in case.truth.entities:
        if random.random() >= TWIN_RATE:
            continue
        seen = model.boxes[len(model.boxes) // 2]
        if box := _empty_place(case, case.truth.entities, seen.frame, size(seen.box), random):
            boxes = (FrameBox(frame=seen.frame, box=box),)
            yield Entity(id=f"{model.id}-twin", label=model.label, boxes=boxes)


def stranger(case: Case, ontology: Ontology, random: Random) -> Entity | None:
    """An object of a kind that the case lacks, with a box if there is room for one.

    Half are easily taken for something that is there, as a model's own inventions are.
    """
    if not case.takes_phantoms:
        return None
    everything = (*case.truth.entities, *case.other_sizes)
    present = {word for entity in everything for word in ontology.words_for(entity.label)}
    absent = [label for label in ontology.labels if present.isdisjoint(ontology.words_for(label))]
    near = {label for entity in everything for label in ontology.group_of(entity.label)}
    similar = [label for label in absent if label in near]
    if not absent:
        return None
    label = random.choice(similar if random.random() < 0.5 and similar else absent)
    video, frame = case.truth.video, case.truth.entities[0].boxes[0].frame
    across, down = (
        (side or 0) * random.uniform(*STRANGER_SIDES) for side in (video.width, video.height)
    )
    box = _empty_place(case, everything, frame, (across, down), random)
    boxes = (FrameBox(frame=frame, box=box),) if box else ()
    return Entity(id="stranger", label=label, boxes=boxes)


def _empty_place(
    case: Case, entities: Sequence[Entity], frame: int, sides: tuple[float, float], random: Random
) -> Box | None:
    (across, down), video = sides, case.truth.video
    taken = [entity.box_near(frame) for entity in entities if entity.boxes]
    for _ in range(PLACES_TRIED):
        x = random.uniform(0, (video.width or 0) - across)
        y = random.uniform(0, (video.height or 0) - down)
        box = rounded((x, y, x + across, y + down))
        if all(max(covered(box, other), covered(other, box)) < 0.1 for other in taken):
            return box
    return None
