"""A segmenter's work in threads of this server, so that a person need not wait for it."""

import logging
import threading
from collections.abc import Callable
from uuid import uuid4

from ..memory.errors import ImpactCycleError, InputError
from ..memory.record import Record
from ..workspace import Followed, Masked, Progress, Session, Step, Workspace

MOST_AT_ONCE, MOST_KEPT = 8, 200

Work = Callable[[threading.Event, Progress], Followed | Masked]
"""It is given the signal to stop, and where to tell its progress."""


class JobState(Record):
    id: str
    session: str
    task: str
    share: float | None = None
    """How much is done. None while the model loads."""
    stopping: bool = False
    outcome: str | None = None
    """In words. None while it runs."""
    failed: bool = False
    step: Step | None = None
    """The edit that it made."""
    lost_at: tuple[int, ...] = ()
    """The last frames before it lost the object."""


class Jobs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, threading.Lock()
        self._states: dict[str, JobState] = {}
        self._stops: dict[str, threading.Event] = {}
        """Of those that run."""

    def of(self, session: str) -> list[JobState]:
        with self._lock:
            return [state for state in self._states.values() if state.session == session]

    def start(self, session: Session, task: str, work: Work) -> JobState:
        state, stop = JobState(id=uuid4().hex, session=session.id, task=task), threading.Event()
        with self._lock:
            if len(self._stops) >= MOST_AT_ONCE:
                raise InputError(f"the segmenter has {MOST_AT_ONCE} jobs: wait, or stop one")
            for key in [key for key in self._states if key not in self._stops][:-MOST_KEPT]:
                del self._states[key]
            self._states[state.id], self._stops[state.id] = state, stop
        threading.Thread(
            target=self._run, args=(session, state.id, work, stop), daemon=True
        ).start()
        return state

    def stop(self, id: str) -> None:
        """What it has found so far is kept."""
        if stop := self._stops.get(id):
            stop.set()
            self._update(id, stopping=True)

    def _update(self, id: str, **fields: object) -> None:
        with self._lock:
            self._states[id] = self._states[id].model_copy(update=fields)
            if "outcome" in fields:
                del self._stops[id]

    def _run(self, session: Session, id: str, work: Work, stop: threading.Event) -> None:
        def progress(task: str, done: float, total: float | None) -> None:
            self._update(id, share=done / total if total else None)

        try:
            made = work(stop, progress)
            if made.revision:
                self._workspace.background.resume(session)
            endings = made.endings if isinstance(made, Followed) else ()
            lost_at = tuple(ending.frame for ending in endings if ending.why == "lost")
            step = session.step(made.revision) if made.revision else None
            self._update(id, outcome=made.text, step=step, lost_at=lost_at)
        except Exception as error:
            if not isinstance(error, ImpactCycleError):
                logging.getLogger(__name__).exception("the segmenter's job failed")
            self._update(id, outcome=f"Nothing was changed: {error}.", failed=True)
