"""The sessions that the server has open, and the agents' work behind the person's."""

import logging
import threading
import time
from contextlib import suppress
from functools import lru_cache, partial

from ..memory.errors import ImpactCycleError
from ..storage.database import StoreError
from ..storage.store import Store
from ..video.working_copy import WorkingCopy
from ..workspace.listing import statuses
from ..workspace.session import Session
from ..workspace.status import Status

OPEN_SESSIONS = 16
OPEN_VIDEOS = 2
RETRIES, RETRY_SECONDS = 10, 2


def _resume_patiently(session: Session) -> None:
    """The database may be restarting, while an answer waits to be followed up."""
    for _ in range(RETRIES):
        with suppress(StoreError):
            session.resume()
            return
        time.sleep(RETRY_SECONDS)
    session.resume()


class Desk:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.activity: dict[str, str] = {}
        """By session, what its agents are doing in this process."""
        self._lock = threading.Lock()
        self._workers: dict[str, threading.Thread] = {}
        self._wanted: set[str] = set()
        self._open = lru_cache(OPEN_SESSIONS)(self._open_anew)
        self.working_copy = lru_cache(OPEN_VIDEOS)(self._working_copy)

    def session(self, id: str) -> Session:
        """Looked up each time, because another process may have deleted it."""
        return self._open(self.store.find(id).id)

    def _open_anew(self, id: str) -> Session:
        return Session(id, self.store, progress=partial(self._note_progress, id))

    def _working_copy(self, id: str) -> WorkingCopy:
        return WorkingCopy(self.store.working_copy(id), self.session(id).memory.footage)

    def _note_progress(self, id: str, task: str, done: float, total: float | None) -> None:
        self.activity[id] = f"{task}, {done / total:.0%}" if total else task

    def status(self, id: str) -> Status:
        begun = id in self._workers
        return self.as_seen_here(self.session(id).status(), begun)

    def as_seen_here(self, status: Status, begun: bool = False) -> Status:
        """A session has not failed if this process is about to work on it."""
        if status.state == "failed" and (begun or status.session in self._workers):
            return status.model_copy(update={"state": "running", "error": None})
        return status

    def work_on(self, session: Session) -> None:
        """Let the agents do what is left for them, behind the person's back."""
        with self._lock:
            self._wanted.add(session.id)
            if session.id not in self._workers:
                worker = threading.Thread(target=self._work, args=(session,), daemon=True)
                self._workers[session.id] = worker
                worker.start()

    def _work(self, session: Session) -> None:
        while self._take(session.id):
            try:
                _resume_patiently(session)
            except Exception as error:
                if not isinstance(error, ImpactCycleError):
                    logging.getLogger(__name__).exception("the agents failed on %s", session.id)
                with suppress(Exception):
                    self.store.set_error(session.id, str(error) or type(error).__name__)

    def _take(self, id: str) -> bool:
        """Under the lock, so that an edit that arrives as a worker leaves is not missed."""
        with self._lock:
            if id in self._wanted:
                self._wanted.remove(id)
                return True
            del self._workers[id]
            self.activity.pop(id, None)
            return False

    def pick_up(self) -> None:
        """Go on with re-verification that was cut short. A run that was stopped stays so."""
        for status in statuses(self.store, [r for r in self.store.sessions() if r.error is None]):
            with suppress(ImpactCycleError):
                if status.state == "failed":
                    session = self.session(status.session)
                    if any(e["role"] == "human_supervisor" for e in session.memory.entries):
                        self.work_on(session)

    def wait(self) -> None:
        """Until the agents have nothing left to do."""
        while workers := list(self._workers.values()):
            workers[0].join()
