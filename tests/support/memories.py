"""Memories made by hand, for tests that need no video."""

from impact_cycle.contracts.reducer import commit
from impact_cycle.contracts.writes import Write
from impact_cycle.graph_flow.settings import Settings
from impact_cycle.memory.claims import Evidence
from impact_cycle.memory.footage import Footage, Segment
from impact_cycle.memory.ontology import Ontology
from impact_cycle.memory.operations import AddEvidence, Initialise, Open
from impact_cycle.memory.scene import SceneGraph
from impact_cycle.memory.state import Memory
from tests.support import scripted

OPEN = Open(
    footage=Footage(
        source="street.mp4",
        width=scripted.WIDTH,
        height=scripted.HEIGHT,
        frames=50,
        clock=((0, 0.0), (49, 1.96)),
        samples=tuple(range(0, 50, 5)),
        segments=(Segment(start=0, end=49, shot=0, dynamic=True),),
        keyframes=(0, 25, 45),
    ),
    ontology=Ontology.built_in("coco"),
    settings=Settings(backend="none").to_json(),
)


def write(memory, role, *operations):
    return Write(
        role=role,
        actor=role,
        time="2026-01-01T00:00:00+00:00",
        base=memory.revision,
        operations=operations,
    )


def after(memory, role, *operations):
    return commit(memory, write(memory, role, *operations))


def evidence(claim, role="local_grounding", verdict=1, confidence=0.9, **more):
    return Evidence(
        role=role, claim=claim.id, value=claim.value, verdict=verdict, confidence=confidence, **more
    )


def built(graph=None):
    graph = SceneGraph.model_validate(graph or scripted.street_graph())
    return after(
        Memory(),
        "memory_constructor",
        OPEN,
        Initialise(graph=graph, keyframes=OPEN.footage.keyframes),
    )


def examined(graph=None):
    """Built, with evidence on every claim."""
    memory = built(graph)
    flags = [AddEvidence(evidence=evidence(claim)) for claim in memory.claims.values()]
    return after(memory, "local_grounding", *flags)


def beliefs(memory):
    """All of a memory but its log."""
    return {part: value for part, value in memory.stored.items() if part != "log"}
