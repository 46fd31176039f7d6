"""The graph as the LangGraph server runs it, taking turns with the command line.

Every run waits for the session's locks, and only then reads its head. A resume enters as an edit
from START, as the command line's answers do, so it is checked against the session as it is now.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, ExitStack, aclosing, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, StateSnapshot

from ...memory.errors import ImpactCycleError, InputError
from ...memory.record import Json
from ...storage.database import Busy, LockName
from ...workspace.session import Session
from ..graph import build_graph
from ..human import as_edit
from ..nodes import Workshop
from ..settings import Settings
from ..settings_sources import change_settings, load_settings
from ..state import Input, State
from .checkpointer import server_store
from .shown_questions import note_shown, question_meant

POLL_SECONDS = 0.05
TURN: tuple[LockName, ...] = ("work", "write")
INTERRUPT_ID = re.compile(r"[0-9a-f]{32}")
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
    held = ExitStack()
    try:
        with _told():
            await _take_locks(thread, held)
            yield
    finally:
        # Off the event loop, as a database's lock is freed over the network.
        await asyncio.shield(asyncio.to_thread(held.close))


async def _take_locks(thread: str, held: ExitStack) -> None:
    for name in TURN:
        while True:
            try:
                await asyncio.to_thread(held.enter_context, STORE.lock(thread, name, wait=False))
                break
            except Busy:
                await asyncio.sleep(POLL_SECONDS)


class ServedGraph(CompiledStateGraph[State, Settings, Input, State]):
    async def astream(  # type: ignore[override]
        self, input: Any, config: RunnableConfig, *, context: Json | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        thread = _thread(config)
        async with _turn(thread), AsyncExitStack() as afterwards:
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
            async with aclosing(run):
                async for chunk in run:
                    note_shown(thread)
                    yield chunk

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
    session = Session(thread, STORE) if STORE.sessions(thread) else None
    video = input.get("video") if isinstance(input, dict) else None
    if session is None or (video and not session.memory.opened):
        if not video:
            raise InputError("give `video`, the path of a video or a picture")
        return {"graph": None} | input, load_settings(flags=context)
    request = STORE.find(thread).request
    if video and Path(video).expanduser().absolute() != Path(request["video"]):
        raise InputError(f"this thread is the session of {request['video']}: start a new thread")
    STORE.set_error(thread, None)
    if isinstance(input, Command):
        if input.resume is None:
            return input, session.settings
        input = _answer(input.resume, config)
    fields = (input or {}) | {"video": request["video"], "graph": request["graph"]}
    if isinstance(edit := fields.get("edit"), dict) and edit.get("op") == "configure":
        fields["edit"] = _reconfiguration(session.settings, edit.get("settings"))
    return fields, session.settings


def _answer(reply: Any, config: RunnableConfig) -> Json:
    place = config["configurable"]
    named = place.get("checkpoint_id")
    if isinstance(reply, dict) and len(reply) == 1 and INTERRUPT_ID.fullmatch(next(iter(reply))):
        ((named, reply),) = reply.items()
    edit = as_edit(reply, None)
    if edit["op"] == "answer" and not edit["question"]:
        run = place.get("run_id") or config.get("run_id")
        edit["question"] = question_meant(STORE, _thread(config), named and str(named), run)
        if edit["question"] is None:
            raise InputError("no question was waiting for this answer: name one as `question`")
    return {"supervisor": edit.pop("supervisor", None), "edit": edit}


def _reconfiguration(current: Settings, asked: object) -> Json | None:
    """As `resume` changes settings, and checked before anything of it is stored."""
    if not isinstance(asked, dict):
        raise InputError("give the `settings` to change, by name")
    old, new = current.to_json(), change_settings(current, flags=asked).to_json()
    changes = {name: value for name, value in new.items() if value != old[name]}
    return {"op": "configure", "settings": changes} if changes else None


def _served() -> ServedGraph:
    # As Pregel.copy does it, but into the subclass.
    parts = vars(build_graph(Workshop(STORE)))
    return ServedGraph(**{name: part for name, part in parts.items() if name != "__orig_class__"})


graph = _served()
