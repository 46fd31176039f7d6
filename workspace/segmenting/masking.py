"""Masks for boxes that have none, and a mask corrected by clicks."""

from collections import defaultdict
from collections.abc import Sequence

from ...backends.segmenting import Point, Pointing
from ...memory.errors import ConflictError, InputError
from ...memory.geometry import hull
from ...memory.operations import SetMasks
from ...memory.operations.base import require_live_entity
from ...memory.projection import stands
from ...memory.record import Record
from ...memory.scene import FrameBox
from ...memory.state import Memory
from .job import Job


class Masked(Record):
    revision: int | None
    """None if no mask was made."""
    masks: int
    had_one: int = 0
    """Boxes that had a mask already, which stays."""
    nothing_found: int = 0
    edited_meanwhile: int = 0
    not_reached: int = 0
    """Because it was stopped."""

    @property
    def text(self) -> str:
        others = {
            "had a mask already": self.had_one,
            "showed no object": self.nothing_found,
            "were edited meanwhile": self.edited_meanwhile,
            "were not reached before it was stopped": self.not_reached,
        }
        told = (f"{count} box(es) {what}." for what, count in others.items() if count)
        return " ".join([f"Made {self.masks or 'no'} mask{'s' * (self.masks != 1)}.", *told])


class Masking:
    """Making one checks the request, `run` takes the time, and `edit` gives what is to be kept."""

    def __init__(self, job: Job, entities: Sequence[str], span: tuple[int, int], step: int) -> None:
        self._job, memory = job, job.memory
        if step < 1:
            raise InputError(f"the step is {step}, and must be 1 or more")
        for key in entities:
            require_live_entity(memory, key)
        self._wanted: dict[int, list[tuple[str, FrameBox]]] = defaultdict(list)
        self._made: list[tuple[str, FrameBox]] = []
        self._had_one = self._looked_at = self._kept = 0
        for key in dict.fromkeys(entities) or (k for k in memory.entities if stands(memory, k)):
            boxes = memory.entities[key].boxes_between(*span)
            for seen in (seen for seen in boxes if seen.frame % step == 0):
                if seen.frame in boxes.masks:
                    self._had_one += 1
                else:
                    self._wanted[seen.frame].append((key, seen))
        self._total = sum(map(len, self._wanted.values()))
        if not (self._total or self._had_one):
            every = f" whose number is a multiple of {step}" * (step > 1)
            raise InputError(f"there is no box on a frame from {span[0]} to {span[1]}{every}")
        between_samples = self._wanted.keys() - set(memory.footage.samples)
        if between_samples and (why := job.copy.why_not_exact()):
            raise InputError(f"frame {min(between_samples)} cannot be read. {why}")

    def run(self) -> None:
        job = self._job
        job.progress("making masks", 0, self._total)
        for frame, picture in job.copy.exact_frames(sorted(self._wanted)):
            for key, seen in self._wanted[frame]:
                if job.stop.is_set():
                    return
                if mask := job.segmenter.outline(picture, Pointing(seen.box)):
                    self._made.append((key, seen.model_copy(update={"mask": mask})))
                self._looked_at += 1
                job.progress("making masks", self._looked_at, self._total)

    def edit(self, memory: Memory) -> SetMasks | None:
        """For the memory as it is now: a box that has moved, or has got a mask, is left alone."""
        boxes: dict[str, list[FrameBox]] = defaultdict(list)
        for key, seen in self._made:
            if key in memory.entities and stands(memory, key):
                track = memory.entities[key]
                if track.box_at(seen.frame) == seen.box and seen.frame not in track.boxes.masks:
                    boxes[key].append(seen)
        self._kept = sum(map(len, boxes.values()))
        by_entity = {key: tuple(own) for key, own in boxes.items()}
        return SetMasks(boxes=by_entity, model=self._job.segmenter.name) if boxes else None

    def outcome(self, revision: int | None) -> Masked:
        return Masked(
            revision=revision,
            masks=self._kept,
            had_one=self._had_one,
            nothing_found=self._looked_at - len(self._made),
            edited_meanwhile=len(self._made) - self._kept,
            not_reached=self._total - self._looked_at,
        )


def clicked(
    job: Job, entity: str | None, frame: int, inside: tuple[Point, ...], outside: tuple[Point, ...]
) -> FrameBox:
    """The mask that these clicks lead to, with its box. Without an entity, of a new object."""
    job.require_frame(frame)
    if not (old := _box_with_mask(job.memory, entity, frame)):
        mask = job.outline(frame, Pointing(None, inside, outside))
        return FrameBox(frame=frame, box=mask.bounds, mask=mask)
    if not (inside or outside):
        return old.model_copy(update={"mask": old.mask or job.outline(frame, Pointing(old.box))})
    # A box tells the model to stay inside it, so it must hold the clicks.
    room = hull([old.box, *((*point, *point) for point in inside)])
    mask = job.outline(frame, Pointing(room, inside, outside, old.mask))
    # A box that was not drawn around what shows, as on a half-hidden person, only ever grows.
    tight = old.mask and old.mask.fits(old.box)
    return FrameBox(
        frame=frame, box=mask.bounds if tight else hull([old.box, mask.bounds]), mask=mask
    )


def correction(job: Job, entity: str, seen: FrameBox, memory: Memory) -> SetMasks:
    was, now = (_box_with_mask(m, entity, seen.frame) for m in (job.memory, memory))
    if was != now:
        raise ConflictError(f"{entity} was changed on frame {seen.frame} meanwhile")
    return SetMasks(boxes={entity: (seen,)}, clicked=True, model=job.segmenter.name)


def _box_with_mask(memory: Memory, entity: str | None, frame: int) -> FrameBox | None:
    if entity is None:
        return None
    require_live_entity(memory, entity)
    return next(memory.entities[entity].boxes_between(frame, frame).with_masks(), None)
