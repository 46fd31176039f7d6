"""A stored thread's latest memory, and its summary."""

from ..memory.state import Memory
from ..storage.langgraph_internals.cached_reads import CachedReads, Known
from ..storage.langgraph_internals.serializer import PauseSkippingSerializer
from ..storage.langgraph_internals.stored_values import memory_at
from ..storage.store import Store
from .summaries import Summary, keep, kept, summarise


class Reader:
    def __init__(self, store: Store, session: str) -> None:
        self._store, self._session = store, session
        self.known: Known = None, Memory()
        """Whoever writes to the thread puts the outcome here, which spares a replay."""

    def latest(self) -> Known:
        """As of the last whole step. Read again only when the thread has moved."""
        head, known = self._store.head(self._session), self.known
        if head != known[0]:
            with self._store.checkpointer() as checkpointer:
                checkpointer.serde = PauseSkippingSerializer()
                cached = CachedReads(checkpointer, lambda: self.known)
                stored = memory_at(cached, self._session, head, self._store.fetch_blobs)
            self.known = known = head, Memory(stored)
        return known

    def summary(self) -> Summary:
        summary, current = kept(self._store, [self._session]).get(self._session, (None, False))
        if not (summary and current):
            from .dataset.index import keep_index  # It loads the agents, which take a while.

            head, memory = self.latest()
            keep(self._store, self._session, head, summary := summarise(memory))
            if not summary.unfinished:
                keep_index(self._store, self._session, head, memory)
        return summary
