"""Running the graph on one stored thread, safely beside other processes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from langchain_core.runnables import RunnableConfig

from ..contracts.authority import VERIFIERS
from ..memory.state import Memory
from .graph import Graph, build_graph
from .nodes import Workshop
from .remembering import RememberingCheckpointer
from .settings import Settings
from .state import Input
from .yielding import Superseded, YieldingCheckpointer


class Runner:
    def __init__(self, session: str, workshop: Workshop) -> None:
        self._session, self._workshop, self._store = session, workshop, workshop.store
        self._thread: RunnableConfig = {"configurable": {"thread_id": session}}
        self._read: tuple[str | None, Memory] = None, Memory()

    @cached_property
    def _compiled(self) -> Graph:
        return build_graph(self._workshop)

    @contextmanager
    def _graph(self, yielding: bool = False) -> Iterator[Graph]:
        with self._store.checkpointer() as checkpointer:
            checkpointer = RememberingCheckpointer(checkpointer, lambda: self._read)
            if yielding:
                checkpointer = YieldingCheckpointer(checkpointer, self._store, self._session)
            yield self._compiled.copy({"checkpointer": checkpointer})

    def memory(self) -> Memory:
        """As of the last whole step. Read again only when the thread has moved."""
        head, read = self._store.head(self._session), self._read
        if head != read[0]:
            at: RunnableConfig = {
                "configurable": {"thread_id": self._session, "checkpoint_id": head}
            }
            with self._graph() as graph:
                self._read = read = head, Memory(graph.get_state(at).values.get("memory"))
        return read[1]

    def commit(self, edit: Input) -> None:
        """Run the human's node, and stop short of any model. The caller holds the `write` lock."""
        with self._graph() as graph:
            state = graph.invoke(
                edit,
                self._thread,
                interrupt_before=["memory_constructor", *VERIFIERS],
                durability="sync",
            )
        self._read = self._store.head(self._session), Memory(state["memory"])

    def work(self) -> None:
        """Let the agents run until the session waits or is done."""
        with self._store.lock(self._session, "work"):
            while not (memory := self.memory()).built or memory.due_claims():
                request = self._store.find(self._session).request
                self._store.set_error(self._session, None)
                with suppress(Superseded), self._graph(yielding=True) as graph:
                    graph.invoke(
                        {"video": request["video"], "graph": request["graph"]},
                        self._thread,
                        context=Settings.checked(request["settings"]),
                        # Any other durability can lose a finished step to kill -9.
                        durability="sync",
                    )
