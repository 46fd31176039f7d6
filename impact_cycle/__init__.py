"""IMPACT-CYCLE's public names. docs/interface.md lists what is promised of them.

They load on first use, so that `impact-cycle --help` does not wait for LangGraph.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .graph_flow import edits
    from .graph_flow.settings import Settings
    from .memory.errors import BackendError, ConflictError, ImpactCycleError, InputError
    from .workspace.session import Session

__all__ = [
    "BackendError",
    "ConflictError",
    "ImpactCycleError",
    "InputError",
    "Session",
    "Settings",
    "edits",
]

_HOMES = {"Session": ".workspace.session", "Settings": ".graph_flow.settings"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "edits":
        return import_module(".graph_flow.edits", __name__)
    return getattr(import_module(_HOMES.get(name, ".memory.errors"), __name__), name)
