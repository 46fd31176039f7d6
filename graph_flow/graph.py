"""Figure 1 of the paper.

Every route is read off the memory, so a run that starts at START continues any session, whether
it was paused, killed or finished.
"""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from ..agents.arbitration import arbitration
from ..agents.common.toolkit import Agent
from ..agents.global_audit import global_audit
from ..agents.local_grounding import local_grounding
from ..agents.memory_constructor import memory_constructor
from ..agents.temporal_consistency import temporal_consistency
from ..backends.protocols import Models
from ..contracts.authority import VERIFIERS, Role
from ..memory.blobs import Blobs
from ..memory.projection import scene_graph
from ..memory.questions import queue
from ..memory.scene import SceneGraph
from ..memory.state import Memory
from ..storage.langgraph_internals.memory_channel import install_memory_channel
from ..storage.langgraph_internals.runs import recast
from ..storage.store import Store
from .nodes import Nodes
from .settings import Settings
from .state import Input, State, memory_of
from .turns import TurnTakingGraph

AGENTS: dict[Role, Agent] = {
    "memory_constructor": memory_constructor,
    "local_grounding": local_grounding,
    "temporal_consistency": temporal_consistency,
    "global_audit": global_audit,
    "arbitration": arbitration,
}
MOST_STEPS = 1_000_000
"""An hour of video takes hundreds of steps. Rounds are bounded by the method, not by this."""

Graph = CompiledStateGraph[State, Settings, Input, State]


def next_nodes(state: State) -> Sequence[Hashable]:
    memory = memory_of(state)
    if not memory.built and not _is_verified_first(memory):
        return ["memory_constructor"]
    if memory.unfinished:
        return list(VERIFIERS)
    return ["human_supervisor"] if queue(memory) else [END]


def _is_verified_first(memory: Memory) -> bool:
    """A window's questions can then be answered while the next ones are built."""
    if not memory.any_due or memory.header.imported:
        return False
    method = memory.header.settings["method"]
    return isinstance(method, dict) and bool(method.get("verify_while_building"))


def first_nodes(state: State) -> Sequence[Hashable]:
    return ["human_supervisor"] if state.get("edit") else next_nodes(state)


def figure_1(nodes: Nodes, checkpointer: BaseCheckpointSaver[Any] | None = None) -> Graph:
    graph = StateGraph(State, context_schema=Settings, input_schema=Input)
    for role, agent in AGENTS.items():
        graph.add_node(role, nodes.agent(role, agent))
    graph.add_node("human_supervisor", nodes.human_supervisor)
    install_memory_channel(graph, nodes.store.fetch_blobs)

    onwards = ["memory_constructor", *VERIFIERS, "human_supervisor", END]
    graph.add_conditional_edges(START, first_nodes, onwards)
    graph.add_conditional_edges("memory_constructor", next_nodes, onwards)
    for verifier in VERIFIERS:
        graph.add_edge(verifier, "arbitration")
    graph.add_conditional_edges("arbitration", next_nodes, onwards)
    graph.add_conditional_edges("human_supervisor", next_nodes, onwards)
    return graph.compile(checkpointer, name="impact_cycle").with_config(recursion_limit=MOST_STEPS)


def build_graph(
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    *,
    store: Store | str | Path | None = None,
    models: Models | None = None,
) -> Graph:
    """Figure 1 as a plain LangGraph graph. `store` keeps its videos, boxes and replies."""
    store = Store.at(store)
    return recast(
        figure_1(Nodes(store, models=models), checkpointer), TurnTakingGraph, sessions=store
    )


def scene_graph_of(state: State, *, store: Store | str | Path | None = None) -> SceneGraph:
    """What a state of `build_graph` stands for, with its boxes from that graph's `store`."""
    return scene_graph(Memory(state.get("memory"), Blobs(Store.at(store).fetch_blobs)))
