"""The wrapper that makes an agent a node. It stamps the actor; the agent never does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from langgraph.config import get_config
from langgraph.runtime import Runtime, get_runtime

from ..agents.toolkit import Agent, Toolkit
from ..backends.asker import Asker, Progress
from ..backends.cache import DiskCache
from ..backends.protocols import Usage
from ..contracts.authority import VERIFIERS, Role
from ..contracts.reducer import Tried
from ..contracts.writes import Write
from ..memory.errors import InputError
from ..memory.operations import Operation
from ..memory.state import Memory
from ..storage.store import Store, now
from ..video.working_copy import WorkingCopy
from .first_write import open_session
from .models import models_for
from .settings import Settings
from .state import State, memory_of

NOT_A_WRITE: State = {"memory": {"sent": "a node was given a state of the sender's making"}}
"""Unsealed, so that the reducer refuses it and logs that."""

open_copy = lru_cache(maxsize=2)(WorkingCopy)
"""The agents of a session look at the same frames, one after another."""


def silent(task: str, done: float, total: float | None) -> None:
    """Progress that nobody watches."""


def was_sent() -> bool:
    """`Send` runs the real node on whatever state its sender invents."""
    return "__pregel_push" in get_config()["metadata"]["langgraph_triggers"]


def stamped(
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
        operations=tuple(operations),
    )
    # The reducer would only log a refusal. Here it raises, so that our own bugs are loud.
    return {"memory": Tried(memory, write)}


@dataclass(frozen=True)
class Workshop:
    """What the nodes of one graph share."""

    store: Store
    progress: Progress = silent

    def node(self, role: Role, agent: Agent) -> Callable[..., State]:
        def run(state: State, runtime: Runtime[Settings]) -> State:
            if was_sent():
                return NOT_A_WRITE
            session = str(get_config()["configurable"]["thread_id"])
            memory = memory_of(state)
            try:
                if memory.opened:
                    return self._act(session, role, agent, memory)
                return self._open(session, state, runtime.context)
            except Exception as error:
                self.store.set_error(session, str(error) or type(error).__name__)
                raise

        return run

    def _open(self, session: str, state: State, context: Any) -> State:
        """The context counts only here. LangGraph forgets it on resume, so the memory keeps it."""
        if not (video := state.get("video")):
            raise InputError("give `video`, the path of a video or a picture")
        settings = Settings.checked(context or {}).pinned()
        # Absolute, because another process may resume the session from another folder.
        video, graph = (
            path and str(Path(path).expanduser().absolute()) for path in (video, state.get("graph"))
        )
        request = {"video": video, "graph": graph or None, "settings": settings.to_json()}
        self.store.register(session, request)
        operations = open_session(
            Path(str(video)),
            Path(graph) if graph else None,
            settings,
            self.store.working_copy(session),
            self.progress,
        )
        return stamped(Memory(), "memory_constructor", "memory_constructor", operations)

    def asker(
        self, session: str, role: str, memory: Memory, count: Callable[[Usage], None]
    ) -> Asker | None:
        """None for a session without models."""
        settings = Settings.checked(memory.header.settings)
        if (models := models_for(settings, role, self.store, session)) is None:
            return None
        copy = open_copy(self.store.working_copy(session), memory.footage)
        cache = DiskCache(self.store.cache / "replies.sqlite")
        return Asker(*models, copy, cache, count, self.progress)

    def _act(self, session: str, role: Role, agent: Agent, memory: Memory) -> State:
        settings = Settings.checked(memory.header.settings)
        if role in VERIFIERS and role not in settings.method.verifiers:
            return {}
        count = partial(self.store.add_usage, session, role)
        asker = self.asker(session, role, memory, count)
        operations = agent(memory, Toolkit(settings.method, asker))
        if asker and asker.probes:
            count(Usage(probes=asker.probes))
        return stamped(memory, role, role, operations, asker.models_used if asker else None)
