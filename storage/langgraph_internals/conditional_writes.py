"""A checkpointer for the agents, which gives way to a person.

Two runs on one LangGraph thread both report success, and one of them is lost. A lock around each
run would mend that, but a person would then wait for the models. So the agents run unlocked, and
commit only if nobody else has since. If somebody has, they start again from the new state, with
their finished calls in the cache.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver

from ..store import Store
from .cached_reads import Forwarding


class Superseded(Exception):
    """Somebody else has written to the session since this run read it."""


class ConditionalWrites(Forwarding):
    def __init__(
        self,
        inner: BaseCheckpointSaver[str],
        store: Store,
        session: str,
        check_lock: Callable[[], None],
    ) -> None:
        super().__init__(inner)
        self._store, self._session, self._check_lock = store, session, check_lock
        # In lists, because LangGraph works on shallow copies of a checkpointer.
        self._expected = [store.head(session)]
        self._failures: list[Exception] = []

    @property
    def head(self) -> str | None:
        """The checkpoint that this run last wrote."""
        return self._expected[0]

    @contextmanager
    def _undisturbed(self) -> Iterator[None]:
        # A checkpoint after a write that failed would stand for a memory that is not stored.
        if self._failures:
            raise self._failures[0]
        try:
            with self._store.lock(self._session, "write"):
                # Or two runs, one of which has lost its lock, would supersede each other for ever.
                self._check_lock()
                if self._store.head(self._session) != self._expected[0]:
                    raise Superseded
                yield
                self._expected[0] = self._store.head(self._session)
        except Exception as error:
            self._failures.append(error)
            raise

    def put(self, *args: Any, **kwargs: Any) -> Any:
        with self._undisturbed():
            return self._inner.put(*args, **kwargs)

    def put_writes(
        self, config: RunnableConfig, writes: Any, task_id: str, task_path: str = ""
    ) -> None:
        with self._undisturbed():
            self._inner.put_writes(config, writes, task_id, task_path)
