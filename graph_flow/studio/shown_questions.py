"""Which question a bare `yes` answers.

The command line may have moved the session on since Studio showed a question, and a resume may be
sent twice. Neither must answer a question that the person never saw.
"""

import time
from collections import defaultdict, deque
from uuid import UUID

from ...storage.store import Store
from ..human import pauses

_shown: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=100))
"""When the server last let a client see each thread."""


def note_shown(thread: str) -> None:
    _shown[thread].append(time.time())


def question_meant(
    store: Store, thread: str, named: str | None, run: UUID | str | None
) -> str | None:
    """The question at the checkpoint or interrupt that was `named`, or else the last one seen."""
    with store.checkpointer() as checkpointer:
        made = list(pauses(checkpointer, thread))
    if named:
        return next((p.question for p in made if named in (p.checkpoint, p.interrupt)), None)
    sent = _creation_time(run)
    seen = max((moment for moment in list(_shown[thread]) if moment <= sent), default=sent)
    return next((p.question for limit in (seen, sent) for p in made if p.time <= limit), None)


def _creation_time(run: UUID | str | None) -> float:
    """A run may wait in the queue, or be run again after a crash. Its UUIDv7 holds its birth."""
    if run and (id := UUID(str(run))).version == 7:
        return ((id.int >> 80) + 1) / 1000
    return time.time()
