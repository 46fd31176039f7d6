"""Running the graph on one stored thread, safely beside other processes."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from langchain_core.runnables import RunnableConfig

from ..contracts.authority import VERIFIERS, Role
from ..contracts.reducer import Tried
from ..graph_flow.graph import Graph, figure_1
from ..graph_flow.human import way_in
from ..graph_flow.nodes import Nodes
from ..graph_flow.settings import Settings
from ..memory.record import Json
from ..memory.state import Memory
from ..storage.langgraph_internals.cached_reads import CachedReads
from ..storage.langgraph_internals.conditional_writes import ConditionalWrites, Superseded
from .reader import Reader
from .summaries import keep, summarise
from .time_left import Pace

SECONDS_BETWEEN_SUMMARIES = 5

Writes = Sequence[tuple[Role, Tried]]
WritesFor = Callable[[str | None, Memory], Writes]
"""From a checkpoint and its memory."""


class Runner:
    def __init__(self, session: str, nodes: Nodes, reader: Reader) -> None:
        self._session, self._nodes, self._store = session, nodes, nodes.store
        self._thread: RunnableConfig = {"configurable": {"thread_id": session}}
        self._reader = reader

    @cached_property
    def _compiled(self) -> Graph:
        return figure_1(self._nodes)

    @contextmanager
    def _graph(self, check_lock: Callable[[], None] | None = None) -> Iterator[Graph]:
        """The agents give the check of their `work` lock, and yield to a person."""
        with self._store.checkpointer() as checkpointer:
            checkpointer = CachedReads(checkpointer, lambda: self._reader.known)
            if check_lock:
                checkpointer = ConditionalWrites(
                    checkpointer, self._store, self._session, check_lock
                )
            yield self._compiled.copy({"checkpointer": checkpointer})

    def commit(self, edit: Json) -> None:
        """Resume the human's node, and stop before any model. The caller has the `write` lock."""
        with self._graph() as graph:
            assert isinstance(graph.checkpointer, CachedReads)
            state = graph.invoke(
                way_in(graph.checkpointer, self._session, edit),
                self._thread,
                interrupt_before=["memory_constructor", *VERIFIERS],
                durability="sync",
            )
        self._reader.known = self._store.head(self._session), Memory(state["memory"])

    def write(self, writes: Writes) -> None:
        """As though those agents had just run. The caller has the `write` lock."""
        with self._graph() as graph:
            for role, write in writes:
                graph.update_state(self._thread, {"memory": write}, as_node=role)
                self._reader.known = self._store.head(self._session), write.outcome
            # On to the person's interrupt, at which Studio expects the thread.
            graph.invoke(None, self._thread, interrupt_before=[*VERIFIERS], durability="sync")

    def work(self) -> None:
        """Let the agents run until the session waits or is done."""
        with self._store.lock(self._session, "work") as check_lock:
            try:
                while self._reader.latest()[1].unfinished:
                    with suppress(Superseded):
                        self._run(check_lock)
            except Exception as error:
                self._store.note_failure(self._session, error)
                raise

    def _run(self, check_lock: Callable[[], None]) -> None:
        request = self._store.find(self._session).request
        self._store.set_error(self._session, None)
        with self._graph(check_lock) as graph:
            steps = graph.stream(
                {"video": request["video"], "graph": request["graph"]},
                self._thread,
                context=Settings.checked(request["settings"]),
                # Any other durability can lose a finished step to kill -9.
                durability="sync",
                stream_mode="values",
            )
            memory = self._follow(steps)
            assert isinstance(graph.checkpointer, ConditionalWrites)
            self._reader.known = graph.checkpointer.head, memory

    def _follow(self, steps: Iterator[Any]) -> Memory:
        """Gives the last. Lists show a run's progress from its summary, in whichever process."""
        memory, pace, summarised = Memory(), Pace(self._nodes.progress), time.monotonic()
        for state in (state for state in steps if "memory" in state):
            pace.note(memory := Memory(state["memory"]))
            if time.monotonic() - summarised > SECONDS_BETWEEN_SUMMARIES:
                keep(self._store, self._session, None, summarise(memory))
                summarised = time.monotonic()
        return memory
