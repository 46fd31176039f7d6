"""A checkpointer for the agents, which gives way to a person.

Two runs on one LangGraph thread both report success, and one of them is lost. A lock around each
run would mend that, but a person would then wait for the models. So the agents run unlocked, and
commit only if nobody else has since. If somebody has, they start again from the new state, with
their finished calls in the cache.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver

from .remembering import Forwarding
from .store import Store


class Superseded(Exception):
    """Somebody else has written to the session since this run read it."""


class YieldingCheckpointer(Forwarding):
    def __init__(self, inner: BaseCheckpointSaver[str], store: Store, session: str) -> None:
        super().__init__(inner)
        self._store, self._session = store, session
        # In a list, because LangGraph works on shallow copies of a checkpointer.
        self._expected = [store.head(session)]

    @contextmanager
    def _undisturbed(self) -> Iterator[None]:
        with self._store.lock(self._session, "write"):
            if self._store.head(self._session) != self._expected[0]:
                raise Superseded
            yield
            self._expected[0] = self._store.head(self._session)

    def put(self, *args: Any, **kwargs: Any) -> Any:
        with self._undisturbed():
            return self._inner.put(*args, **kwargs)

    def put_writes(self, *args: Any, **kwargs: Any) -> None:
        with self._undisturbed():
            self._inner.put_writes(*args, **kwargs)
