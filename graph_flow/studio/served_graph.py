"""The graph as the LangGraph server runs it, taking turns with the command line.

Every run waits for the session's locks, and only then reads its head. A resume names the
question that its sender saw, and is checked against the session as it is now.
"""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, StateSnapshot

from ...memory.errors import ImpactCycleError, InputError
from ...memory.record import Json
from ...memory.state import Memory
from ...storage.langgraph_internals.runs import recast, split_resume
from ..graph import figure_1
from ..human import as_edit, way_in
from ..nodes import Nodes
from ..settings import Settings
from ..settings_sources import change_settings, load_settings
from ..state import Input, State
from ..turns import async_turn
from .checkpointer import server_store
from .shown_questions import note_shown, question_meant

STORE = server_store()


def _thread(config: RunnableConfig) -> str:
    return str(config["configurable"]["thread_id"])


@contextmanager
def _told() -> Iterator[None]:
    """The server hides the message of any error that is not of a built-in kind."""
    try:
        yield
    except ImpactCycleError as error:
        kind = ValueError if isinstance(error, InputError) else RuntimeError
        raise kind(str(error)) from error


@asynccontextmanager
async def _turn(thread: str) -> AsyncIterator[None]:
    with _told():
        async with async_turn(STORE, thread):
            yield


class ServedGraph(CompiledStateGraph[State, Settings, Input, State]):
    async def astream(  # type: ignore[override]
        self, input: Any, config: RunnableConfig, *, context: Json | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        thread = _thread(config)
        async with AsyncExitStack() as afterwards, _turn(thread):
            if self.checkpointer:
                # Any other durability can lose an answer to kill -9.
                options["durability"] = "sync"
            else:
                # A run without a thread stores no memory, so its session could never be opened.
                afterwards.push_async_callback(asyncio.to_thread, STORE.delete, thread)
            input, settings = await asyncio.to_thread(_prepare, input, config, context or {})
            place = dict(config["configurable"])
            # Always from the head: a run from an older checkpoint would drop what came after it.
            for name in ("checkpoint_id", "checkpoint_map"):
                place.pop(name, None)
            options["context"] = settings
            run: Any = super().astream(input, config | {"configurable": place}, **options)
            try:
                async with aclosing(run):
                    async for chunk in run:
                        note_shown(thread)
                        yield chunk
            except Exception as error:
                await asyncio.to_thread(STORE.note_failure, thread, error)
                raise

    async def abulk_update_state(self, config: RunnableConfig, *args: Any, **kwargs: Any) -> Any:
        async with _turn(thread := _thread(config)):
            head = await asyncio.to_thread(STORE.head, thread)
            # A fork would become the session, without the answers given since.
            if str(config["configurable"].get("checkpoint_id") or head) != str(head):
                raise InputError("a session's history does not fork: use `impact-cycle rollback`")
            return await super().abulk_update_state(config, *args, **kwargs)

    async def aget_state(self, config: RunnableConfig, **options: Any) -> StateSnapshot:
        if not config["configurable"].get("checkpoint_id"):
            note_shown(_thread(config))
        return await super().aget_state(config, **options)

    def aget_state_history(self, config: RunnableConfig, **options: Any) -> Any:
        if not options.get("before"):
            note_shown(_thread(config))
        return super().aget_state_history(config, **options)


def _prepare(input: Any, config: RunnableConfig, context: Json) -> tuple[Any, Settings]:
    """The run's real input, and the settings with which it may open the session."""
    thread = _thread(config)
    memory = _memory_of(thread)
    video = input.get("video") if isinstance(input, dict) else None
    if video and not memory.opened:
        settings = load_settings(flags=context)
        STORE.register(thread, {"video": video, "graph": None, "settings": settings.to_json()})
        return {"graph": None} | input, settings
    if not STORE.has(thread):
        raise InputError("give `video`, the path of a video or a picture")
    request = STORE.find(thread).request
    settings = Settings.checked(memory.header.settings if memory.opened else request["settings"])
    if video and Path(video).expanduser().absolute() != Path(request["video"]):
        raise InputError(f"this thread is the session of {request['video']}: start a new thread")
    STORE.set_error(thread, None)
    fields = {"video": request["video"], "graph": request["graph"]}
    if not isinstance(input, Command):
        given = (input or {}) | fields
        return given | {"edit": _checked(given.get("edit"), settings)}, settings
    if input.resume is None:
        return input, settings
    if (edit := _checked(_answer(input.resume, config), settings)) is None:
        return fields, settings
    with STORE.checkpointer() as checkpointer:
        return way_in(checkpointer, thread, edit), settings


def _memory_of(thread: str) -> Memory:
    with STORE.checkpointer() as checkpointer:
        reader = _FIGURE_1.copy({"checkpointer": checkpointer})
        return Memory(
            reader.get_state({"configurable": {"thread_id": thread}}).values.get("memory")
        )


def _answer(reply: Any, config: RunnableConfig) -> Json:
    place = config["configurable"]
    interrupt, reply = split_resume(reply)
    named = interrupt or place.get("checkpoint_id")
    edit = as_edit(reply, None)
    if edit["op"] == "answer" and not edit["question"]:
        run = place.get("run_id") or config.get("run_id")
        edit["question"] = question_meant(STORE, _thread(config), named and str(named), run)
        if edit["question"] is None:
            raise InputError("no question was waiting for this answer: name one as `question`")
    return edit


def _checked(edit: Any, current: Settings) -> Any:
    """A change of settings works as in `resume`, and is checked before any of it is stored."""
    if not isinstance(edit, dict) or edit.get("op") != "configure":
        return edit
    asked = edit.get("settings")
    if not isinstance(asked, dict):
        raise InputError("give the `settings` to change, by name")
    old, new = current.to_json(), change_settings(current, flags=asked).to_json()
    changes = {name: value for name, value in new.items() if value != old[name]}
    return edit | {"settings": changes} if changes else None


_FIGURE_1 = figure_1(Nodes(STORE))
graph = recast(_FIGURE_1, ServedGraph)
