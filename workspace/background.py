"""The agents' work in threads of this process, so that a person need not wait for it."""

import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from ..memory.errors import ImpactCycleError
from ..storage.database import StoreError
from .failures import failure_of
from .session import Session
from .status import STOPPED, Status

RETRIES, RETRY_SECONDS = 10, 2


class Background:
    def __init__(
        self, open_session: Callable[[str], Session], statuses: Callable[[], list[Status]]
    ) -> None:
        self._open_session, self._statuses = open_session, statuses
        self._lock = threading.Lock()
        self._threads: dict[str, threading.Thread] = {}
        self._wanted: set[str] = set()
        self._activity: dict[str, str] = {}

    def resume(self, session: Session, *, supervisor: str | None = None) -> None:
        """As `Session.resume`, but it returns at once. A failure shows in the session's status."""
        session.reschedule(supervisor=supervisor)
        with self._lock:
            self._wanted.add(session.id)
            if session.id not in self._threads:
                thread = threading.Thread(target=self._work, args=(session,), daemon=True)
                self._threads[session.id] = thread
                thread.start()

    def _work(self, session: Session) -> None:
        while self._take(session.id):
            # The database may be restarting, while an answer waits to be followed up.
            for _ in range(RETRIES):
                with suppress(StoreError):
                    failure_of(session)
                    break
                time.sleep(RETRY_SECONDS)

    def _take(self, id: str) -> bool:
        """Under the lock, so that an edit that arrives as a thread ends is not missed."""
        with self._lock:
            if id in self._wanted:
                self._wanted.remove(id)
                return True
            del self._threads[id]
            self._activity.pop(id, None)
            return False

    def pick_up(self) -> None:
        """Go on with re-verification that was cut short. A run that was stopped stays so."""
        for status in self._statuses():
            if status.error == STOPPED:
                with suppress(ImpactCycleError):
                    session = self._open_session(status.session)
                    if any(e["role"] == "human_supervisor" for e in session.memory.entries):
                        self.resume(session)

    def wait(self) -> None:
        """Until the agents have nothing left to do."""
        while threads := list(self._threads.values()):
            threads[0].join()

    def activity(self, id: str) -> str | None:
        """What a session's agents are doing."""
        return self._activity.get(id)

    def note_progress(self, id: str, task: str, done: float, total: float | None) -> None:
        if id in self._threads:
            self._activity[id] = f"{task}, {done / total:.0%}" if total else task

    def busy(self) -> set[str]:
        return set(self._threads)

    def corrected(self, status: Status, busy_before: Collection[str]) -> Status:
        """A session has not failed if a thread was about to work on it as its status was read."""
        id = status.session
        if status.state == "failed" and (id in busy_before or id in self._threads):
            return status.model_copy(update={"state": "running", "error": None})
        return status
