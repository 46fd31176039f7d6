"""From one box or click to the edit that gives an object its track."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Literal

from ...backends.segmenting import Examples, Pointing
from ...graph_flow.edit_operations import operations_for
from ...memory.boxes import StoredTrack
from ...memory.errors import ConflictError, InputError
from ...memory.geometry import Box
from ...memory.masks import Mask
from ...memory.operations import AddEntity, Follow
from ...memory.operations.base import require_live_entity
from ...memory.operations.structure import in_picture
from ...memory.placed_by_people import boxes_set_by_people
from ...memory.record import Record
from ...memory.sampling import sampling_of
from ...memory.scene import FrameBox
from ...memory.state import Memory
from .job import Job
from .leg import Leg, Why, keep_the_better, walk

ENDINGS: dict[Why, str] = {
    "limit": "it went as far as frame {}",
    "cut": "the shot ends at frame {}",
    "lost": "it lost the object beyond frame {}",
    "person": "it ends at frame {}, next to a box that a person set",
    "agrees": "beyond frame {} the track was right already",
    "strayed": "beyond frame {} it went over to another object, so the track was left as it was",
    "stopped": "it was stopped at frame {}",
    "edited": "beyond frame {} the track was edited meanwhile",
}


class Ending(Record):
    direction: Literal["backwards", "forwards"]
    frame: int
    """The last that has its box."""
    why: Why
    hidden: int
    """Frames on the way on which the object was not seen."""

    @property
    def text(self) -> str:
        gaps = f", and did not see it on {self.hidden} frame(s) before" if self.hidden else ""
        return f"{self.direction.capitalize()}, {ENDINGS[self.why].format(self.frame)}{gaps}."


class Followed(Record):
    entity: str
    revision: int | None
    """None if there was nothing to change."""
    boxes: int
    endings: tuple[Ending, ...]

    @property
    def text(self) -> str:
        count = f"{self.boxes or 'no'} box{'es' * (self.boxes != 1)}"
        return " ".join([f"Gave {self.entity} {count}.", *(end.text for end in self.endings)])


class Following:
    """Making one checks the request, `run` takes the time, and `edit` gives what is to be kept."""

    def __init__(
        self, job: Job, wanted: Follow, frame: int | None, pointing: Pointing, span: tuple[int, int]
    ) -> None:
        self._job, memory = job, job.memory
        if (wanted.entity is None) == (wanted.label is None):
            raise InputError("give an entity to follow, or else a label for a new one")
        if wanted.entity is not None:
            require_live_entity(memory, wanted.entity)
        else:
            adding = operations_for(memory, AddEntity(label=wanted.label or "", new=wanted.new))[0]
            assert isinstance(adding, AddEntity)
            wanted = wanted.model_copy(update={"label": adding.label})
        self._track = memory.entities[wanted.entity] if wanted.entity else None
        self._masks: dict[int, Mask] = {}
        self._corrects, self._pointing = frame is not None, pointing
        if frame is None:
            starts = self._ends_of_track(pointing)
        else:
            starts = [self._start_on(frame, pointing)] * 2
            # A box that is carried on is the person's from then on, whoever drew it.
            wanted = wanted.model_copy(update={"given": starts[0]})
        if outside := [
            s.frame for s in starts if self._corrects and not span[0] <= s.frame <= span[1]
        ]:
            raise InputError(f"frame {outside[0]} is not among frames {span[0]} to {span[1]}")
        self._wanted = wanted.model_copy(update={"model": job.segmenter.name})
        self._legs = [self._leg(starts[0], -1, span[0]), self._leg(starts[1], 1, span[1])]

    def _ends_of_track(self, pointing: Pointing) -> list[FrameBox]:
        if pointing != Pointing() or not self._track:
            raise InputError("give the frame that the box or the point is on")
        if not self._track.boxes:
            raise InputError(f"{self._track.id} has no box yet: give a frame, and a box or a point")
        return [self._track.boxes[0], self._track.boxes[-1]]

    def _start_on(self, frame: int, pointing: Pointing) -> FrameBox:
        self._job.require_frame(frame)
        if pointing.box:
            start = in_picture(self._job.memory, frame, pointing.box)
            self._masks[frame] = self._job.outline(frame, replace(pointing, box=start.box))
            return start
        if pointing != Pointing() or not self._track:
            self._masks[frame] = self._job.outline(frame, pointing)
            return FrameBox(frame=frame, box=self._masks[frame].bounds)
        if not (box := self._given(frame)):
            raise InputError(f"{self._track.id} has no box on frame {frame}: give a box or a point")
        return FrameBox(frame=frame, box=box)

    def _given(self, frame: int) -> Box | None:
        """The track's box there, also between two boxes of a sparse track."""
        if not (track := self._track) or (box := track.box_at(frame)):
            return box if track else None
        at = track.count_before(frame)
        around = [seen.frame for seen in track.boxes[max(at - 1, 0) : at + 1]]
        bridged = len(around) == 2 and sampling_of(self._job.memory).bridges(*around)
        return track.box_near(frame) if bridged else None

    def _leg(self, start: FrameBox, direction: Literal[-1, 1], limit: int) -> Leg:
        last = (max if direction > 0 else min)(limit, start.frame)
        leg, footage = Leg(start, direction, last, "limit"), self._job.memory.footage
        shot = footage.segment_of(start.frame).shot
        for segment in (s for s in footage.segments if s.shot != shot):
            leg.end_before(segment.start if direction > 0 else segment.end, "cut")
        for seen in self._set_by_people:
            leg.end_before(seen.frame, "person")
        return leg

    @cached_property
    def _set_by_people(self) -> list[FrameBox]:
        track = self._track
        placed = sorted(boxes_set_by_people(self._job.memory)) if track else []
        return [FrameBox(frame=f, box=box) for f, box in placed if track and track.box_at(f) == box]

    def _examples(self, start: FrameBox) -> Examples:
        """The nearest box that a person set comes first, and says which object is meant."""
        others = [seen for seen in self._set_by_people if seen.frame != start.frame]
        copy, examples = self._job.copy, []
        if others and not copy.why_not_exact():
            nearest = min(others, key=lambda seen: abs(seen.frame - start.frame))
            with suppress(InputError):  # The segmenter sees nothing in that box.
                examples.append((copy.exact_frame(nearest.frame), self._mask_of(nearest)))
        return [*examples, (copy.exact_frame(start.frame), self._mask_of(start))]

    def run(self) -> None:
        job, done = self._job, 0
        total = sum(abs(leg.last - leg.start.frame) for leg in self._legs)
        task = f"following {self._wanted.entity or self._wanted.label}"
        # Forwards first: that is the half that someone who stops it early most likely wants.
        for leg in reversed(self._legs):
            reached, length = leg.start.frame, abs(leg.last - leg.start.frame)
            job.progress(task, done, total)
            if length and not job.stop.is_set():
                examples = self._examples(leg.start)
                for reached in walk(leg, job.segmenter.follower(examples), job.copy, self._given):
                    job.progress(task, done + abs(reached - leg.start.frame), total)
                    if job.stop.is_set():
                        break
                if earlier := examples[:-1]:
                    witness = partial(job.segmenter.follower, earlier)
                    keep_the_better(leg, witness, job.copy, self._given)
            if job.stop.is_set():
                leg.end_before(reached + leg.direction, "stopped")
            done += length
        job.progress(task, total, total)

    def _mask_of(self, start: FrameBox) -> Mask:
        if start.frame not in self._masks:
            own = self._track.boxes_between(start.frame, start.frame).masks if self._track else {}
            self._masks[start.frame] = own.get(start.frame) or self._job.outline(
                start.frame, Pointing(start.box)
            )
        return self._masks[start.frame]

    def edit(self, memory: Memory) -> Follow | None:
        """For the memory as it is now. Whatever was changed meanwhile stands."""
        if self._track:
            for frame in _changed_frames(self._track, memory):
                if any(frame == leg.start.frame for leg in self._legs):
                    raise ConflictError(
                        f"the box of {self._track.id} on frame {frame} was changed meanwhile"
                    )
                for leg in self._legs:
                    leg.end_before(frame, "edited")
        found = sorted((self._legs[0].boxes() | self._legs[1].boxes()).items())
        given = self._wanted.given
        if not found and (
            not given or (self._track and self._track.box_at(given.frame) == given.box)
        ):
            return None
        boxes = tuple(FrameBox(frame=frame, box=box) for frame, box in found)
        reason = " ".join(ending.text for ending in self.endings())
        return self._wanted.model_copy(update={"boxes": boxes, "reason": reason})

    def endings(self) -> tuple[Ending, ...]:
        return tuple(_ending(leg) for leg in self._legs if _worth_telling(leg))


def _worth_telling(leg: Leg) -> bool:
    return leg.last != leg.start.frame or leg.why != "limit"


def _ending(leg: Leg) -> Ending:
    frames = [leg.start.frame, *leg.boxes()]
    last = (max if leg.direction > 0 else min)(frames)
    return Ending(
        direction="forwards" if leg.direction > 0 else "backwards",
        frame=last,
        why=leg.why,
        hidden=abs(last - leg.start.frame) + 1 - len(frames),
    )


def _changed_frames(track: StoredTrack, memory: Memory) -> Sequence[int]:
    if track.id not in memory.entities or memory.claim_of("exist", track.id).status == "rejected":
        raise ConflictError(f"{track.id} was rejected, merged or taken back meanwhile")
    old, new = (set(map(tuple, t.boxes.rows.tolist())) for t in (track, memory.entities[track.id]))
    return sorted({int(row[0]) for row in old ^ new})
