"""Workspace: all the sessions of one store."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..backends.asker import Progress
from ..backends.protocols import Models
from ..formats.annotations import parsing_once
from ..formats.options import ExportOptions
from ..graph_flow.nodes import silent
from ..graph_flow.settings import Settings
from ..storage.store import SessionRow, Store
from . import loans, refusals
from .background import Background
from .batch import Batch
from .dataset.data_set import DataSet
from .estimate import Forecast, forecast
from .export_many import ManyExports
from .listing import VideoNames, matching, statuses
from .loans import Asked
from .one_queue import OneQueue, OpenQuestions
from .refusals import Refusal
from .search import Hits, search
from .session import Session
from .status import Status
from .stored_session import StoreLike
from .successors import successors_of
from .teaching.teaching import Teaching

if TYPE_CHECKING:
    from .worker import Worker

OPEN_SESSIONS = 56
"""Enough for the grid's page and the next, which may each show 24 videos."""


class Workspace:
    """Any number of these, in any number of processes, may be open on one store."""

    def __init__(
        self,
        store: StoreLike = None,
        *,
        cache: Path | None = None,
        progress: Progress = silent,
        models: Models | None = None,
    ) -> None:
        self._store, self._progress, self._models = Store.at(store), progress, models
        if cache:
            self._store.cache = cache
        self.name, self.shared = self._store.database.name, self._store.shared
        self.folder, self.cache = self._store.folder, self._store.cache
        self.background = Background(self.session, self.statuses)
        self._kept_open = lru_cache(OPEN_SESSIONS)(self._open)
        self._names = VideoNames(self._store)
        self.teaching = Teaching(self._store, self.session, progress, models)
        self.teach = self.teaching.teach
        self.dataset = DataSet(self._store, self.session, self.names, self.background, progress)

    def create(
        self,
        video: str | Path,
        *,
        graph: str | Path | None = None,
        settings: Settings | None = None,
    ) -> Session:
        """Make a session without running it."""
        return self.session(
            Session.create(video, graph=graph, settings=settings, store=self._store).id
        )

    def forecast(
        self,
        video: str | Path,
        *,
        graph: str | Path | None = None,
        settings: Settings | None = None,
    ) -> Forecast:
        """A dry run: roughly what such a session would cost."""
        given = Path(video), Path(graph) if graph else None, settings or Settings()
        return forecast(*given, self._progress, self._models)

    def session(self, id: str) -> Session:
        """By its id or the start of it. Looked up each time: another process may delete it."""
        return self._kept_open(self._store.find(id).id)

    def _open(self, id: str) -> Session:
        return self._session_of(self._store.find(id))

    def _session_of(self, row: SessionRow) -> Session:
        progress = partial(self._note_progress, row.id)
        return Session(row, self._store, progress=progress, models=self._models)

    def _note_progress(self, id: str, task: str, done: float, total: float | None) -> None:
        self.background.note_progress(id, task, done, total)
        self._progress(task, done, total)

    def sessions(self, search: str = "", limit: int | None = None) -> list[Session]:
        """The newest first. `search` is a part of the video's name, or of the id."""
        rows = matching(self._store, search, limit)
        return [self._session_of(row) for row in rows]

    def statuses(self, search: str = "", limit: int | None = None) -> list[Status]:
        """Of the same sessions. It reads only the memories that have changed since last time."""
        busy = self.background.busy()
        found = statuses(self._store, matching(self._store, search, limit), self.session)
        return [self.background.corrected(status, busy) for status in found]

    def status(self, id: str) -> Status:
        busy = self.background.busy()
        return self.background.corrected(self.session(id).status(), busy)

    def names(self) -> dict[str, str]:
        """By session, its video's name, with as many folders as tell it from the others."""
        return self._names.by_session()

    def ask(self, question: str) -> Hits:
        """Search the memories of all sessions, but for those that a batch has superseded."""
        names = self.names()
        superseded = successors_of(self._store, list(names))
        videos = {id: name for id, name in names.items() if not superseded.get(id)}
        return search(videos, lambda id: self.session(id).memory, question, self._progress)

    def working_copy_path(self, id: str) -> Path:
        """It reads no memory, and closes no open session."""
        return self._store.working_copy(self._store.find(id).id)

    def queue(
        self,
        limit: int = 12,
        *,
        first: tuple[str, str] | None = None,
        skipped: Sequence[tuple[str, str]] = (),
        reviewer: str | None = None,
        session: str | None = None,
    ) -> OpenQuestions:
        """The most useful open questions of all sessions, or of one.

        `first` comes first if it is open, and `skipped` come last. A `reviewer` is lent them for a
        short time, and is given none that is lent to another.
        """
        only = session and self._store.find(session).id
        wanted, passed = Asked(*first) if first else None, [Asked(*asked) for asked in skipped]
        queue = OneQueue(self._store, self.session, only, wanted, passed, self.teaching)
        return queue.lend(reviewer, limit) if reviewer else queue.look(limit)

    def give_back(self, reviewer: str) -> None:
        """End a reviewer's loans before they lapse."""
        loans.give_back(self._store, reviewer)

    @contextmanager
    def batch(
        self,
        folder: str | Path,
        *,
        graphs: str | Path | None = None,
        settings: Settings | Mapping[str, Any] | None = None,
        config: Path | None = None,
    ) -> Iterator[Batch]:
        """Look at a folder's videos. A mapping of `settings` changes only those that it names."""
        changes = settings.to_json() if isinstance(settings, Settings) else settings or {}
        annotations = Path(graphs) if graphs else None
        with parsing_once():
            yield Batch(
                Path(folder),
                annotations,
                self._store,
                config,
                changes,
                self._progress,
                self._models,
            )

    def refusals(self) -> list[Refusal]:
        """The files that a batch could not take, and that no later one has taken."""
        return refusals.listed(self._store)

    def dismiss(self, file: str) -> None:
        """Take a file off that list."""
        refusals.forget(self._store, file)

    def worker(self, tell: Callable[[str], None]) -> "Worker":
        self._store.require_shared()
        from .worker import Worker  # It needs the `postgres` extra.

        return Worker(self._store, tell, self._models)

    def export(
        self, sessions: Sequence[str] | None = None, format: str = "json", **options: object
    ) -> ManyExports:
        """Of these sessions, or of all, the oldest first."""
        store = self._store
        rows = store.sessions()[::-1] if sessions is None else [store.find(id) for id in sessions]
        return ManyExports(store, rows, format, self._progress, ExportOptions.checked(options))
