"""Figure 1 of the paper.

Every route is read off the memory, so a run that starts at START continues any session, whether
it was paused, killed or finished.
"""

from collections.abc import Hashable, Sequence
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from ..agents.arbitration import arbitration
from ..agents.global_audit import global_audit
from ..agents.local_grounding import local_grounding
from ..agents.memory_constructor import memory_constructor
from ..agents.temporal_consistency import temporal_consistency
from ..agents.toolkit import Agent
from ..contracts.authority import VERIFIERS, Role
from ..memory.questions import queue
from .human import human_supervisor
from .nodes import Workshop
from .settings import Settings
from .state import Input, State, memory_of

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
    if not memory.built:
        return ["memory_constructor"]
    if memory.unfinished:
        return list(VERIFIERS)
    return ["human_supervisor"] if queue(memory) else [END]


def first_nodes(state: State) -> Sequence[Hashable]:
    return ["human_supervisor"] if state.get("edit") else next_nodes(state)


def build_graph(workshop: Workshop, checkpointer: BaseCheckpointSaver[Any] | None = None) -> Graph:
    graph = StateGraph(State, context_schema=Settings, input_schema=Input)
    for role, agent in AGENTS.items():
        graph.add_node(role, workshop.node(role, agent))
    graph.add_node("human_supervisor", human_supervisor)

    onwards = [*VERIFIERS, "human_supervisor", END]
    graph.add_conditional_edges(START, first_nodes, ["memory_constructor", *onwards])
    graph.add_conditional_edges("memory_constructor", next_nodes, ["memory_constructor", *onwards])
    for verifier in VERIFIERS:
        graph.add_edge(verifier, "arbitration")
    graph.add_conditional_edges("arbitration", next_nodes, onwards)
    graph.add_conditional_edges("human_supervisor", next_nodes, ["memory_constructor", *onwards])
    return graph.compile(checkpointer, name="impact_cycle").with_config(recursion_limit=MOST_STEPS)
