"""The wrapper that makes an agent, or a person, a node. It stamps the actor; they never do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from langgraph.config import get_config
from langgraph.runtime import Runtime, get_runtime

from ..agents.common.toolkit import Agent, Video
from ..backends.asker import Asker, Progress
from ..backends.cache import DiskCache
from ..backends.protocols import Models, Usage
from ..contracts.authority import VERIFIERS, Role
from ..contracts.reducer import Tried
from ..contracts.writes import Write
from ..memory.errors import InputError
from ..memory.operations import Open, Operation, Warn
from ..memory.state import Memory
from ..storage.langgraph_internals.runs import was_sent
from ..storage.store import Store, now
from ..video.working_copy import WorkingCopy
from .edit_operations import operations_for, parse_edit, supervisor_name
from .first_write import open_session
from .human import edit_of
from .models import models_for, toolkit_for, with_own_models
from .settings import CASCADE, Settings
from .state import State, memory_of

NOT_A_WRITE: State = {"memory": {"sent": "a node was given a state of the sender's making"}}
"""Unsealed, so that the reducer refuses it and logs that."""

KEPT_LOOKS = 3000
"""Frames: ten minutes of video, at over a kilobyte a box."""

open_copy = lru_cache(maxsize=2)(WorkingCopy)
"""The agents of a session look at the same frames, one after another."""


def silent(task: str, done: float, total: float | None) -> None:
    """Progress that nobody watches."""


def _thread() -> str:
    return str(get_config()["configurable"].get("thread_id"))


def _session_of(memory: Memory) -> str:
    return memory.header.session or _thread()


@dataclass(frozen=True)
class Nodes:
    """The nodes of one graph, with what they share."""

    store: Store
    progress: Progress = silent
    models: Models | None = None

    def agent(self, role: Role, agent: Agent) -> Callable[..., State]:
        def run(state: State, runtime: Runtime[Settings]) -> State:
            if was_sent():
                return NOT_A_WRITE
            if (memory := memory_of(state)).opened:
                return self._act(role, agent, memory)
            return self._open(state, runtime.context)

        return run

    def human_supervisor(self, state: State) -> State:
        if was_sent():
            return NOT_A_WRITE
        if (edit := edit_of(state)) is None:
            return {}
        memory, name = memory_of(state), edit.pop("supervisor", None)
        try:
            operations = operations_for(memory, parse_edit(edit))
        except InputError as error:
            # Raising after an interrupt would make the bad answer stick for every retry.
            return {"problem": str(error)}
        actor = supervisor_name(name and str(name))
        model = getattr(operations[0], "model", None)
        session = _session_of(memory)
        return self._write(session, memory, "human_supervisor", actor, operations, model)

    def asker(
        self, session: str, role: str, memory: Memory, count: Callable[[Usage], None]
    ) -> Asker | None:
        """None for a session without models."""
        settings = Settings.checked(memory.header.settings)
        if (models := models_for(settings, role, self.store, session, self.models)) is None:
            return None
        copy = open_copy(self.store.working_copy(session), memory.footage)
        cache = DiskCache(self.store.cache / "replies.sqlite")
        return Asker(*models, copy, cache, count, self.progress)

    def _open(self, state: State, context: Any) -> State:
        """The context counts only here. LangGraph forgets it on resume, so the memory keeps it."""
        if not (video := state.get("video")):
            raise InputError("give `video`, the path of a video or a picture")
        settings = with_own_models(Settings.checked(context or {}).pinned(), self.models)
        # Absolute, because another process may resume the session from another folder.
        video, graph = (
            path and str(Path(path).expanduser().absolute()) for path in (video, state.get("graph"))
        )
        if self.store.has(session := _thread()):
            request = {"video": video, "graph": graph or None, "settings": settings.to_json()}
            self.store.register(session, request)
        else:  # Another checkpointer's thread ids, such as "1", need not be unique.
            self.store.database.require_media()
            session = str(uuid4())
        opening, *rest = open_session(
            Path(str(video)),
            Path(graph) if graph else None,
            settings,
            self.store.working_copy(session),
            self.progress,
            self.models,
        )
        assert isinstance(opening, Open)
        operations = [opening.model_copy(update={"session": session}), *rest]
        return self._write(
            session, Memory(), "memory_constructor", "memory_constructor", operations
        )

    def _act(self, role: Role, agent: Agent, memory: Memory) -> State:
        session, settings = _session_of(memory), Settings.checked(memory.header.settings)
        if role in VERIFIERS and role not in settings.method.verifiers:
            return {}
        askers = {
            name: asker
            for name in (role, CASCADE)
            if (asker := self.asker(session, name, memory, self._counter(session, name)))
        }
        kit = replace(
            toolkit_for(settings, role, askers.get(role), self.models),
            video=self._video(session, memory),
            cascade=askers.get(CASCADE),
            hosted=next((askers[n] for n in (CASCADE, role) if settings.is_hosted(n)), None),
        )
        operations = list(agent(memory, kit))
        for asker in askers.values():
            if asker.probes:
                asker.count(Usage(probes=asker.probes))
        warnings = dict.fromkeys(text for asker in askers.values() for text in asker.warnings)
        if new := tuple(text for text in warnings if text not in memory.header.warnings):
            operations.insert(0, Warn(warnings=new))
        used = " + ".join(filter(None, (asker.models_used for asker in askers.values())))
        return self._write(session, memory, role, role, operations, used or None)

    def _counter(self, session: str, agent: str) -> Callable[[Usage], None]:
        return partial(self.store.add_usage, session, agent)

    def _video(self, session: str, memory: Memory) -> Video:
        copy = open_copy(self.store.working_copy(session), memory.footage)
        return Video(copy, DiskCache(self.store.cache / "looks.sqlite", KEPT_LOOKS), self.progress)

    def _write(
        self,
        session: str,
        memory: Memory,
        role: Role,
        actor: str,
        operations: Sequence[Operation],
        model: str | None = None,
    ) -> State:
        if not operations:
            return {}
        running = get_runtime().execution_info
        write = Write(
            role=role,
            actor=actor,
            time=now(),
            model=model,
            checkpoint=running.checkpoint_id if running else None,
            base=memory.revision,
            operations=tuple(operation.by_reference(memory.blobs) for operation in operations),
        )
        # The reducer would only log a refusal. Here it raises, so that our own bugs are loud.
        tried = Tried(memory, write)
        memory.blobs.save(partial(self.store.keep_blobs, session))
        return {"memory": tried}
