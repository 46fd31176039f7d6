"""A folder of videos: one after another in this process, or queued for workers."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..backends.asker import Progress
from ..backends.protocols import Models
from ..formats.folders import survey
from ..formats.ontology_file import choose_ontology
from ..graph_flow.model_warnings import unfindable_labels
from ..graph_flow.models import check_usable
from ..graph_flow.nodes import silent
from ..graph_flow.settings import Settings
from ..graph_flow.settings_sources import change_settings, load_settings
from ..memory.errors import CostLimitError, InputError, printable
from ..memory.record import Record
from ..storage.database import StoreError, storable
from ..storage.store import SessionRow, Store
from . import refusals
from .batch_plan import Plan, Planner
from .estimate import Forecast, forecast
from .failures import Failures, explain
from .listing import statuses
from .session import Session
from .status import Status
from .successors import supersede
from .teaching.follow_up import pass_on_to_all
from .teaching.teaching import Teaching

POLL_SECONDS = 1.0

Action = Literal["started", "resumed", "skipped", "refused", "not_started"]


class Outcome(Record):
    """One file of a batch."""

    file: str
    graph: str | None
    action: Action
    state: Literal["running", "waiting", "done", "failed"]
    session: str | None
    status: Status | None
    error: str | None
    note: str | None


class Prospect(Record):
    """One file of a dry run."""

    file: str
    graph: str | None
    action: Action
    """What the batch would do."""
    session: str | None
    forecast: Forecast | None
    """Of the whole video, also where a part of it is done."""
    error: str | None
    note: str | None


@dataclass
class Entry:
    video: Path
    plan: Plan | None = None
    action: Action = "not_started"
    error: str | None = None
    note: str | None = None


def _portable(settings: Settings) -> Settings:
    """Another process, in another folder, may do the work."""
    if settings.ontology and (file := Path(settings.ontology).expanduser()).is_file():
        return settings.model_copy(update={"ontology": str(file.absolute())})
    return settings


class Batch:
    def __init__(
        self,
        folder: Path,
        graphs: Path | None,
        store: Store,
        config: Path | None,
        flags: Mapping[str, Any],
        progress: Progress = silent,
        models: Models | None = None,
    ) -> None:
        """Whatever would fail every file is refused here."""
        self._store, self._progress, self._changes = store, progress, (config, flags)
        self._models = models
        self._settings = _portable(load_settings(config, flags))
        ontology = choose_ontology(self._settings.ontology, None)
        if not graphs:
            unfindable_labels(self._settings, ontology, models)
        self._folder = folder.expanduser().absolute()
        self._graphs = graphs and graphs.expanduser().absolute()
        self._files = survey(
            self._folder, self._graphs, [store.folder, store.database.media], self._settings.fps
        )
        self._entries = list(self._plan())
        self.warnings = [storable(warning) for warning in self._files.warnings]
        self.stopped: str | None = None
        """Why some videos were not started."""

    def _plan(self) -> Iterator[Entry]:
        planner, videos = Planner(self._store), self._files.videos
        for done, video in enumerate(videos, 1):
            graphs = self._files.graphs.get(video, [])
            try:
                plan = planner.plan(video, graphs)
            except InputError as error:
                yield Entry(video, action="refused", error=explain(error))
            else:
                bare = "it has no annotations" if self._graphs and not graphs else None
                yield Entry(video, plan, note=plan.note or bare)
            self._progress("Looking at the files", done, len(videos))

    def _statuses(self) -> dict[str, Status]:
        ours = {entry.plan.session for entry in self._entries if entry.plan}
        rows = [row for row in self._store.sessions() if row.id in ours]
        return {status.session: status for status in statuses(self._store, rows, self._session)}

    def _to_do(self) -> list[tuple[Entry, Plan]]:
        """What failed before comes last, so that it cannot stop the batch at the same place."""
        before, found = self._statuses(), []
        for entry in self._entries:
            if plan := entry.plan:
                if plan.session in before and before[plan.session].state != "failed":
                    entry.action = "skipped"
                else:
                    found.append((entry, plan))
        return sorted(found, key=lambda pair: bool(pair[1].known and pair[1].known.error))

    def dry_run(self) -> list[Prospect]:
        """Reads each video that is not done. It asks no model, and changes no session."""
        to_do, forecasts = self._to_do(), {}
        for done, (entry, plan) in enumerate(to_do):
            self._progress("Videos", done, len(to_do))
            settings, graph = self._settings, plan.request.get("graph")
            entry.action = "started"
            try:
                if session := self._opened(plan):
                    settings = change_settings(session.settings, *self._changes)
                    entry.action = "resumed"
                forecasts[entry.video] = forecast(
                    entry.video, graph and Path(graph), settings, self._progress, self._models
                )
            except InputError as error:
                entry.action, entry.error = "refused", explain(error)
        return [
            Prospect(
                file=self._name(entry),
                graph=_graph_of(entry),
                action=entry.action,
                session=entry.plan.session if entry.plan and entry.plan.known else None,
                forecast=forecasts.get(entry.video),
                error=entry.error and _cause(entry, entry.error),
                note=entry.note,
            )
            for entry in self._entries
        ]

    def _begin(self) -> list[tuple[Entry, Plan]]:
        """Note what planning has found, in case the batch is stopped, and give what is to do."""
        if not self._store.database.read_only:
            errors = {e.video: _cause(e, e.error) for e in self._entries if e.error}
            refusals.replace_in(self._store, self._folder, errors)
            plans = {entry.plan.session: entry.plan for entry in self._entries if entry.plan}
            for id, plan in plans.items():
                if replaced := [other for other in plan.replaces if other not in plans]:
                    supersede(self._store, replaced, id)
        return self._to_do()

    def _refuse(self, entry: Entry, error: str) -> None:
        entry.action, entry.error = "refused", error
        if not self._store.database.read_only:
            refusals.note(self._store, entry.video, _cause(entry, error))

    def _session(self, id: str | SessionRow) -> Session:
        return Session(id, self._store, progress=self._progress, models=self._models)

    def _opened(self, plan: Plan) -> Session | None:
        """The plan's session, if it has read its video."""
        session = plan.known and self._session(plan.known)
        return session if session and session.memory.opened else None

    def _prepare(self, entry: Entry, plan: Plan) -> Session | None:
        """The entry's session, with this batch's settings. None if it is refused."""
        store, budget = self._store, {"budget": str(self._folder.resolve())}
        try:
            if session := self._opened(plan):
                store.register(plan.session, budget)
                # As `resume` does: only what is given here changes.
                session.configure(change_settings(session.settings, *self._changes))
                session.reschedule()
                entry.action = "resumed"
                return session
            settings = {"settings": self._settings.to_json()}
            store.register(plan.session, plan.request | budget | settings)
        except InputError as error:
            self._refuse(entry, explain(error))
            return None
        entry.action = "started"
        return self._session(plan.session)

    def run(self, on_each: Callable[[Outcome], None] = lambda outcome: None) -> None:
        """In one process, which loads the models once."""
        to_do, failures = self._begin(), Failures()
        if to_do:
            check_usable(self._settings, self._models)
        for done, (entry, plan) in enumerate(to_do):
            self._progress("Videos", done, len(to_do))
            if self._store.is_working(plan.session):  # Another batch has got there first.
                entry.action = "skipped"
            elif session := self._prepare(entry, plan):
                error = failures.work_on(session)
                status = session.status()
                if isinstance(error, InputError):
                    self._drop_if_unread(entry, status)
                on_each(self._outcome(entry, None if entry.error else status))
                if isinstance(error, CostLimitError):
                    self.stopped = explain(error)
                    return
                if error and failures.too_many:
                    self.stopped = f"several videos in a row failed: {explain(error)}"
                    return
        if to_do:
            pass_on_to_all(Teaching(self._store, self._session, self._progress, self._models))

    def enqueue(self) -> None:
        """For workers, which need a PostgreSQL store."""
        self._store.require_shared()
        from ..storage.postgres.job_queue import enqueue

        to_do = self._begin()
        for done, (entry, plan) in enumerate(to_do, 1):
            if session := self._prepare(entry, plan):
                enqueue(self._store, session.id)
            self._progress("Queueing", done, len(to_do))

    def wait(self) -> None:
        """Until no worker has any of these videos left to do. It outlasts a database's restart."""
        ours = [entry.plan.session for entry in self._entries if entry.plan]
        total, left = len(ours), ours
        while left:
            with suppress(StoreError):
                left = list(self._store.database.queued(left))
            self._progress("Waiting for the workers", total - len(left), total)
            time.sleep(POLL_SECONDS if left else 0)
        found = self._statuses()
        for entry in self._entries:
            if entry.plan and (status := found.get(entry.plan.session)):
                self._drop_if_unread(entry, status)

    def _drop_if_unread(self, entry: Entry, status: Status) -> None:
        """As with `run`, input that is refused leaves no session behind."""
        if status.state == "failed" and not status.revision:
            self._refuse(entry, str(status.error))
            with suppress(InputError):  # Another batch has deleted it, or taken it up again.
                Session(status.session, self._store).delete()

    def outcomes(self) -> list[Outcome]:
        found = self._statuses()
        return [
            self._outcome(e, found.get(e.plan.session) if e.plan else None) for e in self._entries
        ]

    def _outcome(self, entry: Entry, status: Status | None) -> Outcome:
        error = entry.error or (status.error if status else "not started")
        earlier = entry.plan and entry.plan.known and entry.plan.known.error
        again = f"it failed before: {earlier}" if earlier and status and status.queued else None
        return Outcome(
            file=self._name(entry),
            graph=_graph_of(entry),
            action=entry.action,
            state=status.state if status else "failed",
            session=status and status.session,
            status=status,
            error=error and _cause(entry, error),
            note=again or entry.note,
        )

    def _name(self, entry: Entry) -> str:
        return printable(entry.video.relative_to(self._folder))


def _graph_of(entry: Entry) -> str | None:
    graph = entry.plan.request.get("graph") if entry.plan else None
    return printable(Path(graph)) if graph else None


def _cause(entry: Entry, error: str) -> str:
    """Without the video's path, which stands beside it."""
    return storable(error.removeprefix(f"{printable(entry.video)}: "))
