"""When a batch or a worker gives up: a bad video is passed over, and a bad set-up is not."""

import logging
import sqlite3
from pathlib import Path

from ..memory.errors import BackendError, CostLimitError, ImpactCycleError, InputError
from ..storage.database import StoreError
from .session import Session

MOST_FAILURES = 3
"""So many videos in a row, through no fault of their own, mean that the rest would fail too."""


class Failures:
    """Counts the videos in a row that failed for a cause that others share."""

    def __init__(self) -> None:
        self._count = 0

    @property
    def too_many(self) -> bool:
        return self._count >= MOST_FAILURES

    def work_on(self, session: Session) -> Exception | None:
        """Let the agents finish. Gives what stopped them, if anything did."""
        if (error := failure_of(session)) is None:
            self._count = 0
        elif not _is_its_own(session, error):
            self._count += 1
        return error


def failure_of(session: Session) -> Exception | None:
    """Let the agents work, for a caller that goes on after any error but StoreError."""
    try:
        session.work()
    except StoreError:
        raise
    except Exception as error:
        if not isinstance(error, ImpactCycleError | OSError | sqlite3.Error):
            logging.getLogger(__name__).exception("the agents failed on %s", session.id)
        return error
    return None


def explain(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__


def _is_its_own(session: Session, error: Exception) -> bool:
    """A bad file or a spent budget says nothing of the next video. An unmounted folder does."""
    if isinstance(error, InputError):
        request = session.store.find(session.id).request
        return all(Path(request[key]).parent.is_dir() for key in ("video", "graph") if request[key])
    if isinstance(error, CostLimitError):
        return True
    settings = session.settings
    spent = settings.spent(session.store.usage(session.id))
    return isinstance(error, BackendError) and spent >= settings.budget
