"""Session: the one door to a video's memory, for the command line, the page and scripts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self
from uuid import uuid4

from ..backends.asker import Asker, Progress
from ..backends.protocols import Models
from ..formats.options import ExportOptions
from ..graph_flow.edit_operations import losses_of, parse_edit
from ..graph_flow.edits import Answer, Edit, Merge, Verify
from ..graph_flow.nodes import Nodes, open_copy, silent
from ..graph_flow.settings import Settings
from ..memory.answering import Recollection, Seconds
from ..memory.errors import InputError
from ..memory.operations import Configure
from ..memory.record import Json
from ..storage.store import SessionRow, Store
from ..video.working_copy import WorkingCopy
from .asking import ask
from .conflicts import Seen, check_edit
from .export import Export, export
from .runner import Runner, WritesFor
from .segmenting.methods import SegmentingMethods
from .status import Status
from .stored_session import StoredSession, StoreLike
from .teaching.follow_up import FollowUp


class Session(StoredSession, SegmentingMethods):
    """A stored session. Any number of these, in any number of processes, may be open at once."""

    def __init__(
        self,
        id: str | SessionRow,
        store: StoreLike = None,
        *,
        progress: Progress = silent,
        models: Models | None = None,
    ) -> None:
        super().__init__(id, store)
        self._nodes = Nodes(self.store, progress, models)
        self._runner = Runner(self.id, self._nodes, self._reader)
        self._follow_up = FollowUp(progress, models)

    @classmethod
    def create(
        cls,
        video: str | Path,
        *,
        graph: str | Path | None = None,
        settings: Settings | None = None,
        store: StoreLike = None,
        progress: Progress = silent,
        models: Models | None = None,
    ) -> Self:
        """Make a session without running it. `resume` then does the work."""
        store, id = Store.at(store), str(uuid4())
        request = {
            "video": str(Path(video).expanduser().absolute()),
            "graph": str(Path(graph).expanduser().absolute()) if graph else None,
            "settings": (settings or Settings()).to_json(),
        }
        store.register(id, request)
        return cls(id, store, progress=progress, models=models)

    @classmethod
    def all(cls, store: StoreLike = None) -> list[Self]:
        """The newest first."""
        store = Store.at(store)
        return [cls(row, store) for row in store.sessions()]

    def run(self) -> Status:
        """Build and verify a new session. If its input is refused, no session is left behind."""
        try:
            return self.resume()
        except InputError:
            if not self.memory.opened:
                self.delete()
            raise

    def resume(self, *, supervisor: str | None = None) -> Status:
        """Let the agents finish whatever is left for them, also after a roll-back to the start."""
        self.reschedule(supervisor=supervisor)
        return self.work()

    def reschedule(self, *, supervisor: str | None = None) -> None:
        """If a roll-back has left nothing settled, make every claim due again."""
        if (summary := self.summary()).set_back and summary.claims["unverified"]:
            self.record(Verify(), supervisor=supervisor)

    def work(self) -> Status:
        """Let the agents do what is due, and no more."""
        self._runner.work()
        self._follow_up(self)
        return self.status()

    def hear(self, writes_for: WritesFor) -> bool:
        """Take in what the store has learnt. Gives whether anything changed."""
        with self.store.lock(self.id, "write"):
            if writes := writes_for(*self.latest()):
                self._runner.write(writes)
        if writes and self.summary().unfinished:
            self._runner.work()
        return bool(writes)

    @property
    def settings(self) -> Settings:
        if (memory := self.memory).opened:
            return Settings.checked(memory.header.settings)
        return Settings.checked(self.store.find(self.id).request["settings"])

    def configure(self, settings: Settings, *, supervisor: str | None = None) -> None:
        """Use other settings from now on. What differs is logged."""
        old, new = self.settings.to_json(), settings.to_json()
        if not self.memory.opened:
            self.store.register(self.id, {"settings": new})
        elif changes := {name: value for name, value in new.items() if value != old[name]}:
            self.apply(Configure(settings=changes), supervisor=supervisor, wait=False)

    def losses_of(self, merge: Merge) -> list[str]:
        """The decisions and boxes that a merge would drop, in words."""
        return losses_of(self.memory, merge)

    def ask(
        self,
        question: str,
        options: Sequence[str] = (),
        *,
        between: Seconds | None = None,
        use_model: bool = True,
    ) -> Recollection:
        """Answer from the memory as it now stands, with the claims that say so.

        With `options` the answer is one of them. `between` are the seconds that it is about.
        """

        def asker() -> Asker | None:
            return self.asker("global_audit") if use_model else None

        return ask(self._opened_memory(), asker, question, options, between)

    def working_copy(self) -> WorkingCopy:
        return open_copy(self.store.working_copy(self.id), self._opened_memory().footage)

    def asker(self, role: str) -> Asker | None:
        """An agent's models, for questions that are no part of the session and are not counted."""
        return self._nodes.asker(self.id, role, self._opened_memory(), lambda usage: None)

    def answer(self, question: str, value: str, *, supervisor: str | None = None) -> Status:
        return self.apply(Answer(question=question, value=value), supervisor=supervisor)

    def apply(
        self, edit: Edit | Json, *, supervisor: str | None = None, wait: bool = True
    ) -> Status:
        """Store a person's edit, then re-verify what depends on it.

        Without `wait` it returns once the edit is on disk, and leaves the rest to `resume`.
        """
        self.record(edit, supervisor=supervisor)
        return self.work_after_edit() if wait else self.status()

    def work_after_edit(self) -> Status:
        """A run that is still building the video takes the edit up, and is not waited for."""
        building = not self.memory.built and self.store.is_working(self.id)
        return self.status() if building else self.work()

    def record(
        self, edit: Edit | Json, *, supervisor: str | None = None, seen: Seen | None = None
    ) -> int:
        """Only store an edit, and give its revision.

        With `seen`, raises ConflictError if what it touches has changed unseen.
        """
        edit = parse_edit(edit)
        with self.store.lock(self.id, "write"):
            memory = self.memory
            check_edit(memory, edit, seen or Seen(revision=memory.revision))
            self._runner.commit(edit.to_json() | {"supervisor": supervisor})
            return memory.revision + 1

    def export(self, format: str = "json", **options: object) -> Export:
        """`options` are the flags of the command, as in `step=5`."""
        chosen, copy_path = ExportOptions.checked(options), self.store.working_copy(self.id)
        return export(self.memory, copy_path, format, True, chosen, self._nodes.progress)

    def delete(self) -> None:
        self.store.delete(self.id)
