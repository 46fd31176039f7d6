"""What we need to know of a run or a thread, and LangGraph tells by no public means."""

import re
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.config import get_config
from langgraph.pregel import Pregel
from langgraph.utils.config import ensure_config  # type: ignore[attr-defined]

INTERRUPT = "__interrupt__"
INTERRUPT_ID = re.compile(r"[0-9a-f]{32}")

G = TypeVar("G", bound=Pregel[Any, Any, Any, Any])


class Pause(NamedTuple):
    checkpoint: str
    interrupt: str
    time: float
    question: str
    untouched: bool
    """No run has tried to resume it. One that was killed leaves writes, which would be reused."""


def pause_at(saved: CheckpointTuple | None) -> Pause | None:
    writes = {channel: value for _, channel, value in (saved and saved.pending_writes) or ()}
    if not saved or INTERRUPT not in writes:
        return None
    asked, made = writes[INTERRUPT][0], datetime.fromisoformat(saved.checkpoint["ts"]).timestamp()
    return Pause(saved.checkpoint["id"], asked.id, made, asked.value["id"], len(writes) == 1)


def split_resume(resume: object) -> tuple[str | None, object]:
    """The interrupt that a resume value names, if any, and the reply itself."""
    if isinstance(resume, dict) and len(resume) == 1:
        ((key, reply),) = resume.items()
        if INTERRUPT_ID.fullmatch(str(key)):
            return key, reply
    return None, resume


def was_sent() -> bool:
    """`Send` runs the real node on whatever state its sender invents."""
    return "__pregel_push" in get_config()["metadata"]["langgraph_triggers"]


def own_thread(*configs: RunnableConfig | None) -> str | None:
    """The thread whose head a run continues. A subgraph's run and a fork have none."""
    place = ensure_config(*configs).get("configurable", {})
    if "__pregel_read" in place or place.get("checkpoint_id") or "thread_id" not in place:
        return None
    return str(place["thread_id"])


def recast(graph: Pregel[Any, Any, Any, Any], subclass: type[G], **more: Any) -> G:
    """As `Pregel.copy` does it, but into a subclass."""
    parts = {name: part for name, part in vars(graph).items() if name != "__orig_class__"}
    return subclass(**parts, **more)
