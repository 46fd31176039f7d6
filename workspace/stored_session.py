"""What can be read of a session. It loads no agent and no video code, so it starts quickly."""

from pathlib import Path

from ..memory.errors import InputError
from ..memory.operations.identity import losses_in
from ..memory.projection import scene_graph
from ..memory.provenance import LogEntry
from ..memory.questions import Question, question_for, queue
from ..memory.scene import SceneGraph
from ..memory.state import Memory
from ..storage.spending import spent_by
from ..storage.store import SessionRow, Store
from .history import Step, step_at, steps, steps_undone_by, undoable_step
from .quotes import Quotes
from .reader import Reader
from .status import Status, status_of
from .successors import successors_of
from .summaries import Summary

StoreLike = Store | str | Path | None


class StoredSession:
    def __init__(self, id: str | SessionRow, store: StoreLike = None) -> None:
        self.store = Store.at(store)
        self.id = (self.store.find(id) if isinstance(id, str) else id).id
        self._reader = Reader(self.store, self.id)

    @property
    def memory(self) -> Memory:
        return self.latest()[1]

    def latest(self) -> tuple[str | None, Memory]:
        """The memory, with the checkpoint that holds it."""
        return self._reader.latest()

    @property
    def source(self) -> Path:
        """Where the video was when the session began. It may have moved since."""
        return Path(self.store.find(self.id).request["video"])

    def status(self) -> Status:
        # Asked first: a run that ends meanwhile must not be taken for one that died.
        queued = bool(self.store.database.queued([self.id]))
        working = self.store.is_working(self.id)
        row, summary = self.store.find(self.id), self.summary()
        successor = successors_of(self.store, [self.id]).get(self.id)
        usage, spent = self.store.usage(self.id), spent_by(self.store.database, [self.id])[self.id]
        return status_of(row, summary, usage, spent, working, queued, successor)

    def summary(self) -> Summary:
        return self._reader.summary()

    def graph(self) -> SceneGraph:
        return scene_graph(self.memory)

    def questions(self) -> list[Question]:
        """The open questions, most useful first."""
        memory = self.memory
        return [question_for(memory, claim) for claim in queue(memory)]

    def log(self, claim: str | None = None) -> list[LogEntry]:
        memory = self.memory
        entries = memory.log(claim)
        if claim is not None and not entries:
            memory.claims.named(claim)
        return entries

    def history(
        self,
        limit: int = 50,
        before: int | None = None,
        claim: str | None = None,
        decisions_only: bool = False,
    ) -> list[Step]:
        """The log in words, the newest revision first."""
        return steps(self.memory, limit, before, claim, decisions_only)

    def step(self, revision: int) -> Step:
        return step_at(self.memory, revision)

    def undoable(self) -> Step | None:
        """What an undo would take back."""
        return undoable_step(self.memory)

    def undone_by(self, revision: int) -> list[Step]:
        """The people's edits that this revision took back, the newest first."""
        return steps_undone_by(self.memory, revision)

    def quotes(self) -> Quotes:
        return Quotes(self.memory)

    def lost_in(self, revision: int) -> list[str]:
        """What the merges of this revision dropped, be they edits or an answer's repair."""
        own = (entry for entry in self.memory.entries if entry["revision"] == revision)
        return [loss for entry in own for loss in losses_in(entry)]

    def _opened_memory(self) -> Memory:
        if not (memory := self.memory).opened:
            raise InputError("the session has not read its video yet: resume it first")
        return memory
