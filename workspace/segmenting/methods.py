"""The methods of a Session that use a segmenter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Event
from typing import TypeVar

from pydantic import FiniteFloat, TypeAdapter, ValidationError

from ...backends.asker import Progress
from ...backends.segmenting import Point, Pointing
from ...graph_flow.edits import Edit
from ...graph_flow.nodes import Nodes
from ...graph_flow.segmenter import segmenter_for
from ...graph_flow.settings import Settings
from ...memory.errors import ConflictError, InputError, first_problem
from ...memory.operations import Follow, SetMasks
from ...memory.record import Json
from ...memory.scene import FrameBox
from ...memory.state import Memory
from ...video.working_copy import WorkingCopy
from ..conflicts import Seen
from ..status import Status
from .following import Followed, Following
from .job import Job
from .masking import Masked, Masking, clicked, correction

Numbers = Sequence[float]
E = TypeVar("E", Follow, SetMasks)

_BOX = TypeAdapter(tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat])
_POINTS = TypeAdapter(tuple[Point, ...])


class SegmentingMethods(ABC):
    """Each stores one edit. With `stop` set, it ends early and keeps what it has."""

    _nodes: Nodes

    @property
    @abstractmethod
    def memory(self) -> Memory: ...

    @property
    @abstractmethod
    def settings(self) -> Settings: ...

    @abstractmethod
    def working_copy(self) -> WorkingCopy: ...

    @abstractmethod
    def work(self) -> Status: ...

    @abstractmethod
    def record(
        self, edit: Edit | Json, *, supervisor: str | None = None, seen: Seen | None = None
    ) -> int: ...

    def follow(
        self,
        entity: str | None = None,
        *,
        label: str | None = None,
        new: bool = False,
        frame: int | None = None,
        box: Numbers | None = None,
        inside: Sequence[Numbers] = (),
        outside: Sequence[Numbers] = (),
        start: int | None = None,
        end: int | None = None,
        supervisor: str | None = None,
        stop: Event | None = None,
        progress: Progress | None = None,
        wait: bool = True,
    ) -> Followed:
        """Follow an entity, or a new object with a `label`, from a box or points on one frame.

        With only a frame, it starts from the entity's box there, and with none, from both ends of
        its track. Without `wait`, what the agents must check again is left to `resume`.
        """
        job = self._job(stop, progress)
        wanted = Follow(entity=entity, label=label, new=new)
        pointing = _pointing(box, inside, outside)
        following = Following(job, wanted, frame, pointing, job.span(start, end))
        following.run()
        edit, revision = self._keep(following.edit, supervisor)
        if entity is None:
            changes = (
                c for e in self.memory.entries if e["revision"] == revision for c in e["changes"]
            )
            entity = next(key for table, key, *_ in changes if table == "entities")
        if wait and edit:
            self.work()
        boxes = len(edit.boxes) + bool(edit.given) if edit else 0
        return Followed(entity=entity, revision=revision, boxes=boxes, endings=following.endings())

    def add_masks(
        self,
        *entities: str,
        start: int | None = None,
        end: int | None = None,
        step: int = 1,
        supervisor: str | None = None,
        stop: Event | None = None,
        progress: Progress | None = None,
    ) -> Masked:
        """Give a mask to each box that has none: of these entities, or else of all."""
        job = self._job(stop, progress)
        masking = Masking(job, entities, job.span(start, end), step)
        masking.run()
        return masking.outcome(self._keep(masking.edit, supervisor)[1])

    def outline(
        self,
        entity: str | None,
        frame: int,
        *,
        inside: Sequence[Numbers] = (),
        outside: Sequence[Numbers] = (),
    ) -> FrameBox:
        """What `correct_mask` would keep, or without an entity what `follow` would start from."""
        pointing = _pointing(None, inside, outside)
        return clicked(self._job(), entity, frame, pointing.inside, pointing.outside)

    def correct_mask(
        self,
        entity: str,
        frame: int,
        *,
        inside: Sequence[Numbers] = (),
        outside: Sequence[Numbers] = (),
        supervisor: str | None = None,
        wait: bool = True,
    ) -> Masked:
        """Correct an entity's mask on one frame by points on the object, and points beside it."""
        job, pointing = self._job(), _pointing(None, inside, outside)
        seen = clicked(job, entity, frame, pointing.inside, pointing.outside)
        _, revision = self._keep(lambda now: correction(job, entity, seen, now), supervisor)
        if wait:
            self.work()
        return Masked(revision=revision, masks=1)

    def _job(self, stop: Event | None = None, progress: Progress | None = None) -> Job:
        if not (memory := self.memory).built:
            raise InputError("the memory is still being built: wait, or resume the session")
        nodes = self._nodes
        segmenter = segmenter_for(self.settings, nodes.store, nodes.models)
        return Job(
            memory, self.working_copy(), segmenter, progress or nodes.progress, stop or Event()
        )

    def _keep(
        self, edit_for: Callable[[Memory], E | None], supervisor: str | None
    ) -> tuple[E | None, int | None]:
        """The edit and its revision. It is made anew if another came in between."""
        while edit := edit_for(memory := self.memory):
            with suppress(ConflictError):
                seen = Seen(revision=memory.revision)
                return edit, self.record(edit, supervisor=supervisor, seen=seen)
        return None, None


def _pointing(
    box: Numbers | None, inside: Sequence[Numbers], outside: Sequence[Numbers]
) -> Pointing:
    try:
        corners = None if box is None else _BOX.validate_python(box)
        return Pointing(corners, _POINTS.validate_python(inside), _POINTS.validate_python(outside))
    except ValidationError as error:
        problem = first_problem(error)
        raise InputError(
            f"a box is x1, y1, x2, y2, and points are a list of x, y: {problem}"
        ) from None
