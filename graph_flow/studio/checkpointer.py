"""The LangGraph server's way into the store that the command line uses."""

from asyncio import to_thread
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from functools import cache
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from ...storage.store import Store


@cache
def server_store() -> Store:
    return Store()


class SharedCheckpointer(BaseCheckpointSaver[str]):
    """The store's own checkpointer, off the event loop."""

    def __init__(self, inner: BaseCheckpointSaver[str], store: Store) -> None:
        super().__init__(serde=inner.serde)
        self._inner, self._store = inner, store

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await to_thread(self._inner.get_tuple, _textual(config))

    async def alist(
        self, config: RunnableConfig | None, **selection: Any
    ) -> AsyncIterator[CheckpointTuple]:
        for found in await to_thread(
            list, self._inner.list(config and _textual(config), **selection)
        ):
            yield found

    async def aput(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> RunnableConfig:
        return await to_thread(self._inner.put, _textual(config), *args, **kwargs)

    async def aput_writes(
        self, config: RunnableConfig, writes: Any, task_id: str, task_path: str = ""
    ) -> None:
        await to_thread(self._inner.put_writes, _textual(config), writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        await to_thread(self._store.delete, str(thread_id))


def _textual(config: RunnableConfig) -> RunnableConfig:
    """The server passes some ids as UUID objects, which SQLite does not take."""
    place = config["configurable"]
    ids = {name: str(place[name]) for name in ("thread_id", "checkpoint_id") if place.get(name)}
    return {**config, "configurable": place | ids}


@asynccontextmanager
async def checkpointer() -> AsyncIterator[SharedCheckpointer]:
    store = await to_thread(server_store)
    with ExitStack() as stack:
        yield SharedCheckpointer(await to_thread(stack.enter_context, store.checkpointer()), store)
