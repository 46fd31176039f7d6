"""IMPACT-CYCLE's public names. docs/interface.md lists what is promised of them.

They load on first use, so that `impact-cycle --help` does not wait for LangGraph.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .backends.protocols import Models
    from .graph_flow.graph import build_graph, scene_graph_of
    from .graph_flow.models import use_models
    from .memory.errors import BackendError, ConflictError, ImpactCycleError, InputError
    from .workspace import Session, Settings, Workspace, edits

_HOMES = {
    ".backends.protocols": ["Models"],
    ".graph_flow.models": ["use_models"],
    ".graph_flow.graph": ["build_graph", "scene_graph_of"],
    ".memory.errors": ["BackendError", "ConflictError", "ImpactCycleError", "InputError"],
    ".workspace": ["Session", "Settings", "Workspace", "edits"],
}

__all__ = [
    "BackendError",
    "ConflictError",
    "ImpactCycleError",
    "InputError",
    "Models",
    "Session",
    "Settings",
    "Workspace",
    "build_graph",
    "edits",
    "scene_graph_of",
    "use_models",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
