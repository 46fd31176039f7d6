"""Runs on one thread take turns. LangGraph would let two both report success, and lose one."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, aclosing, asynccontextmanager, contextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from ..storage.database import Busy
from ..storage.langgraph_internals.runs import own_thread, split_resume
from ..storage.store import Store
from .human import as_edit, pauses, way_in
from .settings import Settings
from .state import Input, State

POLL_SECONDS = 0.05

_under_way: set[tuple[str, object]] = set()
"""Threads, each with who runs it. They may resume it from the loop that reads its stream."""


@contextmanager
def _running(thread: str, caller: object) -> Iterator[None]:
    _under_way.add((thread, caller))
    try:
        yield
    finally:
        _under_way.discard((thread, caller))


@asynccontextmanager
async def async_turn(store: Store, thread: str) -> AsyncIterator[None]:
    held = ExitStack()
    try:
        while True:
            try:
                await asyncio.to_thread(held.enter_context, store.exclusive(thread, wait=False))
                break
            except Busy:
                await asyncio.sleep(POLL_SECONDS)
        yield
    finally:
        # Off the event loop, as a database's lock is freed over the network.
        await asyncio.shield(asyncio.to_thread(held.close))


class TurnTakingGraph(CompiledStateGraph[State, Settings, Input, State]):
    """A bare answer goes to the question that waited when it was given, not when its turn came."""

    def __init__(self, *, sessions: Store, **parts: Any) -> None:
        super().__init__(**parts)
        self.sessions = sessions

    def stream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> Iterator[Any]:
        if (thread := self._thread(config, caller := threading.current_thread())) is None:
            yield from super().stream(input, config, **options)
            return
        edit = self._edit_meant(input, thread)
        with self.sessions.exclusive(thread), _running(thread, caller):
            yield from super().stream(self._entry(input, edit, thread), config, **options)

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        if (thread := self._thread(config, caller := asyncio.current_task())) is None:
            async for chunk in super().astream(input, config, **options):
                yield chunk
            return
        edit = await asyncio.to_thread(self._edit_meant, input, thread)
        async with async_turn(self.sessions, thread):
            input = await asyncio.to_thread(self._entry, input, edit, thread)
            run: Any = super().astream(input, config, **options)
            with _running(thread, caller):
                async with aclosing(run):
                    async for chunk in run:
                        yield chunk

    def _thread(self, config: RunnableConfig | None, caller: object) -> str | None:
        """The one on which this run has to wait for its turn, if any."""
        stored = isinstance(self.checkpointer, BaseCheckpointSaver)
        thread = own_thread(self.config, config) if stored else None
        return None if (thread, caller) in _under_way else thread

    def _edit_meant(self, input: Any, thread: str) -> dict[str, Any] | None:
        if not isinstance(input, Command) or input.resume is None or input.update or input.goto:
            return None
        assert isinstance(self.checkpointer, BaseCheckpointSaver)
        named, reply = split_resume(input.resume)
        earlier = pauses(self.checkpointer, thread)
        shown = next((p.question for p in earlier if named in (None, p.interrupt)), None)
        return as_edit(reply, shown)

    def _entry(self, input: Any, edit: dict[str, Any] | None, thread: str) -> Any:
        assert isinstance(self.checkpointer, BaseCheckpointSaver)
        return input if edit is None else way_in(self.checkpointer, thread, edit)
